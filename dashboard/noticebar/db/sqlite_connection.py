"""SQLite connections that behave in a server."""

import random
import sqlite3
import time
from collections.abc import Callable
from typing import Any, Self

_WORTH_WAITING_FOR = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)


class PatientConnection(sqlite3.Connection):
    """Waits for a lock in Python. SQLite's own wait would freeze a whole gevent worker."""

    def __init__(self, database: str, timeout: float = 5, **options: Any) -> None:
        super().__init__(database, timeout=0, **options)
        self.patience = timeout

    def cursor(self) -> sqlite3.Cursor:  # type: ignore[override]
        return super().cursor(_PatientCursor)

    def commit(self) -> None:
        self.when_unlocked(super().commit)

    def when_unlocked(self, action: Callable[..., Any], *arguments: Any) -> None:
        deadline, pause = time.monotonic() + self.patience, 0.001
        while True:
            try:
                action(*arguments)
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode not in _WORTH_WAITING_FOR or time.monotonic() > deadline:
                    raise
            time.sleep(random.uniform(0, pause))
            pause = min(pause * 2, 0.02)


class _PatientCursor(sqlite3.Cursor):
    connection: PatientConnection

    def execute(self, sql: str, parameters: Any = (), /) -> Self:
        self.connection.when_unlocked(super().execute, sql, parameters)
        return self

    def executemany(self, sql: str, rows: Any, /) -> Self:
        self.connection.when_unlocked(super().executemany, sql, list(rows))
        return self


class BorrowedConnection:
    """The single connection of a host's in-memory database, whose transaction is not ours."""

    patience = 0.0

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def _leave_to_the_host(self) -> None:
        pass

    commit = rollback = close = _leave_to_the_host
