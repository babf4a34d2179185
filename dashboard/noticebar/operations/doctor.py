"""Checks of an installation. They change nothing, and each failure says how to mend it."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core.settings import Settings, SetupError
from noticebar.db import migrate
from noticebar.db.database import Database
from noticebar.db.failures import reason_of
from noticebar.deliveries.log.channels import known_channels, retrying
from noticebar.notices import pending
from noticebar.operations import connections, health, secret
from noticebar.operations.models import ProcessRow
from noticebar.operations.reach import Unreachable, open_socket_at
from noticebar.outbox import smtp
from noticebar.outbox.channel import ChannelError
from noticebar.outbox.status import channel_status


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    text: str


def check_database(
    database: Database, histories: Sequence[migrate.History], secret_key: str | None
) -> Iterator[Finding]:
    try:
        yield _connection(database)
        yield from _contents(database, histories, secret_key)
    except SetupError as error:
        yield Finding("FAIL", "Database", str(error))
    except SQLAlchemyError as error:
        trouble = f"{database.name}: {reason_of(error)}. {database.dialect.advice}"
        yield Finding("FAIL", "Database", trouble)


def _connection(database: Database) -> Finding:
    with database.write() as connection:
        database.dialect.check_server(connection)
        database.dialect.check_writable(connection)
        version = ".".join(map(str, connection.dialect.server_version_info or ()))
    return Finding("ok", "Database", f"{database.dialect.title} {version} at {database.name}")


def _contents(
    database: Database, histories: Sequence[migrate.History], secret_key: str | None
) -> Iterator[Finding]:
    try:
        with database.read() as connection:
            behind = [each for each in histories if not each.is_current(connection)]
    except SetupError as error:
        yield Finding("FAIL", "Migrations", str(error))
        return
    if behind:
        yield Finding("note", "Migrations", "Not all applied. `noticebar serve` applies them.")
        return
    yield Finding("ok", "Migrations", "All applied.")
    with database.write() as connection:
        # It changes no row, but fails for a role that may only read.
        connection.execute(sa.delete(ProcessRow).where(sa.false()))
    if secret_key:
        yield _secret(database, secret_key)
    with database.read() as connection:
        running = health.running_processes(connection)
        queue, mail = pending.status(connection), channel_status(connection, smtp.EMAIL)
        others = sorted(known_channels(connection) - {smtp.EMAIL})
        of_channels = [_channel(connection, name) for name in others]
    yield _background_work(database, is_running=running > 0)
    yield _queue(queue)
    if mail.trouble:
        # A server that takes the sender may still refuse every mail, which `check_mail` misses.
        kept = f"Waiting: {mail.waiting}. {mail.trouble}"
        yield Finding("FAIL" if mail.paused else "note", "Outbox", kept)
    yield from of_channels
    if shortage := connections.shortage(database, running):
        yield Finding("note", "Connections", shortage)


def _channel(connection: sa.Connection, name: str) -> Finding:
    status, deferred = channel_status(connection, name), retrying(connection, name)
    subject, undelivered = f"Channel {name}", status.refused + status.failed
    counts = f"Waiting: {status.waiting}. Undelivered: {undelivered}."
    if status.trouble:
        return Finding("FAIL" if status.paused else "note", subject, f"{counts} {status.trouble}")
    if undelivered or deferred:
        advice = f"Being tried again: {deferred}. /admin/log has the service's answers."
        return Finding("note", subject, f"{counts} {advice}")
    return Finding("ok", subject, counts)


def _queue(status: pending.QueueStatus) -> Finding:
    if status.set_aside:
        trouble = f"Calls set aside: {status.set_aside}. The last failed with {status.last_error}."
        return Finding("FAIL", "Queue", f"{trouble} Mend that, then run `noticebar queue --retry`.")
    if status.failing:
        trouble = f"Calls being tried again: {status.failing}."
        return Finding("note", "Queue", f"{trouble} The last failed with {status.last_error}.")
    return Finding("ok", "Queue", "No call is failing.")


def _secret(database: Database, secret_key: str) -> Finding:
    if secret.disagrees(database, secret_key):
        return Finding("FAIL", "Secret", secret.DISAGREEMENT)
    return Finding("ok", "Secret", "No node uses another.")


def _background_work(database: Database, *, is_running: bool) -> Finding:
    with database.read() as connection:
        problems = health.job_problems(health.reported_wellness(connection))
    if not problems:
        return Finding("ok", "Background work", "Every job has run lately.")
    if not is_running:
        return Finding("note", "Background work", "Not running. `noticebar serve` runs it.")
    advice = "Read the log. With NOTICEBAR_BACKGROUND_WORK=false, run `noticebar work`."
    return Finding("FAIL", "Background work", " ".join([*problems, advice]))


def check_mail(settings: Settings) -> Finding:
    try:
        return Finding("ok", "Mail", smtp.check_server(settings))
    except (ChannelError, SetupError) as error:
        return Finding("FAIL" if settings.smtp_url else "note", "Mail", str(error))


def check_public_url(settings: Settings) -> Finding:
    if not settings.enabled:
        return Finding("note", "Public URL", "Not checked, since NOTICEBAR_ENABLED is false.")
    if not settings.public_url:
        advice = "Set NOTICEBAR_PUBLIC_URL to the address in your users' browsers."
        return Finding("note", "Public URL", f"Not set, so not checked. {advice}")
    try:
        open_socket_at(settings.public_url)
    except Unreachable as error:
        return Finding("FAIL", "Public URL", str(error))
    return Finding("ok", "Public URL", f"{settings.public_url}/ serves pages and sockets.")
