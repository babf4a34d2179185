"""A backup is one SQLite file, whichever database it was made from."""

import os
import shutil
from contextlib import AbstractContextManager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import DatabaseError

from noticebar.core.settings import SetupError
from noticebar.db import migrate
from noticebar.db.database import Database, opened
from noticebar.db.failures import reason_of
from noticebar.operations.copying import PATIENCE_SECONDS, Progress, Schema, copy
from noticebar.operations.models import NODE_TABLES
from noticebar.operations.scratch import scratch_file


def back_up(source: Database, schema: Schema, file: Path, *, overwrite: bool = False) -> None:
    """`file` appears whole or not at all, and only its owner can read it."""
    _check_destination(source, file, overwrite)
    with scratch_file(file.parent) as draft:
        if source.file:
            with source.read() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))
        with _opened(draft) as backup:
            if not source.file:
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
    file: Path, target: Database, schema: Schema, scratch: Path, progress: Progress
) -> None:
    """Fill an empty database. A backup from an older release is migrated, in a copy."""
    if Path(f"{file}-wal").exists():
        raise SetupError(
            f"{file} is a database in use, not a backup: its latest changes are in {file}-wal. "
            "Make a backup of it with `noticebar backup`, and restore that."
        )
    with scratch_file(scratch) as draft:
        shutil.copyfile(file, draft)
        with _opened(draft) as backup:
            _check_backup(backup, file)
            migrate.upgrade(backup, *schema.histories)
            copy(backup, target, schema, progress)


def _check_destination(source: Database, file: Path, overwrite: bool) -> None:
    if not file.parent.is_dir():
        raise SetupError(f"There is no folder {file.parent}. Make it first.")
    if source.file:
        live = source.file.resolve()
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


def _opened(file: Path) -> AbstractContextManager[Database]:
    return opened(sa.URL.create("sqlite", database=str(file)), PATIENCE_SECONDS)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
