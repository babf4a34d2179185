"""SQLite reuses its `-wal` file, but never makes it smaller while the database is open."""

from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection

from noticebar.core import jobs
from noticebar.core.runtime import runtime

# A checkpoint follows the commit that passes SQLite's mark of 4 MB, so a little more is usual.
_USUAL_BYTES = 6_000_000


def shrink() -> None:
    """Empty a file that has outgrown its usual size. If it is in use, leave it for the next turn.

    `journal_size_limit` would not do: it acts only at a later write, on a connection that has it.
    """
    database, size = runtime().database, 0
    if database.file:
        with suppress(FileNotFoundError):
            size = Path(f"{database.file.resolve()}-wal").stat().st_size
    if size <= _USUAL_BYTES:
        return
    with database.read() as connection:
        if _is_more_than_the_host_wants(connection, size):
            # The first copies the pages while others write. The second keeps writers out for a
            # moment, and waits for nobody, since our connections have no busy handler.
            for mode in ("PASSIVE", "TRUNCATE"):
                connection.exec_driver_sql(f"PRAGMA wal_checkpoint({mode})").all()


def _is_more_than_the_host_wants(connection: Connection, size: int) -> bool:
    pages, page_size, limit = (
        int(connection.exec_driver_sql(f"PRAGMA {name}").scalar_one())
        for name in ("wal_autocheckpoint", "page_size", "journal_size_limit")
    )
    # With no automatic checkpoints, the host or its replication makes them.
    return pages > 0 and size > max(1.5 * pages * page_size, limit)


JOB = jobs.Job("wal", 2, shrink, comes_last=True)
