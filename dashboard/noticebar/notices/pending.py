"""The queue of commands that are acknowledged but not yet applied.

Inside the caller's transaction a command is only inserted here. That locks no notice, so a slow
caller holds up nobody's clicks, and two callers cannot deadlock. A large command comes here too,
so that it is durable as a whole and yet applied in short transactions.

One rule keeps the order: before anything is applied to a user, `catch_up` applies what waits here
for that user, oldest first.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core import jobs
from noticebar.core.runtime import runtime
from noticebar.db import feed, turns
from noticebar.db.database import after_commit
from noticebar.db.dialects import Dialect
from noticebar.db.failures import named_reason_of
from noticebar.db.prepared import Prepared, as_users, given_users, param
from noticebar.notices import pending_results, pending_rows
from noticebar.notices.command_base import Unfinished
from noticebar.notices.commands import Command, EraseUser, Notify
from noticebar.notices.outcomes import Outcome
from noticebar.notices.pending_results import Result
from noticebar.notices.pending_rows import Queued, delete_if_finished, slices
from noticebar.notices.pending_tables import IN_LINE, ITS_USERS, QueuedCommand, QueuedUser

T = TypeVar("T")
_LAST_SERIAL = 2**63 - 1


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


def catch_up(
    user_ids: Sequence[str], *, through: int = _LAST_SERIAL, wait: float | None = None
) -> None:
    """Apply to these users what waits for them, as far as the serial `through`."""
    with runtime().database.read() as connection:
        waiting = _waiting_for(connection, user_ids, through)
    for command_id, theirs in waiting.items():
        try:
            _apply_for_another(command_id, theirs, wait)
        except Exception as error:
            raise HeldUp(error) from error


def users_behind(connection: Connection, user_ids: Sequence[str]) -> set[str]:
    """Those of the users for whom something may be waiting."""
    return set().union(*_waiting_for(connection, user_ids, _LAST_SERIAL).values())


def write_in_turn(
    user_ids: Sequence[str],
    work: Callable[[Connection], T],
    *,
    urgent: bool,
    through: int = _LAST_SERIAL,
) -> T:
    """Commit `work` after what waits for its users. Mostly nothing does, so it asks on the way."""

    def if_first(connection: Connection) -> list[T]:
        return [] if _waiting_for(connection, user_ids, through) else [work(connection)]

    for result in turns.write(user_ids, if_first):
        return result
    try:
        catch_up(user_ids, through=through)
    except HeldUp:
        if not urgent:
            raise
    return turns.write(user_ids, work)


def apply_in_turn(queued: Queued, keep: Callable[[Result], object] = bool) -> None:
    """For the caller that queued a command: apply it, and give `keep` each part of its result."""
    command, named = queued.command, queued.command.named_users()
    if named is None:
        parts: Iterable[Sequence[str]] = pending_rows.users_of(queued)
    else:
        # In the order of the indexes, so that each slice writes other pages of them.
        parts = slices(sorted(named), command.slice_size())
    write = partial(write_in_turn, urgent=command.urgent, through=queued.serial - 1)
    _apply(queued._replace(awaited=False), parts, write, keep)
    if queued.awaited or named is None:
        for result in pending_results.take(queued.id, named or []):
            keep(result)


def execute(
    connection: Connection, command: Command, user_ids: Sequence[str], serial: int = _LAST_SERIAL
) -> Result:
    """Apply a command to one slice of its users. Every route ends here."""
    if isinstance(command, EraseUser):
        _drop_earlier_commands(connection, command.user_id, serial)
        _erase_actor_of_earlier_commands(connection, command.user_id, serial)
    result = command.apply(connection, user_ids)
    if isinstance(result, dict):
        count_outcomes(connection, result)
    return result


def count_outcomes(connection: Connection, outcomes: dict[str, Outcome]) -> None:
    statuses = [("outcomes", outcome.status) for outcome in outcomes.values()]
    after_commit(connection, partial(runtime().counts.update, statuses))


def _waiting_for(
    connection: Connection, user_ids: Sequence[str], through: int
) -> dict[str, list[str]]:
    """The id of each command that waits for any of these users, oldest first, and for which."""
    rows = _waiting(connection, users=as_users(user_ids), through=through)
    waiting: dict[str, list[str]] = {}
    for row in sorted(rows, key=lambda row: row.serial):
        # A command for all users may concern any of these, until its list is complete.
        theirs = user_ids if row.recipient_id is None else [row.recipient_id]
        waiting.setdefault(row.id, []).extend(theirs)
    return waiting


def _apply_for_another(command_id: str, user_ids: Sequence[str], wait: float | None) -> None:
    with runtime().database.read() as connection:
        queued = pending_rows.read(connection, command_id)
    if queued:
        parts = slices(user_ids, queued.command.slice_size())
        _apply(queued, parts, partial(turns.write, wait=wait), bool)


def _apply(
    queued: Queued,
    parts: Iterable[Sequence[str]],
    write: Callable[[Sequence[str], Callable[[Connection], Result]], Result],
    keep: Callable[[Result], object],
) -> None:
    """One transaction for each slice, or several if the command asks for that."""
    for number, user_ids in enumerate(parts):
        if number:
            jobs.pause_between_batches()
        step = partial(_apply_slice, queued, user_ids)
        while isinstance(result := write(user_ids, step), Unfinished):
            keep(result)
            jobs.pause_between_batches()
        keep(result)


def _apply_slice(queued: Queued, user_ids: Sequence[str], connection: Connection) -> Result:
    command, is_listed = queued.command, True
    is_for_all = getattr(command, "all_users", False)
    # A notice needs only its claim to be applied once. The others can be claimed more than once.
    if not isinstance(command, Notify):
        feed.lock_users(connection, user_ids)
    if actor := getattr(command, "actor", None):
        # This locks the command, so an erasure of the actor waits, and then sees this slice.
        _count_step(connection, id=queued.id)
    # Meanwhile its list may have been completed, or its actor erased.
    if is_for_all or actor:
        if not (now := pending_rows.read(connection, queued.id)):
            return 0
        command, is_listed = now.command, now.users_listed
    # Another process may have got there first.
    claimed = [
        row.recipient_id for row in _claim(connection, id=queued.id, users=as_users(user_ids))
    ]
    if is_for_all:
        # Whoever comes before the list is complete may yet be put on it, and so leaves a result.
        claimed = pending_results.without_one(
            connection, queued.id, claimed if is_listed else user_ids
        )
    result = execute(connection, command, claimed, queued.serial) if claimed else 0
    if claimed and (queued.awaited or not is_listed):
        pending_results.leave(connection, queued.id, claimed, result)
    if isinstance(result, Unfinished):
        pending_rows.add_users(queued.id, claimed, connection)
    if isinstance(result, Unfinished) or len(user_ids) == command.slice_size():
        _count_step(connection, id=queued.id)
    delete_if_finished(connection, id=queued.id)
    return result


def _drop_earlier_commands(connection: Connection, user_id: str, serial: int) -> None:
    """Those that are failing or set aside would outlive the erasure, payloads and all."""
    feed.lock_users(connection, [user_id])
    earlier = sa.exists().where(ITS_USERS, QueuedCommand.serial < serial)
    drop = sa.delete(QueuedUser).where(QueuedUser.recipient_id == user_id, earlier)
    for command_id in connection.scalars(drop.returning(QueuedUser.command_id)).all():
        delete_if_finished(connection, id=command_id)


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
    theirs = sql.look_up(sa.select(QueuedUser.__table__), QueuedUser.recipient_id, given_users(sql))
    return sa.union_all(
        commands.add_columns(theirs.c.recipient_id).where(theirs.c.command_id == QueuedCommand.id),
        commands.add_columns(sa.null()).where(QueuedCommand.users_listed == sa.false()),
    )


@Prepared
def _claim(sql: Dialect) -> sa.Executable:
    table, its = QueuedUser.__table__, QueuedUser.command_id == param("id")
    delete = sql.delete_looked_up(table, its, QueuedUser.recipient_id, given_users(sql))
    return delete.returning(QueuedUser.recipient_id)


@Prepared
def _count_step(sql: Dialect) -> sa.Executable:
    this = sa.update(QueuedCommand).where(QueuedCommand.id == param("id"))
    return this.values(steps=QueuedCommand.steps + 1)
