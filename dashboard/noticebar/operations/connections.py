"""Whether PostgreSQL has connections enough for every process at its busiest."""

from noticebar.db.database import Database
from noticebar.db.dialects.postgres_engine import POOL


def most_for_one_process() -> int:
    """The site's pool, the extension's pool and the listener."""
    return 2 * POOL["pool_size"] + 1


def shortage(database: Database, processes: int) -> str | None:
    with database.read() as connection:
        room = database.dialect.connection_limit(connection)
    needed = processes * most_for_one_process()
    if room is None or needed <= room:
        return None
    return (
        f"{processes} busy processes can open {needed} connections, and PostgreSQL allows {room}. "
        "Unless PgBouncer is in between, raise max_connections or run fewer workers."
    )
