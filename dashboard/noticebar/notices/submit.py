"""How a command reaches the store: through the queue, in its caller's transaction, or directly."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from noticebar.core import jobs
from noticebar.core.runtime import Runtime, runtime
from noticebar.db import caller, turns
from noticebar.db.failures import named_reason_of
from noticebar.notices import pending, pending_rows
from noticebar.notices.command_base import Unfinished
from noticebar.notices.commands import Change, Command, Notify
from noticebar.notices.outcomes import Outcome, Status, Tally
from noticebar.notices.pending_results import Result
from noticebar.notices.pending_rows import Queued

log = logging.getLogger("noticebar")
Answer = dict[str, Outcome] | Tally


def submit(command: Command) -> Answer:
    """For a call in Python. It never raises."""
    current = runtime()
    try:
        db, session = current.shared_db, caller.session_with_open_work(current.db)
        if db and session:
            with caller.savepoint(db, session, current.database) as connection:
                answer, queued = _queue(command, connection)
            caller.follower(db, _Calls).queued.append(queued)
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


def apply_directly(command: Command) -> Answer:
    """Apply what waits for the command's users, and then the command.

    One that is too large for a transaction is queued first. From then on this does not raise.
    """
    user_ids, size = command.named_users(), command.slice_size()
    if user_ids is None:
        user_ids = pending_rows.holders(vars(command)["key"], size + 1)
    if len(user_ids) > size:
        return _see_through(pending_rows.add_in_steps(command), [])
    if not user_ids:
        return _answer(command, [], Status.DONE)
    result, rest = pending.write_in_turn(
        user_ids, partial(_begin, command, user_ids), urgent=command.urgent
    )
    if rest:
        return _see_through(rest, [result])
    return result if isinstance(result, dict) else Tally(result)


def refuse(name: str, status: Status, reason: str) -> Tally:
    runtime().counts["outcomes", status] += 1
    log.error("%s(): %s: %s", name, status, reason)
    return Tally(0, status, reason)


def _submit_afresh(current: Runtime, command: Command) -> None:
    # A context of its own, and so a session that has no work open.
    with current.app.app_context():
        submit(command)


def _begin(
    command: Command, user_ids: Sequence[str], connection: Connection
) -> tuple[Result, Queued | None]:
    result = pending.execute(connection, command, user_ids)
    is_done = not isinstance(result, Unfinished)
    return result, None if is_done else pending_rows.add(connection, command, awaited=True)


def _see_through(queued: Queued, results: list[Result]) -> Answer:
    jobs.pause_between_batches()
    try:
        pending.apply_in_turn(queued, results.append)
    except Exception as error:
        # No job runs while Noticebar is switched off, so the caller must know to try again.
        if not runtime().settings.enabled:
            raise
        _leave_to_the_job(error)
        return _answer(queued.command, results, Status.QUEUED)
    return _answer(queued.command, results, Status.DONE)


def _answer(command: Command, results: Sequence[Result], status: Status) -> Answer:
    if not isinstance(command, Notify):
        return Tally(sum(each for each in results if isinstance(each, int)), status)
    outcomes = dict.fromkeys(command.user_ids, Outcome(Status.QUEUED))
    for each in results:
        outcomes |= each if isinstance(each, dict) else {}
    return outcomes


def _leave_to_the_job(error: Exception) -> None:
    runtime().counts["outcomes", Status.FAILED] += 1
    log.error("A call is left to the background work: %s", named_reason_of(error))


def _queue(command: Command, connection: Connection) -> tuple[Tally, Queued]:
    return _foreseen(command, connection), pending_rows.add(connection, command)


def _foreseen(command: Command, connection: Connection) -> Tally:
    return Tally(command.foresee(connection) if isinstance(command, Change) else 0, Status.QUEUED)


@dataclass
class _Calls:
    """The calls that were made during one transaction of the host's."""

    current: Runtime = field(default_factory=runtime)
    #: They stand only if the transaction commits.
    queued: list[Queued] = field(default_factory=list)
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
                    first = [pending_rows.add(connection, command) for command in self.deferred]
                    rest = [pending_rows.move_to_the_back(connection, each) for each in self.queued]
                self.queued, self.deferred_are_queued = first + rest, True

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
        for queued in self.queued:
            try:
                pending.apply_in_turn(queued)
            except Exception as error:
                _leave_to_the_job(error)
                # One may be a locked user. More are likely the database, and each is a wait.
                if (failures := failures + 1) > 1:
                    return
