"""SQLite: one file, and one writer at a time."""

import os
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import URL, ColumnElement, Connection, Engine, func, literal_column
from sqlalchemy.dialects import sqlite
from sqlalchemy.types import TypeEngine

from noticebar.core.settings import SetupError
from noticebar.db.dialects import sqlite_engine
from noticebar.db.dialects.base import Dialect
from noticebar.db.dialects.connections import driver
from noticebar.db.dialects.sqlite_engine import BorrowedConnection

# Waking up to look is most of what an idle worker does, so it looks less often when all is quiet.
_BUSY_SECONDS, _QUIET_SECONDS, _QUIET_AFTER_LOOKS = 0.025, 0.1, 40


class Sqlite(Dialect):
    name = "sqlite"
    title = "SQLite"
    writers_take_turns = True
    advice = (
        "Check who owns the file and its folder, that the disk has room and that no other "
        "program holds a lock. If the file is damaged, restore a backup."
    )

    def engine_like(self, host: Engine, wait: float) -> Engine:
        # RETURNING came with 3.35.
        if sqlite3.sqlite_version_info < (3, 35):
            raise SetupError(
                f"Noticebar needs SQLite 3.35 or newer, and this Python has "
                f"{sqlite3.sqlite_version}. Use PostgreSQL, or a Python that brings its own "
                "SQLite, such as uv's or conda's."
            )
        return sqlite_engine.engine_like(host, wait)

    execute_on_driver = staticmethod(sqlite_engine.execute)

    def begin_snapshot(self, connection: Connection, lock_wait: float) -> None:
        if not isinstance(raw := driver(connection), BorrowedConnection):
            raw.execute("BEGIN")

    def begin_write(self, connection: Connection, lock_wait: float) -> None:
        if not isinstance(raw := driver(connection), BorrowedConnection):
            self.run(connection, sqlite_engine.BEGIN_WRITE)
            return
        # A savepoint commits on release only if the host has no transaction open.
        raw.execute("SAVEPOINT noticebar_write")
        release = "RELEASE noticebar_write"
        sa.event.listen(connection, "commit", lambda _: raw.execute(release))
        sa.event.listen(
            connection,
            "rollback",
            lambda _: raw.execute("ROLLBACK TO noticebar_write").execute(release),
        )

    def end_write(self, connection: Connection) -> None:
        # Without WAL a commit must wait for readers, and only statements are retried.
        if not isinstance(driver(connection), BorrowedConnection):
            self.run(connection, "COMMIT")

    def compiler(self) -> sa.Dialect:
        return sqlite.dialect()

    def insert(self, table: sa.Table) -> sqlite.Insert:
        return sqlite.insert(table)

    def greatest(self, *values: Any) -> ColumnElement[Any]:
        return func.max(*values)

    def bytes_in(self, text: "sa.SQLColumnExpression[str | None]") -> ColumnElement[int]:
        return func.length(sa.cast(text, sa.LargeBinary))

    def rows(self, json: ColumnElement[str], **columns: TypeEngine[Any]) -> sa.Subquery:
        row = func.json_each(json).table_valued("value").c.value
        cells = (
            func.json_extract(row, literal_column(f"'$[{place}]'"), type_=type_).label(name)
            for place, (name, type_) in enumerate(columns.items())
        )
        return sa.select(*cells).subquery()

    def commit_mark(self, marks: ColumnElement[int]) -> ColumnElement[int]:
        # Writers take turns, so a counter is in commit order.
        return sa.select(func.max(marks) + literal_column("1")).correlate(None).scalar_subquery()

    def feed_position(self, connection: Connection, marks: ColumnElement[int]) -> Any:
        return connection.scalar(sa.select(func.max(marks)))

    def marked_between(
        self, marks: ColumnElement[int], old: Any, new: Any
    ) -> ColumnElement[bool] | None:
        return marks.between(old + 1, new) if old <= new else None

    def commits(self, connection: Connection) -> Iterator[bool]:
        known, in_vain = None, 0
        while True:
            version = connection.exec_driver_sql("PRAGMA data_version").scalar()
            yield version != known
            known, in_vain = version, in_vain + 1 if version == known else 0
            time.sleep(_BUSY_SECONDS if in_vain < _QUIET_AFTER_LOOKS else _QUIET_SECONDS)

    def write_probe(self, connection: Connection) -> Any:
        # Python begins a transaction at the first write, unless the host has begun one already.
        raw = driver(connection)
        return raw.total_changes if raw.in_transaction else None

    def has_written(self, connection: Connection, probe: Any) -> bool:
        raw = driver(connection)
        return bool(raw.in_transaction and raw.total_changes != probe)

    def ensure_begun(self, connection: Connection) -> None:
        # A savepoint that comes first would commit on release, and survive the host's rollback.
        if not driver(connection).in_transaction:
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def set_lock_wait(self, connection: Connection, wait: float) -> None:
        """A write transaction holds the only lock there is."""

    def engine_options(self, wait: float) -> dict[str, Any]:
        return {**sqlite_engine.POOL, "connect_args": {"timeout": wait}, "hide_parameters": True}

    def set_up_engine(self, engine: Engine, wait: float) -> None:
        sqlite_engine.make_durable_and_patient(engine, wait)
        sa.event.listen(engine, "connect", lambda raw, _: raw.execute("PRAGMA foreign_keys=ON"))

    def set_up_database(self, connection: Connection) -> None:
        connection.exec_driver_sql("PRAGMA journal_mode=WAL").all()

    def file_at(self, url: URL) -> Path:
        return Path(url.database or "")

    def name_at(self, url: URL) -> str:
        return str(url.database)

    def check_writable(self, connection: Connection) -> None:
        connection.exec_driver_sql("SELECT count(*) FROM sqlite_master").all()
        file = self.file_at(connection.engine.url).resolve()
        try:
            # SQLite makes its log beside the file, and lets it grow to 4 MB.
            with tempfile.TemporaryFile(dir=file.parent) as trial:
                trial.write(os.urandom(4_000_000))
                trial.flush()
                os.fsync(trial.fileno())
        except OSError as error:
            raise SetupError(
                f"Cannot write in {file.parent}: {error.strerror}. {self.advice}"
            ) from None
