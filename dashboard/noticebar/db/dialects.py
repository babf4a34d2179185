"""How SQLite and PostgreSQL differ in their SQL, their connections and their transactions."""

import math
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection, Engine, func, literal_column
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg
from sqlalchemy.types import TypeEngine

from noticebar.core.settings import SetupError
from noticebar.db.sqlite_connection import BorrowedConnection, PatientConnection

CHANNEL = "noticebar_changes"
_IDLE = 0
_MIGRATION_LOCK = int.from_bytes(b"noticebr")


def driver(connection: Connection) -> Any:
    return connection.connection.dbapi_connection


def lost_a_deadlock(error: sa.exc.DBAPIError) -> bool:
    """Only on PostgreSQL, which has then undone the whole transaction."""
    return getattr(error.orig, "sqlstate", None) == "40P01"


class Dialect(ABC):
    name: str
    writers_take_turns: bool

    # Connections

    @abstractmethod
    def engine_like(self, host: Engine, connect_args: Mapping[str, Any], wait: float) -> Engine:
        """An engine of Noticebar's own on the host's database. It begins no transaction itself."""

    @abstractmethod
    def begin_snapshot(self, connection: Connection, wait: float) -> None: ...

    @abstractmethod
    def begin_write(self, connection: Connection, wait: float) -> None: ...

    @abstractmethod
    def lock_for_migration(self, connection: Connection) -> None: ...

    # Statements

    @abstractmethod
    def compiler(self) -> sa.Dialect:
        """Writes SQL whose parameters go by position."""

    def run(self, connection: Connection, sql: str, arguments: tuple[Any, ...]) -> Sequence[Any]:
        result = connection.exec_driver_sql(sql, arguments)
        return result.all() if result.returns_rows else ()

    @abstractmethod
    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that has ON CONFLICT."""

    @abstractmethod
    def greatest(self, *values: Any) -> ColumnElement[Any]:
        """The largest of values that are not NULL."""

    @abstractmethod
    def rows(self, json: ColumnElement[str], **columns: TypeEngine[Any]) -> sa.Subquery:
        """A JSON array of arrays as a table, so that one statement serves any number of rows."""

    # The change feed

    @abstractmethod
    def commit_mark(self, marks: ColumnElement[int]) -> ColumnElement[int]:
        """What the current transaction writes into the column `marks`."""

    @abstractmethod
    def feed_position(self, connection: Connection, marks: sa.Column[int]) -> Any:
        """A value that tells the marks committed so far from all later ones."""

    @abstractmethod
    def marked_between(self, marks: ColumnElement[int], old: Any, new: Any) -> ColumnElement[bool]:
        """Whether a mark may have been committed between two positions."""

    # A host's own transaction

    @abstractmethod
    def write_probe(self, connection: Connection) -> Any:
        """Taken as a host's transaction begins, for `has_written`."""

    @abstractmethod
    def has_written(self, connection: Connection, probe: Any) -> bool: ...

    @abstractmethod
    def ensure_begun(self, connection: Connection) -> None: ...

    @abstractmethod
    @contextmanager
    def bounded_lock_wait(self, connection: Connection, wait: float) -> Iterator[None]:
        """For use in a savepoint: rolling that back undoes it too."""


class Sqlite(Dialect):
    name = "sqlite"
    writers_take_turns = True

    def engine_like(self, host: Engine, connect_args: Mapping[str, Any], wait: float) -> Engine:
        if sqlite3.sqlite_version_info < (3, 35):
            raise SetupError(f"SQLite {sqlite3.sqlite_version} is too old: 3.35 is needed")
        if isinstance(host.pool, sa.StaticPool):
            with host.connect() as connection:
                borrowed = BorrowedConnection(driver(connection))
            return sa.create_engine(
                host.url, creator=lambda: borrowed, poolclass=sa.StaticPool, hide_parameters=True
            )
        options = self.engine_options(wait)
        options["connect_args"] |= {"isolation_level": None}
        engine = sa.create_engine(host.url, **options)
        sa.event.listen(engine, "connect", self.make_durable)
        return engine

    def engine_options(self, wait: float) -> dict[str, Any]:
        return {
            "connect_args": {"factory": PatientConnection, "timeout": wait},
            # Writers that wait for the file must not use up the connections that readers need.
            "max_overflow": -1,
            "pool_use_lifo": True,
            "hide_parameters": True,
        }

    def make_durable(self, connection: Any, _record: object) -> None:
        connection.cursor().execute("PRAGMA synchronous=FULL")

    def begin_snapshot(self, connection: Connection, wait: float) -> None:
        if not isinstance(driver(connection), BorrowedConnection):
            driver(connection).execute("BEGIN")

    def begin_write(self, connection: Connection, wait: float) -> None:
        if not isinstance(driver(connection), BorrowedConnection):
            self.run(connection, "BEGIN IMMEDIATE", ())
            return
        # A savepoint commits on release only if the host has no transaction open.
        raw = driver(connection)
        raw.execute("SAVEPOINT noticebar_write")
        release = "RELEASE noticebar_write"
        sa.event.listen(connection, "commit", lambda _: raw.execute(release))
        sa.event.listen(
            connection,
            "rollback",
            lambda _: raw.execute("ROLLBACK TO noticebar_write").execute(release),
        )

    def lock_for_migration(self, connection: Connection) -> None:
        """A write transaction already excludes every other."""

    def compiler(self) -> sa.Dialect:
        return sqlite.dialect()

    def run(self, connection: Connection, sql: str, arguments: tuple[Any, ...]) -> Sequence[Any]:
        # SQLAlchemy's bookkeeping costs more than most queries, so skip it unless someone listens.
        if connection.dispatch.before_cursor_execute:
            return super().run(connection, sql, arguments)
        try:
            rows: list[Any] = driver(connection).cursor().execute(sql, arguments).fetchall()
        except sqlite3.Error as error:
            raise sa.exc.DBAPIError.instance(sql, None, error, sqlite3.Error) from error
        return rows

    def insert(self, table: sa.Table) -> sqlite.Insert:
        return sqlite.insert(table)

    def greatest(self, *values: Any) -> ColumnElement[Any]:
        return func.max(*values)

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

    def feed_position(self, connection: Connection, marks: sa.Column[int]) -> Any:
        return self.run(connection, f"SELECT max({marks.name}) FROM {marks.table.name}", ())[0][0]

    def marked_between(self, marks: ColumnElement[int], old: Any, new: Any) -> ColumnElement[bool]:
        return marks.between(old + 1, new)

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

    @contextmanager
    def bounded_lock_wait(self, connection: Connection, wait: float) -> Iterator[None]:
        """The transaction holds the only lock there is."""
        yield


