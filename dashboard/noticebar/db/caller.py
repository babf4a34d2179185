"""The transaction of whoever calls notify(): when to join it, and how to do it no harm."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol, TypeVar, cast
from weakref import WeakSet

from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import Connection, event
from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from sqlalchemy.orm import Session, SessionTransaction, SessionTransactionOrigin

from noticebar.db.database import Database
from noticebar.db.dialects import DIALECTS, dialect_of, driver

_KEY = "noticebar"
# With RETURNING, these give rows as a SELECT does.
_WRITE = re.compile(r"\s*(insert|replace|update|delete)\b", re.IGNORECASE)
# Not event.contains(): it goes by id(), and so can mistake a new session for one that is gone.
_watched: WeakSet[object] = WeakSet()


class Follower(Protocol):
    """Is told how the caller's outermost transaction ends."""

    def before_commit(self, session: Session) -> None: ...

    def ended(self, committed: bool) -> None: ...


F = TypeVar("F", bound=Follower)


@dataclass
class _Work:
    """What is known of a session's outermost transaction."""

    probes: dict[Connection, Any] = field(default_factory=dict)
    wrote: bool = False
    committed: bool = False
    follower: Follower | None = None
    #: What waits for the commit, each with the savepoints whose rollback drops it.
    held: list[tuple[Callable[[], object], list[SessionTransaction]]] = field(default_factory=list)


def watch(db: SQLAlchemy) -> None:
    if db.session not in _watched:
        _watched.add(db.session)
        event.listen(db.session, "after_begin", _began)
        event.listen(db.session, "after_flush", _flushed)
        event.listen(db.session, "before_commit", _committing)
        # First, so that a host's own after_commit listener may call notify().
        event.listen(db.session, "after_commit", _committed, insert=True)
        event.listen(db.session, "after_soft_rollback", _rolled_back)
        event.listen(db.session, "after_transaction_end", _ended)


def session_with_open_work(db: SQLAlchemy | None) -> Session | None:
    """The caller's session, if it has uncommitted writes or an explicit begin().

    A session is "in a transaction" after a mere read too, but nobody will commit that one.
    """
    if db is None or not db.session.registry.has():
        return None
    session = db.session()
    transaction = session.get_transaction()
    if transaction is None or _work(session).committed:
        return None
    has_open_work = (
        transaction.origin is not SessionTransactionOrigin.AUTOBEGIN
        or session.in_nested_transaction()
        or _work(session).wrote
        or session.new
        or session.deleted
        or any(session.is_modified(instance) for instance in session.dirty)
        or any(_has_written(*probed) for probed in _work(session).probes.items())
    )
    return session if has_open_work else None


def sqlite_reader(db: SQLAlchemy | None) -> Connection | None:
    """The SQLite connection on which the caller has been reading, if there is one.

    It may be in the middle of a result. A commit from another connection would then have to wait
    for it or, in WAL mode, make its next write fail.
    """
    if db and db.session.registry.has() and not (work := _work(db.session())).committed:
        for connection in work.probes:
            if connection.engine is db.engine and dialect_of(connection).writers_take_turns:
                return connection
    return None


def has_begun(reader: Connection) -> bool:
    """Python's SQLite driver begins only to write, unless the host makes it begin to read too."""
    return bool(driver(reader).in_transaction)


def follower(db: SQLAlchemy, make: Callable[[], F]) -> F:
    """The one follower of the caller's transaction, made on first use."""
    work = _work(db.session())
    work.follower = work.follower or make()
    return cast(F, work.follower)


def hold_until_commit(session: Session, call: Callable[[], object]) -> None:
    """For a write to another database. It waits in memory, and a rollback drops it."""
    savepoints, transaction = [], session.get_nested_transaction()
    while transaction:
        savepoints.append(transaction)
        transaction = transaction.parent
    _work(session).held.append((call, savepoints))


@contextmanager
def savepoint(db: SQLAlchemy, session: Session, database: Database) -> Iterator[Connection]:
    """Write in the caller's transaction. An error undoes this block, and only this block."""
    # Session.begin_nested() would flush the caller's objects, whose errors are not ours.
    connection = session.connection(bind_arguments={"bind": db.engine})
    dialect_of(connection).ensure_begun(connection)
    try:
        connection.exec_driver_sql("SAVEPOINT noticebar")
    except DBAPIError:
        # Inside a savepoint of their own, the caller can still recover.
        if not session.in_nested_transaction():
            _make_the_commit_raise(connection)
        raise
    try:
        with database.as_guest(connection):
            yield connection
        connection.exec_driver_sql("RELEASE SAVEPOINT noticebar")
    except Exception:
        try:
            connection.exec_driver_sql("ROLLBACK TO SAVEPOINT noticebar")
            connection.exec_driver_sql("RELEASE SAVEPOINT noticebar")
        except SQLAlchemyError:
            _make_the_commit_raise(connection)
        raise


def _make_the_commit_raise(connection: Connection) -> None:
    # The database has dropped the caller's earlier writes. Their later ones must not commit alone.
    connection.invalidate()


def _has_written(connection: Connection, probe: Any) -> bool:
    try:
        return dialect_of(connection).has_written(connection, probe)
    except DBAPIError:
        _make_the_commit_raise(connection)
        raise


def _work(session: Session) -> _Work:
    work: _Work = session.info.get(_KEY) or session.info.setdefault(_KEY, _Work())
    return work


def _began(session: Session, _transaction: SessionTransaction, connection: Connection) -> None:
    work = _work(session)
    if connection.dialect.name not in DIALECTS:
        # We cannot ask this database whether the transaction has written, so watch it.
        event.listen(connection, "after_cursor_execute", partial(_note_a_write, work))
    elif connection not in work.probes:
        work.probes[connection] = dialect_of(connection).write_probe(connection)


def _note_a_write(work: _Work, _connection: Connection, cursor: Any, sql: str, *_: object) -> None:
    changed_rows = cursor.description is None and cursor.rowcount > 0
    work.wrote = work.wrote or changed_rows or bool(_WRITE.match(sql))


def _flushed(session: Session, _context: object) -> None:
    _work(session).wrote = True


def _committing(session: Session) -> None:
    if (follower := _work(session).follower) and not session.in_nested_transaction():
        follower.before_commit(session)


def _committed(session: Session) -> None:
    if not session.in_nested_transaction():
        _work(session).committed = True


def _rolled_back(session: Session, transaction: SessionTransaction) -> None:
    if work := session.info.get(_KEY):
        work.held = [each for each in work.held if transaction not in each[1]]


def _ended(session: Session, transaction: SessionTransaction) -> None:
    work = session.info.pop(_KEY, None) if transaction.parent is None else None
    if work and work.follower:
        work.follower.ended(work.committed)
    for call, _ in work.held if work and work.committed else ():
        call()
