"""`make chaos`."""

import math
import multiprocessing
import secrets
import shutil
import signal
import sys
import tempfile
import traceback
from concurrent.futures import ProcessPoolExecutor, wait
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
    help="Both run at once, each with half of the events and faults.",
)
def main(seed, events, faults, database):
    """Send events through real servers while breaking them, then check that nothing was lost."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    databases = list(LAYOUTS) if database == "both" else [database]
    share = {"events": events, "faults": faults}
    share = {name: math.ceil(total / len(databases)) for name, total in share.items()}
    # Processes, since each run has an app of its own and keeps a core busy.
    forked = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(len(databases), forked, _end_with_the_parent) as pool:
        runs = [pool.submit(_run, each, seed, **share) for each in databases]
        try:
            wait(runs)
        except KeyboardInterrupt:
            for child in multiprocessing.active_children():
                child.terminate()
            raise
    results = [run.result() for run in runs]
    click.echo(figures(results, seed))
    has_failed = any(map(violations, results))
    click.echo("\nA check failed: see above." if has_failed else "\nEvery check passed.")
    sys.exit(has_failed)


def _end_with_the_parent():
    # Ctrl-C reaches them too, and a second interruption would cut their tidying short.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))


def _run(database, seed, **size):
    def on_blow(blow):
        click.echo(f"{database}: {blow_line(blow)}")

    folder = Path(tempfile.mkdtemp(prefix="noticebar-chaos-"))
    click.echo(f"Seed {seed} on {database}. If it fails, the logs stay in {folder}")
    try:
        result = run_faults(database, folder, seed=seed, **size, on_blow=on_blow)
    except Exception:
        # At once, since the other run may go on for minutes.
        traceback.print_exc()
        raise
    click.echo(f"\n{report(result)}\n")
    if not violations(result):
        shutil.rmtree(folder)
    return result


if __name__ == "__main__":
    main()
