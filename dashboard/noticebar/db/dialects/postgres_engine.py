"""PostgreSQL connections, through the host's driver."""

import sys
import time
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Engine

from noticebar.db.dialects.connections import WAIT, driver, pool_like, take_from
from noticebar.db.dialects.postgres_watchdog import connect_within, watchdog

# A busy pool would close an overflow connection and open it again, many times a second.
POOL = {"pool_size": 11, "max_overflow": 0, "pool_use_lifo": True}
#: In `Connection.info`: the schema to which the host's `schema_translate_map` moves its tables.
SCHEMA = "noticebar_schema"
_PINGED_AT, _CURSORS = "noticebar_pinged_at", "noticebar_cursors"
# A ping also drops the plans that the server has kept, since a table may have grown meanwhile.
_PING_SECONDS = 1
# A statement with a longer argument is for many rows, so it is worth a plan of its own.
_LONGEST_FOR_A_KEPT_PLAN = 1_000


def engine_like(host: Engine, wait: float) -> Engine:
    def connect() -> Any:
        if raw := connect_within(partial(_connect, host), max(wait, 2)):
            return raw
        failure = host.dialect.loaded_dbapi.OperationalError
        raise failure("the database server did not answer in time")

    engine = sa.create_engine(
        host.url, creator=connect, pool_timeout=wait, hide_parameters=True, **POOL
    )

    @sa.event.listens_for(engine, "checkout")
    def check(raw: Any, record: Any, _pooled: object) -> None:
        schemas = host.get_execution_options().get("schema_translate_map") or {}
        record.info[SCHEMA] = schemas.get(None)
        # Not pool_pre_ping, which comes before any event that could start the watchdog.
        try:
            _check(raw, record.info, wait)
        except (engine.dialect.loaded_dbapi.Error, OSError) as error:
            raise sa.exc.DisconnectionError(str(error)) from error

    def asked(connection: Connection, *_: object) -> None:
        if not connection.invalidated:
            watchdog().expect_answer(driver(connection), connection.info.get(WAIT, wait))

    def answered(connection: Connection, *_: object) -> None:
        watchdog().forget(driver(connection))

    for request in ("before_cursor_execute", "commit", "rollback"):
        sa.event.listen(engine, request, asked)
    sa.event.listen(engine, "after_cursor_execute", answered)
    # The pool ends a transaction that SQLAlchemy did not see begin.
    sa.event.listen(engine, "reset", lambda raw, *_: watchdog().expect_answer(raw, wait))
    # No event follows a commit or a rollback, but the connection then goes back to the pool.
    sa.event.listen(engine, "checkin", lambda raw, _: watchdog().forget(raw))
    return engine


def execute(raw: Any, info: dict[str, Any], sql: str, arguments: Sequence[Any]) -> Sequence[Any]:
    """Run a statement on one of our own connections, and give its rows."""
    watchdog().expect_answer(raw, info[WAIT])
    try:
        if is_psycopg(raw) and arguments and _are_short(arguments):
            cursor = _cursor_for(sql, raw, info[_CURSORS])
            # With a schema, each read ends in a rollback, at which psycopg drops what it prepared.
            cursor.execute(_numbered(sql, len(arguments)), arguments, prepare=not info[SCHEMA])
            rows: Sequence[Any] = [] if cursor.rownumber is None else cursor.fetchall()
            return rows
        with closing(raw.cursor()) as cursor:
            cursor.execute(*((sql, arguments) if arguments else (sql,)))
            return cursor.fetchall() if cursor.description else []
    finally:
        watchdog().forget(raw)


def _are_short(arguments: Sequence[Any]) -> bool:
    return all(len(each) <= _LONGEST_FOR_A_KEPT_PLAN for each in arguments if type(each) is str)


def _cursor_for(sql: str, raw: Any, cursors: dict[str, Any]) -> Any:
    """One that runs the same statement again does not look up its types again."""
    if sql not in cursors:
        from psycopg import RawCursor

        cursors[sql] = RawCursor(raw)
    return cursors[sql]


@cache
def _numbered(sql: str, count: int) -> str:
    # psycopg would do this each time, for a long statement.
    return sql % tuple(f"${number + 1}" for number in range(count))


def is_psycopg(raw: Any) -> bool:
    return hasattr(raw, "pgconn")


def greeted_by(raw: Any) -> int | None:
    """The server's process id, unless a pooler gave its own. pg8000 does not tell."""
    return getattr(getattr(raw, "info", None), "backend_pid", None)


def _check(raw: Any, info: dict[str, Any], wait: float) -> None:
    """Raise if the connection is dead. A busy one is not pinged each time."""
    now = time.monotonic()
    if is_psycopg(raw) and now < info.get(_PINGED_AT, -_PING_SECONDS) + _PING_SECONDS:
        # Neither waits. If the server has hung up, one reads its reason and the other raises.
        raw.pgconn.consume_input()
        raw.pgconn.consume_input()
        return
    watchdog().expect_answer(raw, wait)
    try:
        raw.autocommit = True
        with closing(raw.cursor()) as cursor:
            cursor.execute("DISCARD PLANS" if getattr(raw, "prepare_threshold", 0) else "SELECT 1")
    finally:
        watchdog().forget(raw)
    # Each cursor still holds its last rows.
    info[_PINGED_AT], info[_CURSORS] = now, {}


def _connect(host: Engine) -> Any:
    pool, paths = pool_like(host), []
    # What a host sets later, at each checkout, may be the schema of one request's tenant.
    sa.event.listen(pool, "connect", lambda raw, _: paths.append(_ask(raw, "SHOW search_path")))
    raw = take_from(pool)
    if paths[0] != _ask(raw, "SHOW search_path"):
        _ask(raw, "SELECT set_config('search_path', %s, false)", paths[:1])
    if is_psycopg(raw):
        # Only what `execute` asks for is prepared, and nothing behind a pooler, which may lose it.
        is_direct = greeted_by(raw) == _ask(raw, "SELECT pg_backend_pid()")
        raw.prepare_threshold = sys.maxsize if is_direct else None
    return raw


def _ask(raw: Any, *statement: Any) -> Any:
    with closing(raw.cursor()) as cursor:
        cursor.execute(*statement)
        (answer,) = cursor.fetchone()
    raw.commit()
    return answer
