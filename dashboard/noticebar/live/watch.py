"""Noticing at once that another process has committed. The hub then reads the feed."""

import selectors
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from sqlalchemy import StaticPool

from noticebar.db.database import Database
from noticebar.db.dialects import CHANNEL, POSTGRES

# Waking up to look is most of what an idle worker does, so it looks less often when all is quiet.
_SQLITE_SECONDS, _QUIET_SQLITE_SECONDS, _QUIET_AFTER_LOOKS = 0.025, 0.1, 40
_POSTGRES_SECONDS = 5


def can_be_watched(database: Database) -> bool:
    """No other process can reach a database that is in memory."""
    return not isinstance(database.engine.pool, StaticPool)


def commits(database: Database) -> Iterator[bool]:
    """Yields every so often: whether anything may have changed. Raises if the connection fails."""
    pooled = database.engine.raw_connection()
    pooled.detach()
    with closing(pooled):
        watch = _notifications if database.dialect is POSTGRES else _data_versions
        yield from watch(pooled.dbapi_connection)


def _data_versions(connection: Any) -> Iterator[bool]:
    cursor, known, in_vain = connection.cursor(), None, 0
    while True:
        version = cursor.execute("PRAGMA data_version").fetchall()
        yield version != known
        known, in_vain = version, in_vain + 1 if version == known else 0
        time.sleep(_SQLITE_SECONDS if in_vain < _QUIET_AFTER_LOOKS else _QUIET_SQLITE_SECONDS)


def _notifications(connection: Any) -> Iterator[bool]:
    connection.execute(f"LISTEN {CHANNEL}")
    # Whatever was committed while nobody listened.
    yield True
    # Not psycopg's own wait: imported before gevent's patches, it would stop the whole worker.
    with selectors.DefaultSelector() as selector:
        selector.register(connection.fileno(), selectors.EVENT_READ)
        while True:
            if not selector.select(_POSTGRES_SECONDS):
                # A connection that was cut without a word is silent too.
                connection.execute("SELECT 1")
            yield bool(list(connection.notifies(timeout=0)))
