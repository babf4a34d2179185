"""python -m benchmarks [--database sqlite|postgresql] [--rounds N] [NAME…]"""

import json
import multiprocessing
import os
import platform
import resource
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from pkgutil import resolve_name

import click

from benchmarks import producers
from benchmarks.fill import fill
from benchmarks.rounds import ROWS_VARIABLE, print_result
from benchmarks.store import Store
from tests.support.databases import running_postgres
from tests.support.mail import MailServer

# In the order in which they run. Reads come first, while the store has its million rows and no
# more, and `waits` comes last, since it changes most of them.
ON_THE_STORE = {
    "pages": "pages:in_a_host",
    "overleaf": "pages:overleafs_list",
    "standalone": "pages:standalone",
    "busy-user": "pages:busy_user",
    "growth": "pages:tenfold",
    "notify": "producers:single",
    "notify-floor": "producers:floor",
    "notify-many": "producers:batch",
    "notify-many-queued": "producers:batch_in_a_transaction",
    "posts": "posts:against_an_empty_route",
    "fan-out": "fan_out:against_peers",
    "delay": "pushes:delay",
    "idle": "pushes:idling",
    "group": "posts:into_one_group",
    "waits": "waits:measure",
}
#: The others make databases of their own.
BENCHMARKS = ON_THE_STORE | {
    "organisations": "organisations:measure",
    "scheduled": "scheduled:measure",
    "digests": "digests_due:measure",
    "web-push": "web_push:measure",
    "import": "import_memory:measure",
}
FORMS = {
    "short": ["pages", "notify", "notify-many", "posts", "group", "waits"],
    "all": list(BENCHMARKS),
}
DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}


@click.command(epilog=f"`short`, the default, is {', '.join(FORMS['short'])}.")
@click.argument("names", nargs=-1, type=click.Choice([*FORMS, *BENCHMARKS]))
@click.option("--database", "databases", multiple=True, type=click.Choice(list(DATABASES)))
@click.option("--rounds", default=3, type=click.IntRange(1), show_default=True)
def main(names: tuple[str, ...], databases: tuple[str, ...], rounds: int) -> None:
    """Run the named benchmarks, on one database or both, and print tables in Markdown."""
    wanted = {each for name in names or ["short"] for each in FORMS.get(name, [name])}
    chosen, databases = [name for name in BENCHMARKS if name in wanted], databases or (*DATABASES,)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = 20_000 if hard == resource.RLIM_INFINITY else min(20_000, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    print(f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}")
    went_well = []
    with tempfile.TemporaryDirectory(prefix="noticebar-rows-") as rows:
        try:
            for database in databases:
                print(f"\n{DATABASES[database]}", flush=True)
                os.environ[ROWS_VARIABLE] = str(Path(rows, database))
                with empty_store(database) as store:
                    went_well += _run_on(store, chosen, rounds)
        finally:
            _print_table({DATABASES[name]: Path(rows, name) for name in databases})
    sys.exit(not all(went_well))


@contextmanager
def empty_store(database: str) -> Iterator[Store]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="noticebar-bench-")))
        postgres = stack.enter_context(running_postgres()) if database == "postgresql" else None
        mail = MailServer(folder / "mail")
        mail.start()
        stack.callback(mail.stop)
        yield Store(folder, postgres, mail.url())


def _run_on(store: Store, names: list[str], rounds: int) -> Iterator[bool]:
    def fill_both() -> None:
        with ExitStack() as stack:
            if any(BENCHMARKS[name].startswith("producers:") for name in names):
                # On the other core.
                stack.enter_context(producers.start_filling_djangos(store))
            fill(store)

    def run(name: str) -> None:
        benchmark = resolve_name(f"benchmarks.{BENCHMARKS[name]}")
        if name in ON_THE_STORE:
            store.settle()
            store.warm()
        benchmark(store, rounds)

    if ON_THE_STORE.keys() & names and not _apart("fill", fill_both):
        yield False
        names = [name for name in names if name not in ON_THE_STORE]
    for name in names:
        yield _apart(name, run, name)


def _apart(name: str, work: Callable[..., None], *arguments: str) -> bool:
    """In a process of its own, so that neither its failure nor its leftovers reach the next."""
    began = time.monotonic()
    process = multiprocessing.get_context("fork").Process(target=work, args=arguments, name=name)
    process.start()
    try:
        process.join()
    finally:
        # After Ctrl-C, it still has its servers to stop.
        process.join()
    if process.exitcode:
        print_result(f"`{name}`", "**failed**")
    print(f"{name} took {time.monotonic() - began:.0f} s", flush=True)
    return not process.exitcode


def _print_table(files: dict[str, Path]) -> None:
    targets, results = defaultdict(list), defaultdict(dict)
    for database, file in files.items():
        for line in file.read_text().splitlines() if file.exists() else []:
            label, target, results[label][database] = json.loads(line)
            if target not in targets[label]:
                targets[label].append(target)
    print(f"\n| Work | Target | {' | '.join(files)} |\n|{' --- |' * (2 + len(files))}")
    for label, found in results.items():
        first, *others = targets[label]
        target = ", ".join([first, *(other.rpartition(" ")[2] for other in others)])
        print(f"| {label} | {target} | {' | '.join(found.get(name, '') for name in files)} |")


if __name__ == "__main__":
    main()
