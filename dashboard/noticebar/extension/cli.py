"""The commands under `flask noticebar`."""

import signal
from contextlib import suppress
from typing import Any

import click
from flask import Flask
from flask.cli import ScriptInfo, with_appcontext
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core import jobs
from noticebar.core.runtime import EXTENSION_NAME, runtime
from noticebar.core.settings import SetupError
from noticebar.core.wiring import refuse_command_when_off
from noticebar.db import migrate
from noticebar.extension.background import jobs_of
from noticebar.extension.wirings import WIRINGS


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, SQLAlchemyError) as error:
            if ctx.invoked_subcommand == "upgrade" or isinstance(error, click.UsageError):
                raise
            if _needs_upgrade(ctx.ensure_object(ScriptInfo).load_app()):
                raise click.ClickException(
                    "Noticebar's tables are missing or out of date. Run `flask noticebar upgrade`."
                ) from None
            raise


def _needs_upgrade(app: Flask) -> bool:
    database = app.extensions[EXTENSION_NAME].database
    with suppress(SQLAlchemyError, SetupError), database.read() as connection:
        return not migrate.NOTICEBAR.is_current(connection)
    return False


group = _Commands(
    "noticebar",
    commands=[command for each in WIRINGS for command in each.commands],
    help="Notices, broadcasts and mail.",
)


@group.command()
@with_appcontext
def upgrade() -> None:
    """Create or migrate Noticebar's tables."""
    try:
        migrate.upgrade_extension(runtime())
    except SetupError as error:
        raise click.ClickException(str(error)) from None
    click.echo("Noticebar's tables are up to date.")


@group.command()
@click.option("--once", is_flag=True, help="Run each job one time, then stop.")
@with_appcontext
def work(once: bool) -> None:
    """Run the background work alone: purge, digests and outbox."""
    current = runtime()
    refuse_command_when_off("there is no work to do")
    if once:
        if failed := [job.name for job in jobs_of(current) if not jobs.run_once(current, job)]:
            raise click.ClickException(f"These jobs failed: {', '.join(failed)}")
        return
    stop = jobs.start(current, jobs_of(current))
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    with suppress(KeyboardInterrupt):
        stop.wait()
