"""PostgreSQL, through whichever of psycopg, psycopg2 and pg8000 the host uses."""

import math
import selectors
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import URL, ColumnElement, Connection, Engine, func, literal_column
from sqlalchemy.dialects import postgresql
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg
from sqlalchemy.exc import DBAPIError
from sqlalchemy.types import TypeEngine

from noticebar.core.settings import SetupError
from noticebar.db.dialects import postgres_engine
from noticebar.db.dialects.base import Dialect
from noticebar.db.dialects.connections import driver
from noticebar.db.failures import sqlstate_of

LOWEST_VERSION = 12
_CHANNEL = "noticebar_changes"
_MIGRATION_LOCK = int.from_bytes(b"noticebr")
_LOCK_TIMEOUT, _DEADLOCK = "55P03", "40P01"
_BEGUN = "noticebar_begun"
_PING_SECONDS, _POLL_SECONDS = 5, 0.25
_SET_SETTINGS = "set_config('search_path', %s, true), set_config('lock_timeout', %s, true)"
# OFFSET has the old values read before the new ones are set.
_SWAP_SETTINGS = (
    f"SELECT theirs.*, {_SET_SETTINGS} FROM (SELECT current_setting('search_path') AS path, "
    "current_setting('lock_timeout') AS wait OFFSET 0) AS theirs"
)


def lock_was_refused(error: DBAPIError) -> bool:
    """The transaction is undone, and may succeed if it is tried again."""
    return sqlstate_of(error) in (_LOCK_TIMEOUT, _DEADLOCK)


class _Position(NamedTuple):
    """Transactions commit out of order, so a position names those still running too."""

    server_started: str
    next_id: int
    running_ids: list[int]


