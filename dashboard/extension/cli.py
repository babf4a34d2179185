"""The commands under `flask noticebar`."""

import signal
from contextlib import suppress

import click
from flask.cli import with_appcontext

from dashboard.core import jobs, migrate
from dashboard.core.runtime import runtime
from dashboard.core.settings import SetupError
from dashboard.extension.slices import JOBS, SLICES

group = click.Group(
    "noticebar",
    commands=[command for each in SLICES for command in each.commands],
    help="Notices, broadcasts and mail.",
)


@group.command()
@with_appcontext
def upgrade() -> None:
    """Create or migrate Noticebar's tables."""
    try:
        migrate.upgrade(runtime().database, migrate.NOTICEBAR)
    except SetupError as error:
        raise click.ClickException(str(error)) from None
    click.echo("Noticebar's tables are up to date.")


@group.command()
@click.option("--once", is_flag=True, help="Run each job one time, then stop.")
@with_appcontext
def work(once: bool) -> None:
    """Run the background work alone: purge, digests and outbox."""
    current = runtime()
    if not current.settings.enabled:
        raise click.ClickException("NOTICEBAR_ENABLED is false, so there is no work to do.")
    if once:
        if failed := [job.name for job in JOBS if not jobs.run_once(current, job)]:
            raise click.ClickException(f"These jobs failed: {', '.join(failed)}")
        return
    stop = jobs.start(current, JOBS)
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    with suppress(KeyboardInterrupt):
        stop.wait()
