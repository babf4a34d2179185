"""`make chaos`."""

import math
import secrets
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import click

from tests.chaos.checks import violations
from tests.chaos.installation import LAYOUTS
from tests.chaos.report import blow_line, report
from tests.chaos.run import run_faults


@click.command(context_settings={"show_default": True})
@click.option("--seed", type=int, help="Fixes the events and the faults. By default a new one.")
@click.option("--events", type=click.IntRange(1), default=100_000, help="At least this many.")
@click.option("--faults", type=click.IntRange(1), default=100)
@click.option(
    "--database",
    type=click.Choice([*LAYOUTS, "both"], case_sensitive=False),
    default="both",
    help="With both, each gets half of the events and faults.",
)
def main(seed, events, faults, database):
    """Send events through real servers while breaking them, then check that nothing was lost."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    databases = list(LAYOUTS) if database == "both" else [database]
    share = {"events": events, "faults": faults}
    share = {name: math.ceil(total / len(databases)) for name, total in share.items()}
    has_failed = False
    for each in databases:
        folder = Path(tempfile.mkdtemp(prefix="noticebar-chaos-"))
        click.echo(f"Seed {seed} on {each}. If it fails, the logs stay in {folder}")
        result = run_faults(
            each, folder, seed=seed, **share, on_blow=lambda blow: click.echo(blow_line(blow))
        )
        click.echo(f"\n{report(result)}\n")
        if violations(result):
            has_failed = True
        else:
            shutil.rmtree(folder)
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
