"""PostgreSQL connections, through the host's driver, that give up on a silent server."""

import contextvars
import logging
import os
import socket
import threading
import time
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Engine

from noticebar.db.dialects.connections import WAIT, driver, pool_like, take_from

log = logging.getLogger("noticebar")
POOL = {"pool_size": 10, "max_overflow": 1, "pool_use_lifo": True}
#: In `Connection.info`: the schema to which the host's `schema_translate_map` moves its tables.
SCHEMA = "noticebar_schema"
# Room for the server to report a lock timeout itself, and for the statement's own work.
_GRACE_SECONDS = 5
_TICK_SECONDS = 0.5


def engine_like(host: Engine, wait: float) -> Engine:
    engine = sa.create_engine(
        host.url,
        creator=lambda: _connect_within(host, max(wait, 2)),
        pool_timeout=wait,
        hide_parameters=True,
        **POOL,
    )

    @sa.event.listens_for(engine, "checkout")
    def check(raw: Any, record: Any, _pooled: object) -> None:
        schemas = host.get_execution_options().get("schema_translate_map") or {}
        record.info[SCHEMA] = schemas.get(None)
        # Not pool_pre_ping, which comes before any event that could start the watchdog.
        _watchdog().expect_answer(raw, wait)
        try:
            raw.autocommit = True
            engine.dialect.do_ping(raw)
        except (engine.dialect.loaded_dbapi.Error, OSError) as error:
            raise sa.exc.DisconnectionError(str(error)) from error
        finally:
            _watchdog().forget(raw)

    def asked(connection: Connection, *_: object) -> None:
        if not connection.invalidated:
            seconds = connection.info.get(WAIT, wait)
            _watchdog().expect_answer(driver(connection), seconds)

    def answered(connection: Connection, *_: object) -> None:
        _watchdog().forget(driver(connection))

    for request in ("before_cursor_execute", "commit", "rollback"):
        sa.event.listen(engine, request, asked)
    sa.event.listen(engine, "after_cursor_execute", answered)
    # No event follows a commit or a rollback, but the connection then goes back to the pool.
    sa.event.listen(engine, "checkin", lambda raw, _: _watchdog().forget(raw))
    return engine


def _connect_within(host: Engine, seconds: float) -> Any:
    """In a thread, since the host's way of connecting may have no timeout."""
    made: Future[Any] = Future()

    def attempt() -> None:
        try:
            made.set_result(_connect(host))
        except Exception as error:
            made.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[attempt], daemon=True).start()
    try:
        return made.result(seconds)
    except TimeoutError:
        made.add_done_callback(lambda late: late.exception() or late.result().close())
        failure = host.dialect.loaded_dbapi.OperationalError
        raise failure("the database server did not answer in time") from None


def _connect(host: Engine) -> Any:
    pool, paths = pool_like(host), []
    # What a host sets later, at each checkout, may be the schema of one request's tenant.
    sa.event.listen(pool, "connect", lambda raw, _: paths.append(_search_path(raw)))
    raw = take_from(pool)
    if paths[0] != _search_path(raw):
        with closing(raw.cursor()) as cursor:
            cursor.execute("SELECT set_config('search_path', %s, false)", paths[:1])
    raw.commit()
    if hasattr(raw, "prepare_threshold"):
        # PgBouncer's transaction mode loses psycopg's prepared statements.
        raw.prepare_threshold = None
    return raw


def _search_path(raw: Any) -> Any:
    with closing(raw.cursor()) as cursor:
        cursor.execute("SHOW search_path")
        (path,) = cursor.fetchone()
    raw.commit()
    return path


class _Watchdog:
    """Shuts the socket of a connection whose answer is overdue, which wakes whoever waits on it.

    TCP's timeouts do not do this: the kernel of a frozen server still acknowledges.
    """

    def __init__(self) -> None:
        self._deadlines: dict[Any, float] = {}
        # It counts its own ticks, so that a process that stood still does not blame the server.
        self._now = 0.0

    def expect_answer(self, raw: Any, wait: float) -> None:
        self._deadlines[raw] = self._now + wait + _GRACE_SECONDS

    def forget(self, raw: Any) -> None:
        self._deadlines.pop(raw, None)

    def run(self, pid: int) -> None:
        time.sleep(_TICK_SECONDS)
        # Under gevent a thread survives a fork, and the sockets are the parent's.
        while os.getpid() == pid:
            self._now += _TICK_SECONDS
            for raw, deadline in self._deadlines.copy().items():
                if deadline < self._now:
                    self.forget(raw)
                    _hang_up(raw)
            time.sleep(_TICK_SECONDS)


_watchdogs: dict[int, _Watchdog] = {}


def _watchdog() -> _Watchdog:
    """This process's one. It is stored before its thread starts, since starting lets others run."""
    if (pid := os.getpid()) not in _watchdogs:
        new = _Watchdog()
        if _watchdogs.setdefault(pid, new) is new:
            threading.Thread(target=new.run, args=[pid], name="noticebar-db", daemon=True).start()
    return _watchdogs[pid]


def _hang_up(raw: Any) -> None:
    # Each driver has its own error for a connection that is closed already.
    with suppress(Exception):
        # pg8000 has no public way to its socket.
        descriptor = getattr(raw, "_usock", raw).fileno()
        with socket.socket(fileno=socket.dup(descriptor)) as line:
            line.shutdown(socket.SHUT_RDWR)
        log.warning("The database server did not answer in time, so its connection was closed")
