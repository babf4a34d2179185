"""Noticebar's own connections to the host's database.

They come from a pool of their own, so a request that holds one of the host's connections never
waits for a second from the same pool, and nothing done here touches the host's transaction.
"""

import logging
import os
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from sqlalchemy import Connection, Engine, QueuePool

from noticebar.core.settings import SetupError
from noticebar.db.dialects import DIALECTS, SQLITE, driver
from noticebar.db.spare import Spare

log = logging.getLogger("noticebar")
_AFTER_COMMIT = "noticebar_after_commit"
_databases: weakref.WeakSet["Database"] = weakref.WeakSet()


class Database:
    def __init__(self, host: Engine, connect_args: Mapping[str, Any], wait: float) -> None:
        if host.dialect.name not in DIALECTS:
            raise SetupError(f"Noticebar needs SQLite or PostgreSQL, not {host.dialect.name}")
        self.dialect = DIALECTS[host.dialect.name]
        self.engine = self.dialect.engine_like(host, connect_args, wait)
        self.wait = wait
        self.spare = Spare(self.engine)
        self.is_a_file = self.dialect is SQLITE and isinstance(self.engine.pool, QueuePool)
        _databases.add(self)

    def close(self) -> None:
        """Close the connections that are not in use. It can be used again afterwards."""
        self.spare.give_back()
        self.engine.dispose()

    def read(self) -> AbstractContextManager[Connection]:
        """A connection for reads that need not agree with each other."""
        return self.spare.lend() if self.is_a_file else self.engine.connect()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection whose reads all see one moment."""
        with self.read() as connection, connection.begin():
            self.dialect.begin_snapshot(connection, self.wait)
            yield connection

    @contextmanager
    def write(self, wait: float | None = None) -> Iterator[Connection]:
        """A transaction that is durable when the block ends. Long jobs may `wait` longer."""
        callbacks: list[Callable[[], object]] = []
        with self.read() as connection:
            raw = driver(connection)
            raw.patience = wait or self.wait
            connection.info[_AFTER_COMMIT] = callbacks
            try:
                with connection.begin():
                    self.dialect.begin_write(connection, raw.patience)
                    yield connection
            finally:
                raw.patience = self.wait
        _call_back(callbacks)

    @contextmanager
    def write_through(self, idle: Connection) -> Iterator[Connection]:
        """Like `write`, on a host's SQLite connection that has no transaction open."""
        callbacks: list[Callable[[], object]] = []
        idle.info[_AFTER_COMMIT] = callbacks
        raw = driver(idle)
        self.dialect.begin_write(idle, self.wait)
        try:
            yield idle
            raw.cursor().execute("COMMIT")
        finally:
            if raw.in_transaction:
                raw.cursor().execute("ROLLBACK")
        _call_back(callbacks)


def _call_back(callbacks: list[Callable[[], object]]) -> None:
    while callbacks:
        try:
            callbacks.pop(0)()
        except Exception:
            log.exception("A listener failed after a commit; the commit stands")


def after_commit(connection: Connection, callback: Callable[[], object]) -> None:
    """Run `callback` if and when the `Database.write` that gave `connection` commits."""
    connection.info[_AFTER_COMMIT].append(callback)


def _close_files() -> None:
    # A child that inherits an open SQLite file believes that it holds the parent's locks.
    for database in list(_databases):
        if database.is_a_file:
            database.close()


def _leave_connections_to_the_parent() -> None:
    for database in _databases:
        database.spare = Spare(database.engine)
        database.engine.dispose(close=False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_files, after_in_child=_leave_connections_to_the_parent)
