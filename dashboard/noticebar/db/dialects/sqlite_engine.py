"""SQLite connections that behave in a server."""

import os
import random
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Engine

from noticebar.db.dialects.connections import WAIT, driver, pool_like, take_from

# Writers that wait for the file must not use up the connections that readers need.
POOL = {"max_overflow": -1, "pool_use_lifo": True}
BEGIN_WRITE = "BEGIN IMMEDIATE"
_LINES = "noticebar_lines"
_WORTH_WAITING_FOR = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)


class BorrowedConnection:
    """The single connection of a host's in-memory database, whose transaction is not ours."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def _leave_to_the_host(self) -> None:
        pass

    commit = rollback = close = _leave_to_the_host


def engine_like(host: Engine, wait: float) -> Engine:
    if isinstance(host.pool, sa.StaticPool):
        with host.connect() as connection:
            borrowed = BorrowedConnection(driver(connection))
        return sa.create_engine(
            host.url, creator=lambda: borrowed, poolclass=sa.StaticPool, hide_parameters=True
        )

    def connect() -> Any:
        raw = take_from(pool_like(host))
        # Python is to begin no transaction by itself. Since 3.12 that takes both attributes.
        if hasattr(sqlite3, "LEGACY_TRANSACTION_CONTROL"):
            raw.autocommit = sqlite3.LEGACY_TRANSACTION_CONTROL
        raw.isolation_level = None
        # A migration that rebuilds a table would cascade into the tables that refer to it.
        raw.execute("PRAGMA foreign_keys=OFF")
        return raw

    # A host that pools nothing may have connections that are bound to their thread.
    pool: Any = POOL if isinstance(host.pool, sa.QueuePool) else {"poolclass": sa.NullPool}
    engine = sa.create_engine(host.url, creator=connect, hide_parameters=True, **pool)
    make_durable_and_patient(engine, wait)
    return engine


def make_durable_and_patient(engine: Engine, wait: float) -> None:
    """Statements wait for a lock in Python. SQLite's own wait would freeze a gevent worker."""

    # The writers that wait, by process id, since a forked child inherits the parent's.
    lines: dict[int, deque[threading.Event]] = {}

    @sa.event.listens_for(engine, "connect")
    def set_up(raw: Any, record: Any) -> None:
        record.info[_LINES] = lines
        raw.execute("PRAGMA busy_timeout=0")
        _when_unlocked(wait, raw.execute, "PRAGMA synchronous=FULL")

    @sa.event.listens_for(engine, "do_execute")
    def execute_one(cursor: Any, sql: str, parameters: Any, context: Any) -> bool:
        _when_unlocked(
            context.root_connection.info.get(WAIT, wait), cursor.execute, sql, parameters
        )
        return True

    @sa.event.listens_for(engine, "do_executemany")
    def execute_many(cursor: Any, sql: str, rows: Any, context: Any) -> bool:
        _when_unlocked(context.root_connection.info.get(WAIT, wait), cursor.executemany, sql, rows)
        return True


def execute(raw: Any, info: dict[str, Any], sql: str, arguments: Sequence[Any]) -> Sequence[Any]:
    """Run a statement on one of our own connections, and give its rows."""
    if sql == BEGIN_WRITE:
        _begin_in_turn(raw, info[_LINES].setdefault(os.getpid(), deque()), info[WAIT])
        return []
    rows: Sequence[Any] = _when_unlocked(info[WAIT], raw.execute, sql, arguments).fetchall()
    return rows


def _begin_in_turn(raw: Any, line: deque[threading.Event], wait: float) -> None:
    """SQLite's lock goes to whoever looks first, so an unlucky writer could wait for ever.

    Of a process's writers, only the one that has waited longest looks.
    """
    deadline = time.monotonic() + wait
    line.append(turn := threading.Event())
    try:
        if line[0] is not turn:
            turn.wait(wait)
        _when_unlocked(deadline - time.monotonic(), raw.execute, BEGIN_WRITE)
    finally:
        line.remove(turn)
        with suppress(IndexError):
            line[0].set()


def _when_unlocked(wait: float, action: Callable[..., Any], *arguments: Any) -> Any:
    deadline = time.monotonic() + wait
    while True:
        try:
            return action(*arguments)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode not in _WORTH_WAITING_FOR or time.monotonic() > deadline:
                raise
        # Often enough to get in between two slices.
        time.sleep(random.uniform(0, 0.003))
