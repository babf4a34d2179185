"""Noticebar's own connections to the host's database.

They are made as the host makes its own, but kept in another pool. So a request that holds one of
the host's never waits for a second from the same pool, and the host's transaction is left alone.
"""

import logging
import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from sqlalchemy import URL, Connection, Engine

from noticebar.core.settings import SetupError
from noticebar.db.dialects import DIALECTS, driver
from noticebar.db.dialects.connections import WAIT
from noticebar.db.location import engine_at

log = logging.getLogger("noticebar")
_AFTER_COMMIT = "noticebar_after_commit"
_databases: weakref.WeakSet["Database"] = weakref.WeakSet()


class Database:
    def __init__(self, host: Engine, wait: float) -> None:
        if host.dialect.name not in DIALECTS:
            raise SetupError(
                f"Noticebar needs SQLite or PostgreSQL, not {host.dialect.name}. Give it a "
                'database of its own: Noticebar(app, db, database_url="sqlite:///noticebar.db")'
            )
        self.dialect = DIALECTS[host.dialect.name]
        self.engine = self.dialect.engine_like(host, wait)
        self.wait = wait
        self.name = self.dialect.name_at(host.url)
        #: Then it has one connection, the host's, and no other process can reach it.
        self.is_in_memory = isinstance(self.engine.pool, sa.StaticPool)
        self.file = None if self.is_in_memory else self.dialect.file_at(host.url)
        self._guest_settings: dict[str, str] = {}
        _databases.add(self)

    def close(self) -> None:
        """Close the connections that are not in use. It can be used again afterwards."""
        self.engine.dispose()

    @contextmanager
    def read(self, wait: float | None = None) -> Iterator[Connection]:
        """A connection for reads that need not agree with each other."""
        with self._connect(wait) as connection:
            self.dialect.begin_read(connection)
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection whose reads all see one moment."""
        with self._connect(None) as connection, connection.begin():
            self.dialect.begin_snapshot(connection, self.wait)
            yield connection

    @contextmanager
    def write(
        self, wait: float | None = None, *, lock_wait: float | None = None
    ) -> Iterator[Connection]:
        """A transaction that is durable when the block ends.

        Long jobs may `wait` longer. `lock_wait` bounds only the wait for a row that is locked.
        """
        callbacks: list[Callable[[], object]] = []
        with self._connect(wait) as connection, connection.begin():
            connection.info[_AFTER_COMMIT] = callbacks
            self.dialect.begin_write(connection, lock_wait or wait or self.wait)
            yield connection
            self.dialect.end_write(connection)
        _call_back(callbacks)

    @contextmanager
    def write_through(self, idle: Connection) -> Iterator[Connection]:
        """Like `write`, on a host's SQLite connection that has no transaction open."""
        callbacks: list[Callable[[], object]] = []
        idle.info[_AFTER_COMMIT] = callbacks
        raw = driver(idle)
        self.dialect.begin_write(idle, self.wait)
        try:
            with self.as_guest(idle):
                yield idle
            self.dialect.end_write(idle)
        finally:
            if raw.in_transaction:
                raw.execute("ROLLBACK")
        _call_back(callbacks)

    @contextmanager
    def as_guest(self, theirs: Connection) -> Iterator[None]:
        """In the block, a host's connection finds our tables and waits a bounded time for locks.

        That holds even if the host has pointed this transaction at one tenant's schema.
        """
        if not self._guest_settings:
            self._guest_settings = self.dialect.guest_settings(self.engine, self.wait)
        schemas = theirs.get_execution_options().get("schema_translate_map")
        theirs.execution_options(schema_translate_map=None)
        try:
            with self.dialect.with_settings(theirs, self._guest_settings):
                yield
        finally:
            theirs.execution_options(schema_translate_map=schemas)

    def commits(self) -> Iterator[bool]:
        """Yields every so often: whether another process may have committed. Raises if cut off."""
        with self._connect(None) as connection:
            connection.detach()
            yield from self.dialect.commits(connection)

    def _connect(self, wait: float | None) -> Connection:
        connection = self.engine.connect()
        connection.info[WAIT] = wait or self.wait
        return connection


@contextmanager
def opened(url: URL, wait: float) -> Iterator[Database]:
    """A database that no app is connected to."""
    database = Database(engine_at(url, wait), wait)
    try:
        yield database
    finally:
        database.close()


def after_commit(connection: Connection, callback: Callable[[], object]) -> None:
    """Run `callback` if and when the `Database.write` that gave `connection` commits."""
    connection.info[_AFTER_COMMIT].append(callback)


def _call_back(callbacks: list[Callable[[], object]]) -> None:
    while callbacks:
        try:
            callbacks.pop(0)()
        except Exception:
            log.exception("A listener failed after a commit; the commit stands")


def _close_files() -> None:
    # A child that inherits an open SQLite file believes that it holds the parent's locks.
    for database in list(_databases):
        if database.file:
            database.close()


def _leave_connections_to_the_parent() -> None:
    for database in _databases:
        database.engine.dispose(close=False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_files, after_in_child=_leave_connections_to_the_parent)
