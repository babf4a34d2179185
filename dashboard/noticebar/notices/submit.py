"""How a command reaches the store: through the queue, in its caller's transaction, or directly."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from noticebar.core.runtime import Runtime, runtime
from noticebar.db import caller, feed, turns
from noticebar.db.failures import named_reason_of
from noticebar.notices import pending
from noticebar.notices.commands import Call, Change, Command, Notify
from noticebar.notices.outcomes import Outcome, Status, Tally
from noticebar.notices.shared_commit import SharedCommit

log = logging.getLogger("noticebar")
Answer = dict[str, Outcome] | Tally


def submit(command: Command) -> Answer:
    """For a call in Python. It never raises."""
    current = runtime()
    try:
        db, session = current.shared_db, caller.session_with_open_work(current.db)
        if db and session:
            with caller.savepoint(db, session, current.database) as connection:
                answer, command_id = _queue(command, connection)
            caller.follower(db, _Calls).queued.append(command_id)
            return answer
        if session:
            with current.database.read() as connection:
                answer = _foreseen(command, connection)
            caller.hold_until_commit(session, partial(_submit_afresh, current, command))
            return answer
        if db and (reader := caller.sqlite_reader(db)) and caller.has_begun(reader):
            # This host begins even to read. A commit before its own would make its next write fail.
            with current.database.as_guest(reader):
                answer = _foreseen(command, reader)
            caller.follower(db, _Calls).deferred.append(command)
            return answer
        try:
            return apply_directly(command)
        except pending.HeldUp:
            return turns.write([], partial(_queue, command))[0]
    except Exception as error:
        return refuse(command.command, Status.FAILED, named_reason_of(error))


def apply_directly(command: Command, *, may_share_a_commit: bool = False) -> Answer:
    """Apply what waits for the command's users, and then the command, in one transaction."""
    current = runtime()
    user_ids = command.named_users()
    if user_ids is None:
        user_ids = pending.users_with_key(vars(command)["key"])
    try:
        pending.catch_up(user_ids)
    except pending.HeldUp:
        if not command.urgent:
            raise
    work: Callable[[Connection], Answer] = partial(_apply_to_all, command, user_ids)
    if may_share_a_commit and current.database.dialect.writers_take_turns:
        return current.service(SharedCommit).write(work)
    return turns.write(user_ids, work)


def refuse(name: str, status: Status, reason: str) -> Tally:
    runtime().counts["outcomes", status] += 1
    log.error("%s(): %s: %s", name, status, reason)
    return Tally(0, status, reason)


def _submit_afresh(current: Runtime, command: Command) -> None:
    # A context of its own, and so a session that has no work open.
    with current.app.app_context():
        submit(command)


def _apply_to_all(command: Command, user_ids: Sequence[str], connection: Connection) -> Answer:
    parts = pending.slices(user_ids, command.slice_size())
    if len(parts) <= 1:
        results = [pending.execute(connection, command, some) for some in parts]
    else:
        # All at once, and so in lock order. After that, too much is at stake to give up quickly.
        feed.lock_users(connection, user_ids)
        database = runtime().database
        database.dialect.set_lock_wait(connection, database.wait)
        results = [pending.execute(connection, command, some) for some in parts]
    if isinstance(command, Notify | Call):
        return {user: each[user] for each in results if isinstance(each, dict) for user in each}
    return Tally(sum(each for each in results if isinstance(each, int)))


def _queue(command: Command, connection: Connection) -> tuple[Tally, str]:
    return _foreseen(command, connection), pending.add(connection, command)


def _foreseen(command: Command, connection: Connection) -> Tally:
    return Tally(command.foresee(connection) if isinstance(command, Change) else 0, Status.QUEUED)


@dataclass
class _Calls:
    """The calls that were made during one transaction of the host's."""

    current: Runtime = field(default_factory=runtime)
    #: Their ids in the queue. They stand only if the transaction commits.
    queued: list[str] = field(default_factory=list)
    #: Made before it had written anything. They stand however it ends.
    deferred: list[Command] = field(default_factory=list)
    deferred_are_queued: bool = False

    def before_commit(self, session: Session) -> None:
        """Make the deferred calls as durable as the host's writes, and keep them first."""
        db, database = self.current.db, self.current.database
        if (
            db
            and self.deferred
            and not self.deferred_are_queued
            and caller.session_with_open_work(db)
        ):
            with suppress(SQLAlchemyError):
                with caller.savepoint(db, session, database) as connection:
                    first = [pending.add(connection, command) for command in self.deferred]
                    pending.move_to_the_back(connection, self.queued)
                self.queued, self.deferred_are_queued = first + self.queued, True

    def ended(self, committed: bool) -> None:
        # A context of its own, so that a signal's receiver gets a session of its own.
        with self.current.app.app_context():
            if not (committed and self.deferred_are_queued):
                for command in self.deferred:
                    submit(command)
            if committed:
                self._apply_queued()

    def _apply_queued(self) -> None:
        """Never raises: the host's commit has succeeded, and the commands are safe in the queue."""
        failures = 0
        for command_id in self.queued:
            try:
                pending.apply_in_turn(command_id)
            except Exception as error:
                self.current.counts["outcomes", Status.FAILED] += 1
                log.error("A call is left to the background work: %s", named_reason_of(error))
                # One may be a locked user. More are likely the database, and each is a wait.
                if (failures := failures + 1) > 1:
                    return
