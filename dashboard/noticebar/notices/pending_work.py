"""The background work on the queue: what a dead caller left, and what has failed."""

import logging
from collections import deque
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import count

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock, jobs
from noticebar.core.runtime import runtime
from noticebar.db.failures import named_reason_of
from noticebar.notices import history, pending
from noticebar.notices.pending_tables import (
    FINISHED,
    IN_LINE,
    ITS_USERS,
    QueuedCommand,
    QueuedUser,
)

log = logging.getLogger("noticebar")

SET_ASIDE_AFTER = timedelta(hours=1)
# An hour may also pass while nothing runs, or because the clock is wrong.
_FEWEST_ATTEMPTS = 3
_LONGEST_PAUSE = timedelta(minutes=5)
_USERS_PER_ATTEMPT = 2_000
_FAILURES_PER_ATTEMPT = 64
_COMMANDS_PER_BATCH = 20


def apply_leftovers() -> None:
    now, serial = clock.now(), 0
    for done in count(1):
        with runtime().database.read() as connection:
            command = connection.execute(_next_due(serial, now)).first()
        if command is None:
            break
        serial = command.serial
        if error := _attempt(command.id, now):
            _record_failure(command.id, named_reason_of(error))
        if error or done % _COMMANDS_PER_BATCH == 0:
            jobs.pause_between_batches()
    discard(QueuedCommand.set_aside_at <= now - runtime().settings.retention)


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
            connection.execute(sa.delete(QueuedUser).where(QueuedUser.command_id == command_id))
            connection.execute(sa.delete(QueuedCommand).where(QueuedCommand.id == command_id))
    return len(command_ids)


def _held_up(now: datetime) -> ColumnElement[bool]:
    """Whether the user has a command that has failed and is not yet due again."""
    # A time further off was set by a clock that has since been corrected.
    pausing = (QueuedCommand.retry_at > now) & (QueuedCommand.retry_at <= now + 2 * _LONGEST_PAUSE)
    theirs = sa.select(QueuedUser.recipient_id).where(ITS_USERS, IN_LINE, pausing).correlate(None)
    return QueuedUser.recipient_id.in_(theirs)


def _next_due(after: int, now: datetime) -> sa.Executable:
    has_a_free_user = sa.exists().where(ITS_USERS, ~_held_up(now)).correlate(QueuedCommand)
    return (
        sa.select(QueuedCommand.serial, QueuedCommand.id)
        .where(IN_LINE, QueuedCommand.serial > after)
        .where(has_a_free_user | ~QueuedCommand.users_listed | FINISHED)
        .order_by(QueuedCommand.serial)
        .limit(1)
    )


def _attempt(command_id: str, now: datetime) -> Exception | None:
    """Apply it to all the users that it can be. A part that fails is halved and tried again."""
    serial, _ = pending.remaining(command_id)
    free = sa.select(QueuedUser.recipient_id).where(QueuedUser.command_id == command_id)
    with runtime().database.read() as connection:
        user_ids = connection.scalars(free.where(~_held_up(now))).all()
    parts = deque(pending.slices(user_ids, _USERS_PER_ATTEMPT))
    failure, failures = None, 0
    while parts and failures < _FAILURES_PER_ATTEMPT:
        part = parts.popleft()
        try:
            # Once a lock has been waited for in vain, it is not waited for again.
            pending.catch_up(part, through=serial, wait=0 if failures else None)
        except pending.HeldUp as error:
            failures += 1
            if len(part) > 1:
                parts.extend(pending.slices(part, (len(part) + 1) // 2))
            if len(part) == 1 or failures == _FAILURES_PER_ATTEMPT:
                failure = error
        if parts:
            jobs.pause_between_batches()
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
    with runtime().database.write() as connection:
        _log_set_aside(connection, command_id, row.key, reason)


def _log_set_aside(connection: Connection, command_id: str, key: str | None, reason: str) -> None:
    theirs = sa.select(QueuedUser.recipient_id).where(QueuedUser.command_id == command_id)
    user_ids: Sequence[str] = connection.scalars(theirs).all()
    history.record(
        connection, [(each, None, None, key, None) for each in user_ids], "set_aside", reason
    )