class Postgres(Dialect):
    name = "postgresql"
    writers_take_turns = False

    def engine_like(self, host: Engine, connect_args: Mapping[str, Any], wait: float) -> Engine:
        # psycopg chooses how to wait when it is imported, which must be after gevent's patches.
        from noticebar.db.postgres_connection import BoundedConnection

        def connect(_dialect: object, _record: object, args: Any, kwargs: Any) -> Any:
            connection = BoundedConnection.connect(*args, **kwargs)
            connection.patience = wait
            return connection

        options = self.engine_options(wait)
        options["connect_args"] |= {**connect_args, "autocommit": True}
        engine = sa.create_engine(host.url.set(drivername="postgresql+psycopg"), **options)
        sa.event.listen(engine, "do_connect", connect)
        ping = engine.dialect.do_ping
        engine.dialect.do_ping = lambda raw: raw.has_just_answered() or ping(raw)  # type: ignore[method-assign, assignment]
        return engine

    def engine_options(self, wait: float) -> dict[str, Any]:
        return {
            # PgBouncer's transaction mode loses prepared statements.
            "connect_args": {"connect_timeout": math.ceil(wait), "prepare_threshold": None},
            "pool_size": 10,
            "max_overflow": 1,
            "pool_timeout": wait,
            "pool_pre_ping": True,
            "pool_use_lifo": True,
            "hide_parameters": True,
        }

    def begin_snapshot(self, connection: Connection, wait: float) -> None:
        self._begin(connection, "REPEATABLE READ READ ONLY", wait)

    def begin_write(self, connection: Connection, wait: float) -> None:
        self._begin(connection, "READ COMMITTED", wait)

    def _begin(self, connection: Connection, mode: str, wait: float) -> None:
        connection.exec_driver_sql(
            f"BEGIN ISOLATION LEVEL {mode}; SET LOCAL lock_timeout = {math.ceil(wait * 1000)}"
        )

    def lock_for_migration(self, connection: Connection) -> None:
        connection.execute(sa.select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))

    def compiler(self) -> sa.Dialect:
        return PGDialect_psycopg(paramstyle="format")  # type: ignore[no-untyped-call]

    def insert(self, table: sa.Table) -> postgresql.Insert:
        return postgresql.insert(table)

    def greatest(self, *values: Any) -> ColumnElement[Any]:
        return func.greatest(*values)

    def rows(self, json: ColumnElement[str], **columns: TypeEngine[Any]) -> sa.Subquery:
        document = sa.cast(sa.cast(json, sa.Text), postgresql.JSONB)
        row = func.jsonb_array_elements(document).table_valued("value").c.value
        cells = (
            sa.cast(row.op("->>")(literal_column(str(place))), type_).label(name)
            for place, (name, type_) in enumerate(columns.items())
        )
        return sa.select(*cells).subquery()

    def commit_mark(self, marks: ColumnElement[int]) -> ColumnElement[int]:
        # It wakes the other processes too, which saves a round trip.
        return literal_column(f"(SELECT txid_current() FROM pg_notify('{CHANNEL}', ''))")

    def feed_position(self, connection: Connection, marks: sa.Column[int]) -> Any:
        # Transactions commit out of order, so the position names those still running too.
        snapshot = connection.exec_driver_sql("SELECT txid_current_snapshot()::text").scalar_one()
        _, first_unassigned, running = snapshot.split(":")
        return int(first_unassigned), [int(txid) for txid in running.split(",") if txid]

    def marked_between(self, marks: ColumnElement[int], old: Any, new: Any) -> ColumnElement[bool]:
        return marks.between(old[0], new[0]) | marks.in_(old[1])

    def write_probe(self, connection: Connection) -> Any:
        return None

    def has_written(self, connection: Connection, probe: Any) -> bool:
        return connection.scalar(sa.select(func.txid_current_if_assigned())) is not None

    def ensure_begun(self, connection: Connection) -> None:
        # The driver begins before any statement, unless the host runs in autocommit.
        raw = driver(connection)
        if raw.autocommit and raw.info.transaction_status == _IDLE:
            connection.exec_driver_sql("BEGIN")

    @contextmanager
    def bounded_lock_wait(self, connection: Connection, wait: float) -> Iterator[None]:
        theirs = connection.scalar(sa.select(func.current_setting("lock_timeout")))
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = {math.ceil(wait * 1000)}")
        yield
        connection.execute(sa.select(func.set_config("lock_timeout", theirs, True)))


SQLITE, POSTGRES = Sqlite(), Postgres()
DIALECTS: dict[str, Dialect] = {SQLITE.name: SQLITE, POSTGRES.name: POSTGRES}


def dialect_of(bind: Connection | Engine) -> Dialect:
    return DIALECTS[bind.dialect.name]
