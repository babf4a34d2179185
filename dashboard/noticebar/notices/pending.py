"""The queue of commands that are acknowledged but not yet applied.

Inside the caller's transaction a command is only inserted here. That locks no notice, so a slow
caller holds up nobody's clicks, and two callers cannot deadlock.

One rule keeps the order: before anything is applied to a user, `catch_up` applies what waits here
for that user, oldest first.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core import jobs
from noticebar.core.ids import new_id
from noticebar.core.runtime import runtime
from noticebar.db import feed, turns
from noticebar.db.database import after_commit
from noticebar.db.dialects import Dialect, dialect_of
from noticebar.db.failures import named_reason_of
from noticebar.db.prepared import Prepared, among_users, as_users, param
from noticebar.db.tables import NAME
from noticebar.notices.commands import Command, EraseUser, from_json
from noticebar.notices.history import history
from noticebar.notices.models import HOLDS_KEY, NoticeRow, events, notices
from noticebar.notices.outcomes import Outcome
from noticebar.notices.pending_tables import (
    FINISHED,
    IN_LINE,
    ITS_USERS,
    QueuedCommand,
    QueuedUser,
)
from noticebar.notices.scheduled import ScheduledRow

#: Each user's outcome of a notice, or the number of notices that a change has changed.
Result = dict[str, Outcome] | int

_LAST_SERIAL = 2**63 - 1
_DELIVERY_TABLES = (feed.feed, notices, events, history)
# "Queued" is a promise, so a table that is missing or locked must show now, not after the commit.
_CAN_DELIVER = sa.select(
    *(sa.exists().select_from(table).where(sa.false()) for table in _DELIVERY_TABLES)
)


class HeldUp(SQLAlchemyError):
    """A queued command cannot be applied, and no later one for its users may pass it."""

    def __init__(self, cause: Exception) -> None:
        self.orig = getattr(cause, "orig", None) or cause
        super().__init__(f"a queued call is failing: {named_reason_of(cause)}")


class QueueStatus(NamedTuple):
    waiting: int
    #: Those of the waiting commands that have failed.
    failing: int
    set_aside: int
    last_error: str | None


def status(connection: Connection) -> QueueStatus:
    conditions = (IN_LINE, IN_LINE & (QueuedCommand.failures > 0), ~IN_LINE)
    counts = sa.select(*(sa.func.count(sa.case((each, 1))) for each in conditions))
    waiting, failing, set_aside = map(int, connection.execute(counts).one())
    errors = sa.select(QueuedCommand.error).where(QueuedCommand.error.is_not(None))
    last_error = connection.scalar(errors.order_by(IN_LINE, QueuedCommand.serial.desc()).limit(1))
    return QueueStatus(waiting, failing, set_aside, last_error)


def add(connection: Connection, command: Command) -> str:
    """Queue a command, and give its id."""
    connection.execute(_CAN_DELIVER)
    command_id, user_ids = new_id(), command.named_users()
    row = {
        "id": command_id,
        "command": json.dumps(command.as_json()),
        "key": getattr(command, "key", None),
        "users_listed": user_ids is not None,
    }
    connection.execute(sa.insert(QueuedCommand), row)
    if user_ids:
        given = dialect_of(connection).rows(sa.literal(as_users(user_ids)), user_id=NAME)
        _add_users(connection, command_id, given)
    return command_id


def move_to_the_back(connection: Connection, command_ids: Iterable[str]) -> None:
    """Only where writers take turns, since it chooses the serials itself."""
    last = sa.select(sa.func.max(QueuedCommand.serial)).correlate(None).scalar_subquery()
    move = sa.update(QueuedCommand).values(serial=last + 1)
    for command_id in command_ids:
        connection.execute(move.where(QueuedCommand.id == command_id))


def catch_up(
    user_ids: Sequence[str], *, through: int = _LAST_SERIAL, wait: float | None = None
) -> None:
    """Apply to these users what waits for them, as far as the serial `through`."""
    for command_id, theirs in _waiting_for(user_ids, through).items():
        try:
            _apply(command_id, theirs, wait)
        except Exception as error:
            raise HeldUp(error) from error


def apply_in_turn(command_id: str) -> None:
    """Apply a queued command, after those that wait before it for its users."""
    serial, user_ids = remaining(command_id)
    try:
        catch_up(user_ids, through=serial)
    except HeldUp:
        queued = _read(command_id)
        if not (queued and queued.command.urgent):
            raise
        _apply(command_id, user_ids, None)


def remaining(command_id: str) -> tuple[int, list[str]]:
    """A command's serial, and the users to whom it is still to be applied."""
    while True:
        with runtime().database.read() as connection:
            rows = _remaining(connection, id=command_id)
        if not rows:
            return 0, []
        if rows[0].recipient_id is not None:
            return rows[0].serial, [row.recipient_id for row in rows]
        turns.write([], partial(_list_users, command_id))


