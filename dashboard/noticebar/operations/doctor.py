"""Checks of an installation. They change nothing, and each failure says how to mend it."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core.settings import Settings, SetupError
from noticebar.db import migrate
from noticebar.db.database import Database
from noticebar.db.dialects import POSTGRES
from noticebar.db.failures import reason_of
from noticebar.operations import connections, health, secret
from noticebar.operations.reach import Unreachable, open_socket_at
from noticebar.outbox import smtp


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    text: str


def check_database(
    database: Database, histories: Sequence[migrate.History], secret_key: str | None
) -> Iterator[Finding]:
    try:
        yield _connection(database)
        with database.read() as connection:
            behind = [each for each in histories if not each.is_current(connection)]
        if behind:
            yield Finding("note", "Migrations", "Not all applied. `noticebar serve` applies them.")
            return
        yield Finding("ok", "Migrations", "All applied.")
        if secret_key:
            yield _secret(database, secret_key)
        with database.read() as connection:
            running = health.running_processes(connection)
        yield _background_work(database, is_running=running > 0)
        if shortage := connections.shortage(database, running):
            yield Finding("note", "Connections", shortage)
    except SetupError as error:
        yield Finding("FAIL", "Migrations", str(error))
    except SQLAlchemyError as error:
        advice = (
            "Check that the server runs, that the database exists, and NOTICEBAR_DATABASE_URL."
            if database.dialect is POSTGRES
            else "Check who owns the file and its folder, that the disk has room and that no other "
            "program holds a lock. If the file is damaged, restore a backup."
        )
        yield Finding("FAIL", "Database", f"{name_of(database)}: {reason_of(error)}. {advice}")


def name_of(database: Database) -> str:
    """Which database it is, without a password."""
    url = database.engine.url
    if database.dialect is POSTGRES:
        return url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)
    return str(url.database)


def _connection(database: Database) -> Finding:
    with database.write() as connection:
        version = ".".join(map(str, connection.dialect.server_version_info or ()))
        if database.dialect is not POSTGRES:
            sa.inspect(connection).get_table_names()
            return Finding("ok", "Database", f"SQLite {version} at {name_of(database)}")
        if connection.exec_driver_sql("SHOW transaction_read_only").scalar() == "on":
            advice = "Point NOTICEBAR_DATABASE_URL at the primary server."
            return Finding("FAIL", "Database", f"{name_of(database)} is read-only. {advice}")
    return Finding("ok", "Database", f"PostgreSQL {version} at {name_of(database)}")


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
    except (smtp.MailError, SetupError) as error:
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
