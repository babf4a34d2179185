"""`noticebar backup`, `restore` and `copy-to-postgres`."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from flask.cli import with_appcontext
from pydantic import SecretStr
from sqlalchemy.exc import DBAPIError

from noticebar.core.runtime import runtime
from noticebar.core.settings import SetupError
from noticebar.db import tables
from noticebar.db.failures import reason_of
from noticebar.operations import backups, copying, health
from noticebar.site import storage
from noticebar.site.database import HISTORIES, database_of
from noticebar.site.models import Attempts, Base, Link, Lock

SCHEMA = copying.Schema(
    HISTORIES,
    [tables.metadata, Base.metadata],
    expendable=[Base.metadata.tables[model.__tablename__] for model in (Lock, Link, Attempts)],
)


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@with_appcontext
def backup_command(file: Path, force: bool) -> None:
    """Write a consistent copy of the database to FILE. The server may keep running."""
    with (
        _all_or_nothing("No backup was made"),
        database_of(runtime().settings, copying.PATIENCE_SECONDS) as source,
    ):
        backups.back_up(source, SCHEMA, file.expanduser(), overwrite=force)
    size = file.expanduser().stat().st_size / 1e6
    click.echo(f"Backed up {source.name} to {file} ({size:,.1f} MB). The secret is not in it.")


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@with_appcontext
def restore_command(file: Path) -> None:
    """Fill the database, which must be empty, from the backup in FILE."""
    settings = runtime().settings
    # The usual temporary folder may be too small for a copy of the backup.
    folder = storage.data_folder(settings)
    scratch = folder if folder.is_dir() else Path(tempfile.gettempdir())
    with (
        _all_or_nothing("Nothing was restored"),
        database_of(settings, copying.PATIENCE_SECONDS) as target,
    ):
        backups.restore(file, target, SCHEMA, scratch, _show)
    click.echo(f"Restored {file} into {target.name}")


@click.command("copy-to-postgres")
@click.argument("url")
@with_appcontext
def copy_command(url: str) -> None:
    """Copy the whole installation into the empty PostgreSQL database at URL."""
    settings, url = runtime().settings, url.strip()
    if not url.lower().startswith("postgres"):
        raise click.BadParameter("it must look like postgresql://user@host/name", param_hint="URL")
    moved = settings.model_copy(update={"database_url": SecretStr(url)})
    with (
        _all_or_nothing("Nothing was copied"),
        database_of(settings, copying.PATIENCE_SECONDS) as source,
        database_of(moved, copying.PATIENCE_SECONDS) as target,
    ):
        if source.engine.url == target.engine.url:
            raise SetupError(
                "NOTICEBAR_DATABASE_URL already names this database. Set it after the copy."
            )
        with source.read() as connection:
            if health.running_processes(connection):
                raise SetupError(
                    "A server is running, and what it stored from now on would be left behind. "
                    "Stop it first. One that was killed counts as running for 45 seconds."
                )
        copying.copy(source, target, SCHEMA, _show)
    click.echo(f"Copied {source.name} into {target.name}")
    click.echo("Set NOTICEBAR_DATABASE_URL to it, and give every node this installation's secret.")


def _show(table: str, rows: int) -> None:
    if rows:
        click.echo(f"{rows:>12,}  {table}", err=True)


@contextmanager
def _all_or_nothing(outcome: str) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise SetupError(f"{outcome}: {reason_of(error)}.") from None
    except OSError as error:
        raise SetupError(f"{outcome}: {error}.") from None