class Postgres(Dialect):
    name = "postgresql"
    title = "PostgreSQL"
    writers_take_turns = False
    advice = (
        "Check that the server runs, that the database exists, that the user may write to it, "
        "and NOTICEBAR_DATABASE_URL."
    )

    def engine_like(self, host: Engine, wait: float) -> Engine:
        return postgres_engine.engine_like(host, wait)

    execute_on_driver = staticmethod(postgres_engine.execute)

    def begin_read(self, connection: Connection) -> None:
        # Behind PgBouncer a setting is safe only inside a transaction.
        if connection.info[postgres_engine.SCHEMA]:
            self._begin(connection, "READ COMMITTED", 0)

    def begin_snapshot(self, connection: Connection, lock_wait: float) -> None:
        self._begin(connection, "REPEATABLE READ READ ONLY", lock_wait)

    def begin_write(self, connection: Connection, lock_wait: float) -> None:
        self._begin(connection, "READ COMMITTED", lock_wait)

    def _begin(self, connection: Connection, mode: str, lock_wait: float) -> None:
        # psycopg ends a transaction that it did not begin, so one round trip does it all.
        if postgres_engine.is_psycopg(raw := driver(connection)):
            sql = "BEGIN"
        else:
            sql, raw.autocommit = "SET TRANSACTION", False
        sql += f" ISOLATION LEVEL {mode}; SET LOCAL lock_timeout = {_ms(lock_wait)}"
        if schema := connection.info[postgres_engine.SCHEMA]:
            quoted = connection.dialect.identifier_preparer.quote_schema(schema)
            sql += f"; SET LOCAL search_path = {quoted}"
        self.run(connection, sql)

    def lock_for_migration(self, connection: Connection) -> None:
        connection.execute(sa.select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))

    def compiler(self) -> sa.Dialect:
        # All three drivers take this SQL.
        return PGDialect_psycopg(paramstyle="format")  # type: ignore[no-untyped-call]

    def insert(self, table: sa.Table) -> postgresql.Insert:
        return postgresql.insert(table)

    def greatest(self, *values: Any) -> ColumnElement[Any]:
        return func.greatest(*values)

    def bytes_in(self, text: "sa.SQLColumnExpression[str | None]") -> ColumnElement[int]:
        # Unlike length(), it need not fetch and decompress the text.
        return func.octet_length(text)

    def rows(self, json: ColumnElement[str], **columns: TypeEngine[Any]) -> sa.Subquery:
        document = sa.cast(sa.cast(json, sa.Text), postgresql.JSONB)
        row = func.jsonb_array_elements(document).table_valued("value").c.value
        cells = (
            sa.cast(row.op("->>")(literal_column(str(place))), type_).label(name)
            for place, (name, type_) in enumerate(columns.items())
        )
        return sa.select(*cells).subquery()

    def among(self, column: Any, values: "sa.Select[Any]") -> ColumnElement[bool]:
        # IN is a join, for which the planner reads a whole index that it believes to be small.
        condition: ColumnElement[bool] = column == sa.any_(func.array(values.scalar_subquery()))
        return condition

    def look_up(
        self, query: "sa.Select[*tuple[Any, ...]]", column: Any, values: sa.Subquery
    ) -> sa.Subquery:
        # The statistics know nothing of a queue that has just filled, or of a new key. So the
        # planner would read all of it, but OFFSET keeps it from turning the join round.
        each = query.where(column == values.c[0]).correlate(values).offset(0).lateral()
        return sa.select(each).select_from(values.join(each, sa.true())).subquery()

    def delete_looked_up(
        self, table: sa.Table, which: ColumnElement[bool], column: Any, values: sa.Subquery
    ) -> sa.Delete:
        place: ColumnElement[Any] = sa.column("ctid")
        found = self.look_up(sa.select(place).select_from(table).where(which), column, values)
        return table.delete().where(self.among(place, found.select()))

    def commit_mark(self, marks: ColumnElement[int]) -> ColumnElement[int]:
        # It wakes the other processes too, which saves a round trip.
        return literal_column(f"(SELECT txid_current() FROM pg_notify('{_CHANNEL}', ''))")

    def feed_position(self, connection: Connection, marks: ColumnElement[int]) -> Any:
        started, snapshot = connection.exec_driver_sql(
            "SELECT pg_postmaster_start_time()::text, txid_current_snapshot()::text"
        ).one()
        _, next_id, running = snapshot.split(":")
        return _Position(started, int(next_id), [int(each) for each in running.split(",") if each])

    def marked_between(
        self, marks: ColumnElement[int], old: Any, new: Any
    ) -> ColumnElement[bool] | None:
        # Another server, as after a move or a failover, counts its transactions from anywhere.
        if old.server_started != new.server_started:
            return None
        return marks.between(old.next_id, new.next_id) | marks.in_(old.running_ids)

    def commits(self, connection: Connection) -> Iterator[bool]:
        # Behind a pooler, LISTEN would stay on a server connection that others then get.
        backend = connection.scalar(sa.select(func.pg_backend_pid()))
        is_direct = postgres_engine.greeted_by(driver(connection)) == backend
        return _listen(connection) if is_direct else _poll(connection)

    def has_written(self, connection: Connection, probe: Any) -> bool:
        return connection.scalar(sa.select(func.txid_current_if_assigned())) is not None

    def ensure_begun(self, connection: Connection) -> None:
        # The driver begins before any statement, unless the host runs in autocommit.
        raw, info = driver(connection), connection.info
        if not raw.autocommit or info.get(_BEGUN) is connection.get_transaction():
            return
        connection.exec_driver_sql("BEGIN")
        info[_BEGUN] = connection.get_transaction()
        if connection.dialect.driver == "psycopg2":
            # Its commit() and rollback() end only a transaction that it began itself.
            for ending in ("commit", "rollback"):
                sa.event.listen(connection, ending, _ender(ending), once=True)

    def guest_settings(self, own: Engine, wait: float) -> dict[str, str]:
        with own.connect() as connection:
            self.begin_read(connection)
            path = connection.exec_driver_sql("SHOW search_path").scalar_one()
        return {"search_path": path, "lock_timeout": str(_ms(wait))}

    @contextmanager
    def with_settings(self, connection: Connection, settings: dict[str, str]) -> Iterator[None]:
        path, wait = settings["search_path"], settings["lock_timeout"]
        (theirs,) = self.run(connection, _SWAP_SETTINGS, (path, wait))
        yield
        self.run(connection, f"SELECT {_SET_SETTINGS}", (theirs[0], theirs[1]))

    def set_lock_wait(self, connection: Connection, wait: float) -> None:
        self.run(connection, f"SET LOCAL lock_timeout = {_ms(wait)}")

    def engine_options(self, wait: float) -> dict[str, Any]:
        return {
            **postgres_engine.POOL,
            "connect_args": {
                "connect_timeout": math.ceil(wait),
                "client_encoding": "utf8",
                "prepare_threshold": None,
            },
            "pool_timeout": wait,
            "pool_pre_ping": True,
            "hide_parameters": True,
        }

    def after_bulk_load(self, connection: Connection, tables: Sequence[sa.Table]) -> None:
        for table in tables:
            if (column := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, column.name)
                connection.execute(sa.select(func.setval(sequence, func.max(column))))
            # The planner would otherwise take the table for empty until autovacuum comes by.
            quoted = connection.dialect.identifier_preparer.format_table(table)
            connection.exec_driver_sql(f"ANALYZE {quoted}")

    def name_at(self, url: URL) -> str:
        return url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)

    def check_server(self, connection: Connection) -> None:
        version = int((connection.dialect.server_version_info or (0,))[0])
        if version < LOWEST_VERSION:
            raise SetupError(
                f"Noticebar needs PostgreSQL {LOWEST_VERSION} or newer, and this is {version}."
            )
        if (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
            raise SetupError(
                f"Noticebar needs a database in UTF8, and this one is in {encoding}. Make one with "
                "`createdb --encoding=UTF8 --template=template0`, and move any data with pg_dump."
            )

    def check_writable(self, connection: Connection) -> None:
        if connection.exec_driver_sql("SHOW transaction_read_only").scalar() == "on":
            raise SetupError(
                f"{self.name_at(connection.engine.url)} is read-only. "
                "Point NOTICEBAR_DATABASE_URL at the primary server."
            )

    def connection_limit(self, connection: Connection) -> int | None:
        limit: int = connection.exec_driver_sql(
            "SELECT current_setting('max_connections')::int"
            " - current_setting('superuser_reserved_connections')::int"
        ).scalar_one()
        return limit


def _ms(seconds: float) -> int:
    return math.ceil(seconds * 1000)


def _ender(statement: str) -> Any:
    def end(connection: Connection) -> None:
        if not connection.invalidated and connection.info.pop(_BEGUN, None):
            connection.exec_driver_sql(statement)

    return end


def _listen(connection: Connection) -> Iterator[bool]:
    raw = driver(connection)
    connection.exec_driver_sql(f"LISTEN {_CHANNEL}")
    # Not the driver's own wait, which may stop a whole gevent worker.
    with selectors.DefaultSelector() as selector:
        selector.register(raw.fileno(), selectors.EVENT_READ)
        while True:
            yield True
            if not selector.select(_PING_SECONDS):
                # A connection that was cut without a word is silent too.
                connection.exec_driver_sql("SELECT 1")
            if connection.dialect.driver == "psycopg2":
                raw.poll()
                raw.notifies.clear()
            else:
                list(raw.notifies(timeout=0))


def _poll(connection: Connection) -> Iterator[bool]:
    known = None
    while True:
        snapshot = connection.exec_driver_sql("SELECT txid_current_snapshot()::text").scalar()
        yield snapshot != known
        known = snapshot
        time.sleep(_POLL_SECONDS)
