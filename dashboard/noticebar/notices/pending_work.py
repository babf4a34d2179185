"""The background work on the queue: what a dead caller left, and what has failed."""

import logging
import time
from collections import deque
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import count
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock, jobs
from noticebar.core.runtime import runtime
from noticebar.db.batches import in_batches
from noticebar.db.failures import named_reason_of
from noticebar.notices import history, pending, pending_rows
from noticebar.notices.command_base import USERS_PER_SLICE
from noticebar.notices.pending_rows import STRAYS_KEPT_SECONDS, slices
from noticebar.notices.pending_tables import (
    FINISHED,
    IN_LINE,
    ITS_USERS,
    QueuedCommand,
    QueuedResult,
    QueuedUser,
)

log = logging.getLogger("noticebar")

SET_ASIDE_AFTER = timedelta(hours=1)
# An hour may also pass while nothing runs, or because the clock is wrong.
_FEWEST_ATTEMPTS = 3
_LONGEST_PAUSE = timedelta(minutes=5)
_FAILURES_PER_ATTEMPT = 64
_COMMANDS_PER_BATCH = 20
#: Somebody who is at work on a large command makes several steps in this time.
WATCH_SECONDS = 1.0


def apply_leftovers() -> None:
    now, serial = clock.now(), 0
    for done in count(1):
        with runtime().database.read() as connection:
            command = connection.execute(_next_due(serial, now)).first()
        if command is None:
            break
        serial = command.serial
        if (command.awaited or command.steps) and _is_in_hand(command.id, command.steps):
            continue
        if error := _attempt(command.id, now):
            _record_failure(command.id, named_reason_of(error))
        if error or done % _COMMANDS_PER_BATCH == 0:
            jobs.pause_between_batches()
    discard(QueuedCommand.set_aside_at <= now - runtime().settings.retention)
    _sweep_strays()


def retry_set_aside() -> int:
    """Put the commands that were set aside back in line."""
    afresh = dict.fromkeys(("error", "failing_since", "retry_at", "set_aside_at"))
    retry = sa.update(QueuedCommand).where(~IN_LINE).values(failures=0, **afresh)
    with runtime().database.write() as connection:
        return connection.execute(retry).rowcount


def discard(which: ColumnElement[bool] = ~IN_LINE) -> int:
    """Delete commands that were set aside."""
    with runtime().database.read() as connection:
        command_ids = connection.scalars(sa.select(QueuedCommand.id).where(which)).all()
    for command_id in command_ids:
        with runtime().database.write() as connection:
            connection.execute(sa.delete(QueuedCommand).where(QueuedCommand.id == command_id))
        _delete_rows(QueuedUser, QueuedUser.command_id == command_id)
    return len(command_ids)


def _sweep_strays() -> None:
    """Delete what a caller left who died before its command was in, or before it had its answer."""
    # An id starts with the time when it was made.
    long_ago = f"{int(time.time()) - STRAYS_KEPT_SECONDS:08x}"
    for rows in (QueuedUser, QueuedResult):
        has_a_command = sa.exists().where(QueuedCommand.id == rows.command_id)
        _delete_rows(rows, (rows.command_id < long_ago) & ~has_a_command)


def _delete_rows(rows: type[QueuedUser | QueuedResult], which: ColumnElement[bool]) -> None:
    key = rows.__table__.primary_key

    def delete(connection: Connection, found: Sequence[Any]) -> None:
        connection.execute(sa.delete(rows).where(sa.tuple_(*key).in_(found)))

    in_batches(sa.select(*key).where(which), delete)


def _is_in_hand(command_id: str, steps: int) -> bool:
    """Two who took turns at a command would leave no pause for anybody else."""
    time.sleep(WATCH_SECONDS)
    with runtime().database.read() as connection:
        now = connection.scalar(
            sa.select(QueuedCommand.steps).where(QueuedCommand.id == command_id)
        )
    return now != steps


def _held_up(now: datetime) -> ColumnElement[bool]:
    """Whether the user has a command that has failed and is not yet due again."""
    # A time further off was set by a clock that has since been corrected.
    pausing = (QueuedCommand.retry_at > now) & (QueuedCommand.retry_at <= now + 2 * _LONGEST_PAUSE)
    theirs = sa.select(QueuedUser.recipient_id).where(ITS_USERS, IN_LINE, pausing).correlate(None)
    return QueuedUser.recipient_id.in_(theirs)


def _next_due(after: int, now: datetime) -> sa.Executable:
    has_a_free_user = sa.exists().where(ITS_USERS, ~_held_up(now)).correlate(QueuedCommand)
    return (
        sa.select(*QueuedCommand.__table__.c["serial", "id", "awaited", "steps"])
        .where(IN_LINE, QueuedCommand.serial > after)
        .where(has_a_free_user | ~QueuedCommand.users_listed | FINISHED)
        .order_by(QueuedCommand.serial)
        .limit(1)
    )


def _attempt(command_id: str, now: datetime) -> Exception | None:
    """Apply it to all the users that it can be. A part that fails is halved and tried again."""
    with runtime().database.read() as connection:
        queued = pending_rows.read(connection, command_id)
    if queued is None:
        return None
    fresh, halves = pending_rows.users_of(queued, ~_held_up(now)), deque[Sequence[str]]()
    failure, failures = None, 0
    for number in count():
        if not (part := next(fresh, None) or (halves and halves.popleft())):
            break
        if number:
            jobs.pause_between_batches()
        try:
            # Once a lock has been waited for in vain, it is not waited for again.
            pending.catch_up(part, through=queued.serial, wait=0 if failures else None)
        except pending.HeldUp as error:
            failures += 1
            if failures == _FAILURES_PER_ATTEMPT:
                return error
            if len(part) > 1:
                halves.extend(slices(part, (len(part) + 1) // 2))
            else:
                failure = error
    # Two who applied its last users at the same time each saw the other's as waiting.
    with runtime().database.write() as connection:
        pending_rows.delete_if_finished(connection, id=command_id)
    return failure


def _record_failure(command_id: str, reason: str) -> None:
    now, this = clock.now(), QueuedCommand.id == command_id
    with runtime().database.write() as connection:
        row = connection.execute(sa.select(QueuedCommand).where(this).with_for_update()).first()
        if row is None or row.set_aside_at:
            return
        failures, since = row.failures + 1, min(row.failing_since or now, now)
        gives_up = failures >= _FEWEST_ATTEMPTS and now - since >= SET_ASIDE_AFTER
        pause = timedelta(seconds=min(2**failures, _LONGEST_PAUSE.seconds))
        changes = {"failures": failures, "failing_since": since, "error": reason}
        changes |= {"set_aside_at": now} if gives_up else {"retry_at": now + pause}
        connection.execute(sa.update(QueuedCommand).where(this).values(changes))
    if not gives_up:
        log.warning("A queued call failed, and is tried again in %d s: %s", pause.seconds, reason)
        return
    log.error("A queued call has failed for an hour, and is set aside: %s", reason)
    # By itself, since the delivery log may be what fails.
    _log_set_aside(command_id, row.key, reason)


def _log_set_aside(command_id: str, key: str | None, reason: str) -> None:
    for some in pending_rows.waiting_users(command_id, USERS_PER_SLICE):
        with runtime().database.write() as connection:
            subjects = [(each, None, None, key, None) for each in some]
            history.record(connection, subjects, "set_aside", reason)
        jobs.pause_between_batches()
