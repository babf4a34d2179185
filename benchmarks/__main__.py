"""python -m benchmarks [--database sqlite|postgresql] [--rounds N] [NAME…]"""

import os
import platform
import resource
import tempfile
from contextlib import nullcontext
from pathlib import Path

import click

from benchmarks import fan_out, pages, producers, pushes
from benchmarks.store import Store
from tests.support.databases import running_postgres

# Reads come first, while the store still has its million rows and no more.
BENCHMARKS = {
    "growth": pages.against_more_rows,
    "requests": pages.against_an_empty_route,
    "producers": producers.against_django,
    "fan-out": fan_out.against_peers,
    "delay": pushes.delay,
    "storm": pushes.storm,
    "idle": pushes.idling,
}
DATABASES = ["sqlite", "postgresql"]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--database", "databases", multiple=True, type=click.Choice(DATABASES))
@click.option("--rounds", default=5, show_default=True)
def main(names: tuple[str, ...], databases: tuple[str, ...], rounds: int) -> None:
    """Run the named benchmarks, or all, on one database or both."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (20_000, max(hard, 20_000) if hard > 0 else hard))
    print(f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}")
    for database in databases or DATABASES:
        print(f"\n{database}", flush=True)
        with (
            tempfile.TemporaryDirectory(prefix="noticebar-bench-") as folder,
            running_postgres() if database == "postgresql" else nullcontext() as postgres,
        ):
            store = Store(Path(folder), postgres)
            store.fill()
            for name, benchmark in BENCHMARKS.items():
                if name in names or not names:
                    benchmark(store, rounds)


main()
