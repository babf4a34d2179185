"""Puts a command and its users into the queue, and reads them back, a bounded number at a time."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.core import jobs
from noticebar.core.ids import new_id
from noticebar.core.runtime import runtime
from noticebar.db import feed, turns
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared, as_users, given_users, param
from noticebar.notices.commands import Command, from_json
from noticebar.notices.history import history
from noticebar.notices.models import HOLDS_KEY, NoticeRow, events, notices
from noticebar.notices.pending_tables import (
    FINISHED,
    IN_LINE,
    ITS_USERS,
    QueuedCommand,
    QueuedUser,
)
from noticebar.notices.scheduled import ScheduledRow

#: So many of the queue's own small rows take less time than a slice of notices.
ROWS_PER_STEP = 10_000
#: How long users and results stay in the queue without their command.
STRAYS_KEPT_SECONDS = 3600


class Queued(NamedTuple):
    id: str
    serial: int
    command: Command
    users_listed: bool
    awaited: bool


def slices(user_ids: Sequence[str], size: int) -> list[Sequence[str]]:
    return [user_ids[start : start + size] for start in range(0, len(user_ids), size)]


def add(connection: Connection, command: Command, *, awaited: bool = False) -> Queued:
    return _add(new_id(), command, command.named_users(), awaited, connection)


def add_in_steps(command: Command) -> Queued:
    """For a caller that waits for the answer. Users count for nothing until their command is in."""
    command_id, user_ids = new_id(), command.named_users()
    deadline = time.monotonic() + STRAYS_KEPT_SECONDS / 2
    *first, last = slices(sorted(user_ids or []), ROWS_PER_STEP) or [[]]
    for some in first:
        turns.write([], partial(add_users, command_id, some))
        jobs.pause_between_batches()

    def publish(connection: Connection) -> Queued:
        # Well before the job would take those users for a dead caller's, and delete them.
        if time.monotonic() > deadline:
            raise TimeoutError("the call took too long to reach the queue")
        return _add(command_id, command, None if user_ids is None else last, True, connection)

    return turns.write([], publish)


def add_users(command_id: str, user_ids: Iterable[str], connection: Connection) -> None:
    _insert_users(connection, id=command_id, users=as_users(user_ids))


def move_to_the_back(connection: Connection, queued: Queued) -> Queued:
    """Only where writers take turns, since it chooses the serial itself."""
    last = sa.select(sa.func.max(QueuedCommand.serial)).correlate(None).scalar_subquery()
    move = sa.update(QueuedCommand).where(QueuedCommand.id == queued.id).values(serial=last + 1)
    serial = connection.scalar(move.returning(QueuedCommand.serial))
    return queued._replace(serial=serial or queued.serial)


def read(connection: Connection, command_id: str) -> Queued | None:
    for serial, text, *flags in _command(connection, id=command_id):
        return Queued(command_id, serial, from_json(json.loads(text)), *flags)
    return None


def users_of(queued: Queued, *which: ColumnElement[bool]) -> Iterator[Sequence[str]]:
    """In slices, those to whom it is still to be applied. The holders of a key are listed first."""
    if not queued.users_listed:
        _list_holders(queued)
    return waiting_users(queued.id, queued.command.slice_size(), *which)


def waiting_users(
    command_id: str, size: int, *which: ColumnElement[bool]
) -> Iterator[Sequence[str]]:
    # A range of the primary key. Given one command, PostgreSQL may sort all its users each time.
    key = (QueuedUser.command_id, QueuedUser.recipient_id)
    page, rest = sa.select(*key).where(*which).order_by(*key).limit(size), key[0] >= command_id
    while True:
        with runtime().database.read() as connection:
            rows = connection.execute(page.where(rest)).all()
        if some := [row.recipient_id for row in rows if row.command_id == command_id]:
            yield some
        if len(some) < size:
            return
        rest = sa.tuple_(*key) > (command_id, some[-1])


def holders(key: str, limit: int, after: str = "") -> list[str]:
    """In order, some who hold a key, or may hold it once all that waits is applied."""
    with runtime().database.read() as connection:
        return [row.user_id for row in _holders(connection, key=key, after=after, limit=limit)]


def all_holders(key: str) -> Iterator[list[str]]:
    yield (some := holders(key, ROWS_PER_STEP))
    while len(some) == ROWS_PER_STEP:
        jobs.pause_between_batches()
        yield (some := holders(key, ROWS_PER_STEP, some[-1]))


def _add(
    command_id: str,
    command: Command,
    user_ids: Sequence[str] | None,
    awaited: bool,
    connection: Connection,
) -> Queued:
    listed = user_ids is not None
    (row,) = _insert_command(
        connection,
        id=command_id,
        command=json.dumps(command.as_json()),
        key=getattr(command, "key", None),
        users_listed=listed,
        awaited=awaited,
    )
    if user_ids:
        add_users(command_id, user_ids, connection)
    return Queued(command_id, row.serial, command, listed, awaited)


def _list_holders(queued: Queued) -> None:
    for some in all_holders(vars(queued.command)["key"]):
        if not turns.write([], partial(_add_holders, queued.id, some)):
            return


def _add_holders(command_id: str, user_ids: Sequence[str], connection: Connection) -> bool:
    """False if somebody else has completed the list, and may have applied it to these users."""
    unlisted = (QueuedCommand.id == command_id) & ~QueuedCommand.users_listed
    changes = {"users_listed": len(user_ids) < ROWS_PER_STEP, "steps": QueuedCommand.steps + 1}
    if not connection.execute(sa.update(QueuedCommand).where(unlisted).values(changes)).rowcount:
        return False
    add_users(command_id, user_ids, connection)
    delete_if_finished(connection, id=command_id)
    return True


@Prepared
def _insert_command(sql: Dialect) -> sa.Executable:
    columns = QueuedCommand.__table__.c["id", "command", "key", "users_listed", "awaited"]
    # "Queued" is a promise, so a table that is missing or locked must show now, not later.
    can_deliver = (
        ~sa.exists().select_from(table).where(sa.false())
        for table in (feed.feed, notices, events, history)
    )
    row = sa.select(*(param(each.name, each.type) for each in columns)).where(*can_deliver)
    return sa.insert(QueuedCommand).from_select(list(columns), row).returning(QueuedCommand.serial)


@Prepared
def _insert_users(sql: Dialect) -> sa.Executable:
    given = given_users(sql)
    # SQLite needs a WHERE to tell ON CONFLICT from a join's ON.
    rows = sa.select(param("id"), given.c.user_id).where(sa.true())
    insert = sql.insert(QueuedUser.__table__).from_select(["command_id", "recipient_id"], rows)
    return insert.on_conflict_do_nothing()


@Prepared
def _command(sql: Dialect) -> sa.Executable:
    columns = QueuedCommand.__table__.c["serial", "command", "users_listed", "awaited"]
    return sa.select(*columns).where(QueuedCommand.id == param("id"))


@Prepared
def _holders(sql: Dialect) -> sa.Executable:
    key, limit = param("key"), param("limit", sa.Integer)

    def first(user_id: Any, *which: ColumnElement[bool]) -> Any:
        found = sa.select(user_id.label("user_id")).where(*which, user_id > param("after"))
        return sa.select(found.distinct().order_by(user_id).limit(limit).subquery())

    # One statement, so that a notice which is leaving the queue is seen in one place or the other.
    everywhere = sa.union(
        first(NoticeRow.user_id, HOLDS_KEY, NoticeRow.key == key),
        first(ScheduledRow.user_id, ScheduledRow.key == key),
        first(QueuedUser.recipient_id, ITS_USERS, IN_LINE, QueuedCommand.key == key),
    )
    return everywhere.order_by("user_id").limit(limit)


@Prepared
def delete_if_finished(sql: Dialect) -> sa.Executable:
    return sa.delete(QueuedCommand).where(QueuedCommand.id == param("id"), FINISHED)
