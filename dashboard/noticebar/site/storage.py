"""Where the standalone app keeps its database and its secret."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from sqlalchemy import URL

from noticebar.core.settings import Settings, SetupError
from noticebar.db import location


def data_folder(settings: Settings) -> Path:
    return settings.data_dir.expanduser().absolute()


def database_url(settings: Settings) -> URL:
    """Which database the settings name. This creates nothing."""
    if settings.database_url is None:
        return URL.create("sqlite", database=str(data_folder(settings) / "noticebar.db"))
    typed = settings.database_url.get_secret_value()
    return location.url_of(typed, "NOTICEBAR_DATABASE_URL", Path.cwd())


def create_sqlite_file(url: URL) -> None:
    try:
        location.create_file(url)
    except OSError as error:
        raise _unusable(Path(url.database or ""), error) from None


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
    location.create_folder(file.parent)
    with tempfile.NamedTemporaryFile("w", dir=file.parent, prefix=".secret-") as draft:
        draft.write(secrets.token_urlsafe(48) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        # Of processes that start together, one makes the link, and all read a whole file.
        with suppress(FileExistsError):
            file.hardlink_to(draft.name)


def _unusable(file: Path, error: OSError) -> SetupError:
    return SetupError(
        f"Cannot use {file}: {error.strerror}. Set NOTICEBAR_DATA_DIR to a folder you can write to."
    )
