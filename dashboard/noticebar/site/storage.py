"""Where the standalone app keeps its database and its secret."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from noticebar.core.settings import Settings, SetupError
from noticebar.db.dialects import dialect_at


def data_folder(settings: Settings) -> Path:
    return settings.data_dir.expanduser().absolute()


def database_url(settings: Settings) -> URL:
    """Which database the settings name. This creates nothing."""
    if settings.database_url is None:
        return URL.create("sqlite", database=str(data_folder(settings) / "noticebar.db"))
    with suppress(ArgumentError, ValueError):
        url = make_url(settings.database_url.get_secret_value())
        backend = url.get_backend_name().lower()
        if backend in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
        if backend == "sqlite" and url.database and url.database != ":memory:":
            file = Path(url.database).expanduser().absolute()
            return url.set(drivername="sqlite", database=str(file))
    raise SetupError(
        "NOTICEBAR_DATABASE_URL must look like postgresql://user:password@host/name "
        "or sqlite:////path/to/file.db"
    )


def create_sqlite_file(url: URL) -> None:
    """SQLite would let everyone read a new file. Its -wal and -shm files copy this one's mode."""
    if not (file := dialect_at(url).file_at(url)):
        return
    try:
        _create_folder(file.parent)
        with suppress(FileExistsError):
            file.touch(0o600, exist_ok=False)
    except OSError as error:
        raise _unusable(file, error) from None


def secret_key(settings: Settings) -> str:
    if settings.secret_key:
        return settings.secret_key.get_secret_value()
    file = data_folder(settings) / "secret"
    try:
        if not file.exists():
            _create_secret(file)
        secret = file.read_text().strip()
    except OSError as error:
        raise _unusable(file, error) from None
    if not secret:
        raise SetupError(f"{file} is empty. Delete it, and a new secret will be made.")
    return secret


def _create_secret(file: Path) -> None:
    _create_folder(file.parent)
    with tempfile.NamedTemporaryFile("w", dir=file.parent, prefix=".secret-") as draft:
        draft.write(secrets.token_urlsafe(48) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        # Of processes that start together, one makes the link, and all read a whole file.
        with suppress(FileExistsError):
            file.hardlink_to(draft.name)


def _create_folder(folder: Path) -> None:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    # A folder that holds other things, or is somebody else's, is not ours to close.
    with suppress(PermissionError):
        if not any(folder.iterdir()):
            folder.chmod(0o700)


def _unusable(file: Path, error: OSError) -> SetupError:
    return SetupError(
        f"Cannot use {file}: {error.strerror}. Set NOTICEBAR_DATA_DIR to a folder you can write to."
    )
