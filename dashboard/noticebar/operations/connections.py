"""Whether PostgreSQL has connections enough for every process at its busiest."""

from noticebar.db.database import Database
from noticebar.db.dialects import POSTGRES

_ROOM = (
    "SELECT current_setting('max_connections')::int"
    " - current_setting('superuser_reserved_connections')::int"
)


def most_for_one_process() -> int:
    """The site's pool, the extension's pool and the listener."""
    pool = POSTGRES.engine_options(1)
    return 2 * int(pool["pool_size"] + pool["max_overflow"]) + 1


def shortage(database: Database, processes: int) -> str | None:
    if database.dialect is not POSTGRES:
        return None
    with database.read() as connection:
        room = connection.exec_driver_sql(_ROOM).scalar_one()
    needed = processes * most_for_one_process()
    if needed <= room:
        return None
    return (
        f"{processes} busy processes can open {needed} connections, and PostgreSQL allows {room}. "
        "Unless PgBouncer is in between, raise max_connections or run fewer workers."
    )