def users_with_key(key: str) -> list[str]:
    """Those who hold a key, and those who may hold it once all that waits is applied."""
    with runtime().database.read() as connection:
        return list(connection.scalars(_users_with_key(key)))


def execute(
    connection: Connection, command: Command, user_ids: Sequence[str], serial: int = _LAST_SERIAL
) -> Result:
    """Apply a command to one slice of its users. Every route ends here."""
    if isinstance(command, EraseUser):
        _drop_earlier_commands(connection, command.user_id, serial)
        _erase_actor_of_earlier_commands(connection, command.user_id, serial)
    result = command.apply(connection, user_ids)
    if isinstance(result, dict):
        statuses = [("outcomes", outcome.status) for outcome in result.values()]
        after_commit(connection, partial(runtime().counts.update, statuses))
    return result


def slices(user_ids: Sequence[str], size: int) -> list[Sequence[str]]:
    return [user_ids[start : start + size] for start in range(0, len(user_ids), size)]


class _Queued(NamedTuple):
    id: str
    serial: int
    command: Command


def _read(command_id: str) -> _Queued | None:
    with runtime().database.read() as connection:
        rows = _command(connection, id=command_id)
    if not rows:
        return None
    return _Queued(command_id, rows[0].serial, from_json(json.loads(rows[0].command)))


def _waiting_for(user_ids: Sequence[str], through: int) -> dict[str, list[str]]:
    """By command, oldest first, those of the users that it is still to be applied to."""
    while True:
        with runtime().database.read() as connection:
            rows = _waiting(connection, users=as_users(user_ids), through=through)
        waiting = defaultdict(list)
        for row in sorted(rows, key=lambda row: row.serial):
            waiting[row.id].append(row.recipient_id)
        # A command for all users may concern these too.
        if not (unlisted := [each for each in waiting if waiting[each] == [None]]):
            return waiting
        for command_id in unlisted:
            turns.write([], partial(_list_users, command_id))


def _apply(command_id: str, user_ids: Sequence[str], wait: float | None) -> None:
    """Apply a command to users who have nothing before it, one transaction for each slice."""
    if queued := _read(command_id):
        for number, some in enumerate(slices(user_ids, queued.command.slice_size())):
            if number:
                jobs.pause_between_batches()
                # Its actor may have been erased meanwhile.
                queued = _read(command_id) or queued
            turns.write(some, partial(_apply_slice, queued, some), wait)


def _apply_slice(queued: _Queued, user_ids: Sequence[str], connection: Connection) -> None:
    feed.lock_users(connection, user_ids)
    # Another process may have got there first.
    if claimed := _claim(connection, id=queued.id, users=as_users(user_ids)):
        execute(connection, queued.command, [row.recipient_id for row in claimed], queued.serial)
        _delete_if_finished(connection, id=queued.id)


