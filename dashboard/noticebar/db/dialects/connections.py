"""The driver's connections, beneath SQLAlchemy's."""

from typing import Any

from sqlalchemy import Connection, Engine, Pool

#: In `Connection.info`: the seconds that this use of the connection may wait for the database.
WAIT = "noticebar_wait"


def driver(connection: Connection) -> Any:
    return connection.connection.dbapi_connection


def pool_like(host: Engine) -> Pool:
    """It connects as the host does, with its arguments, creator and events, and is never full."""
    if host.dialect.server_version_info is None:
        # SQLAlchemy sets an engine up on its first connection, and only that pool has others wait.
        take_from(host.pool).close()
    return host.pool.recreate()


def take_from(pool: Pool) -> Any:
    """A driver's connection that the pool has forgotten."""
    pooled = pool.connect()
    pooled.detach()
    return pooled.dbapi_connection
