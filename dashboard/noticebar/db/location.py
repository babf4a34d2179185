"""A database that holds only Noticebar's tables: its URL as people type it, and its file."""

from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import URL, Engine, make_url
from sqlalchemy.exc import ArgumentError

from noticebar.core.settings import SetupError
from noticebar.db.dialects import dialect_at


def url_of(typed: str | URL, setting: str, relative_to: Path) -> URL:
    with suppress(ArgumentError, ValueError):
        url = make_url(typed)
        backend = url.get_backend_name().lower()
        if backend in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
        if backend == "sqlite" and url.database and url.database != ":memory:":
            file = relative_to / Path(url.database).expanduser()
            return url.set(drivername="sqlite", database=str(file))
    raise SetupError(
        f"{setting} must look like postgresql://user:password@host/name "
        "or sqlite:////path/to/file.db"
    )


def engine_at(url: URL, wait: float) -> Engine:
    return sa.create_engine(url, **dialect_at(url).engine_options(wait))


def create_file(url: URL) -> None:
    """SQLite would let everyone read a new file. Its -wal and -shm files copy this one's mode."""
    if file := dialect_at(url).file_at(url):
        create_folder(file.parent)
        with suppress(FileExistsError):
            file.touch(0o600, exist_ok=False)


def create_folder(folder: Path) -> None:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    # A folder that holds other things, or is somebody else's, is not ours to close.
    with suppress(PermissionError):
        if not any(folder.iterdir()):
            folder.chmod(0o700)
