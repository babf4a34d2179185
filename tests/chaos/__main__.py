"""`make chaos`."""

import math
import multiprocessing
import secrets
import shutil
import signal
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click

from tests.chaos.checks import violations
from tests.chaos.figures import figures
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
    help="Both run in turn, each with half of the events and faults.",
)
def main(seed, events, faults, database):
    """Send events through real servers while breaking them, then check that nothing was lost."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    databases = list(LAYOUTS) if database == "both" else [database]
    share = {"events": events, "faults": faults}
    share = {name: math.ceil(total / len(databases)) for name, total in share.items()}
    # One after the other: side by side they starve each other, and take longer in all.
    results = [_run_apart(each, seed, **share) for each in databases]
    click.echo(figures(results, seed))
    has_failed = any(map(violations, results))
    click.echo("\nA check failed: see above." if has_failed else "\nEvery check passed.")
    sys.exit(has_failed)


def _run_apart(database, seed, **size):
    """In a process of its own, since each run has an app of its own."""
    forked = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(1, forked, _end_with_the_parent) as pool:
        try:
            return pool.submit(_run, database, seed, **size).result()
        except KeyboardInterrupt:
            for child in multiprocessing.active_children():
                child.terminate()
            raise


def _end_with_the_parent():
    # Ctrl-C reaches them too, and a second interruption would cut their tidying short.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))


def _run(database, seed, **size):
    def on_blow(blow):
        click.echo(f"{database}: {blow_line(blow)}")

    folder = Path(tempfile.mkdtemp(prefix="noticebar-chaos-"))
    click.echo(f"Seed {seed} on {database}. If it fails, the logs stay in {folder}")
    result = run_faults(database, folder, seed=seed, **size, on_blow=on_blow)
    click.echo(f"\n{report(result)}\n")
    if not violations(result):
        shutil.rmtree(folder)
    return result


if __name__ == "__main__":
    main()
