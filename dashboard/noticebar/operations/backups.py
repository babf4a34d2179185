"""A backup is one SQLite file, whichever database it was made from."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import DatabaseError

from noticebar.core.settings import SetupError
from noticebar.db import migrate
from noticebar.db.database import Database
from noticebar.db.dialects import SQLITE
from noticebar.db.failures import reason_of
from noticebar.operations.copying import PATIENCE_SECONDS, Progress, Schema, copy
from noticebar.operations.models import NODE_TABLES


def back_up(source: Database, schema: Schema, file: Path, *, overwrite: bool = False) -> None:
    """`file` appears whole or not at all, and only its owner can read it."""
    _check_destination(source, file, overwrite)
    with _scratch_file(file.parent) as draft:
        if source.dialect is SQLITE:
            with source.read() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))
        with _opened(draft) as backup:
            if source.dialect is not SQLITE:
                copy(source, backup, schema, lambda _table, _rows: None)
            with backup.write() as connection:
                for table in NODE_TABLES:
                    connection.execute(table.delete())
        _flush(draft)
        # Another backup may have taken the name in the meantime.
        file.touch(0o600, exist_ok=overwrite)
        draft.replace(file)
    _flush(file.parent)


def restore(
    file: Path, target: Database, schema: Schema, scratch: Path | None, progress: Progress
) -> None:
    """Fill an empty database. A backup from an older release is migrated, in a copy."""
    if Path(f"{file}-wal").exists():
        raise SetupError(
            f"{file} is a database in use, not a backup: its latest changes are in {file}-wal. "
            "Make a backup of it with `noticebar backup`, and restore that."
        )
    with _scratch_file(scratch) as draft:
        shutil.copyfile(file, draft)
        with _opened(draft) as backup:
            _check_backup(backup, file)
            migrate.upgrade(backup, *schema.histories)
            copy(backup, target, schema, progress)


def _check_destination(source: Database, file: Path, overwrite: bool) -> None:
    if not file.parent.is_dir():
        raise SetupError(f"There is no folder {file.parent}. Make it first.")
    if source.dialect is SQLITE:
        live = Path(source.engine.url.database or "").resolve()
        if str(file.resolve()) in (f"{live}{suffix}" for suffix in ("", "-wal", "-shm")):
            raise SetupError(f"{file} is the database itself. Name another file.")
    if file.exists() and not overwrite:
        raise SetupError(f"{file} exists. Name another file, or add --force to replace it.")


def _check_backup(backup: Database, file: Path) -> None:
    try:
        with backup.read() as connection:
            verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()
            is_ours = sa.inspect(connection).has_table(migrate.NOTICEBAR.version_table)
    except DatabaseError as error:
        raise SetupError(f"{file} is damaged, or not a backup: {reason_of(error)}.") from None
    if verdict != "ok":
        raise SetupError(f"{file} is damaged. Restore another backup.")
    if not is_ours:
        raise SetupError(f"{file} is not a backup of Noticebar.")


@contextmanager
def _scratch_file(inside: Path | None) -> Iterator[Path]:
    # A folder, so that SQLite's journal is as private as the file, and goes with it.
    with tempfile.TemporaryDirectory(prefix=".noticebar-", dir=inside) as folder:
        draft = Path(folder, "unfinished")
        draft.touch(0o600)
        yield draft


@contextmanager
def _opened(file: Path) -> Iterator[Database]:
    url = sa.URL.create("sqlite", database=str(file))
    database = Database(sa.create_engine(url), {}, PATIENCE_SECONDS)
    try:
        yield database
    finally:
        database.close()


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