def _list_users(command_id: str, connection: Connection) -> None:
    """Give a command for all users its rows. With no users, the command is deleted."""
    unlisted = (QueuedCommand.id == command_id) & ~QueuedCommand.users_listed
    listing = sa.update(QueuedCommand).where(unlisted).values(users_listed=True)
    if key := connection.scalar(listing.returning(QueuedCommand.key)):
        _add_users(connection, command_id, _users_with_key(key).subquery())
    _delete_if_finished(connection, id=command_id)


def _users_with_key(key: str) -> sa.CompoundSelect[Any]:
    # One statement, so that a notice which is leaving the queue is seen in one place or the other.
    return sa.union(
        sa.select(NoticeRow.user_id).where(HOLDS_KEY, NoticeRow.key == key),
        sa.select(ScheduledRow.user_id).where(ScheduledRow.key == key),
        sa.select(QueuedUser.recipient_id).where(ITS_USERS, IN_LINE, QueuedCommand.key == key),
    )


def _add_users(connection: Connection, command_id: str, users: sa.Subquery) -> None:
    rows = sa.select(sa.literal(command_id), users.c.user_id)
    connection.execute(sa.insert(QueuedUser).from_select(["command_id", "recipient_id"], rows))


def _drop_earlier_commands(connection: Connection, user_id: str, serial: int) -> None:
    """Those that are failing or set aside would outlive the erasure, payloads and all."""
    feed.lock_users(connection, [user_id])
    earlier = sa.exists().where(ITS_USERS, QueuedCommand.serial < serial)
    drop = sa.delete(QueuedUser).where(QueuedUser.recipient_id == user_id, earlier)
    for command_id in connection.scalars(drop.returning(QueuedUser.command_id)).all():
        _delete_if_finished(connection, id=command_id)


def _erase_actor_of_earlier_commands(connection: Connection, user_id: str, serial: int) -> None:
    mentions = QueuedCommand.command.contains(json.dumps(user_id), autoescape=True)
    earlier = sa.select(QueuedCommand.id, QueuedCommand.command).where(
        QueuedCommand.serial < serial
    )
    for command_id, text in connection.execute(earlier.where(mentions)).all():
        command = json.loads(text)
        if (command.get("actor") or {}).get("id") == user_id:
            rewrite = sa.update(QueuedCommand).where(QueuedCommand.id == command_id)
            connection.execute(rewrite.values(command=json.dumps(command | {"actor": None})))


@Prepared
def _waiting(sql: Dialect) -> sa.Executable:
    due = IN_LINE & (QueuedCommand.serial <= param("through", sa.BigInteger))
    commands = sa.select(QueuedCommand.serial, QueuedCommand.id).where(due)
    theirs = ITS_USERS & among_users(sql, QueuedUser.recipient_id)
    return sa.union_all(
        commands.add_columns(QueuedUser.recipient_id).where(theirs),
        commands.add_columns(sa.null()).where(QueuedCommand.users_listed == sa.false()),
    )


@Prepared
def _remaining(sql: Dialect) -> sa.Executable:
    rows = sa.select(QueuedCommand.serial, QueuedUser.recipient_id).outerjoin(QueuedUser, ITS_USERS)
    return rows.where(QueuedCommand.id == param("id"))


@Prepared
def _command(sql: Dialect) -> sa.Executable:
    columns = (QueuedCommand.serial, QueuedCommand.command)
    return sa.select(*columns).where(QueuedCommand.id == param("id"))


@Prepared
def _claim(sql: Dialect) -> sa.Executable:
    theirs = (QueuedUser.command_id == param("id")) & among_users(sql, QueuedUser.recipient_id)
    return sa.delete(QueuedUser).where(theirs).returning(QueuedUser.recipient_id)


@Prepared
def _delete_if_finished(sql: Dialect) -> sa.Executable:
    return sa.delete(QueuedCommand).where(QueuedCommand.id == param("id"), FINISHED)
