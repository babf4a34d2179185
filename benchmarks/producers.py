"""notify() and notify_many() against django-notifications-hq, on the same engine and durability."""

import json
import random
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any
from unittest.mock import patch

import sqlalchemy as sa

from benchmarks.host import Export, db
from benchmarks.peer_environment import PEERS, peer_commands
from benchmarks.rounds import alternate, print_ratio
from benchmarks.size import scaled
from benchmarks.store import NOT_SIGNED_IN, PAYLOAD, USERS, Store, checkpoint
from noticebar import notify, notify_many
from noticebar.core.runtime import runtime
from noticebar.notices.models import notices

_CALLS, _BATCH = max(scaled(500), 50), scaled(10_000)


def single(store: Store, rounds: int) -> None:
    target = f"at least {store.either(0.8, 0.7)}"
    work = {"`notify()`": False, "`notify()`, in a transaction": True}
    _compare(store, rounds, _CALLS, 1, work, target)


def floor(store: Store, rounds: int) -> None:
    """What `single` would give if Noticebar's own Python took no time at all."""
    label = "only the statements and commits of `notify()`"
    work = {label: False, f"{label}, in a transaction": True}
    _compare(store, rounds, _CALLS, 1, work, ours=_in_the_driver)


def batch(store: Store, rounds: int) -> None:
    work = {f"`notify_many()` to {_BATCH:,}": False}
    _compare(store, rounds, 1, _BATCH, work, f"at least {store.either(6, 8)}")


def batch_in_a_transaction(store: Store, rounds: int) -> None:
    _compare(store, rounds, 1, _BATCH, {"`notify_many()`, in a transaction": True})


def start_filling_djangos(store: Store) -> subprocess.Popen[bytes]:
    store.empty_database("django")
    return subprocess.Popen(_django(store, "fill"))


def _django(store: Store, action: str) -> list[Any]:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(store.folder / "django.db")}
    if store.postgres:
        database = {"ENGINE": "django.db.backends.postgresql", "NAME": "django", "USER": "postgres"}
        database |= {"HOST": "127.0.0.1", "PORT": store.postgres.port}
    arguments = [json.dumps(database), json.dumps(PAYLOAD), str(len(USERS))]
    return [peer_commands() / "python", PEERS / "django_notify.py", action, *arguments]


def _compare(
    store: Store,
    rounds: int,
    calls: int,
    users: int,
    work: dict[str, bool],
    target: str = "",
    ours: Callable[[int, int, bool], float] | None = None,
) -> None:
    """`work` says, for each label, whether its calls are in a transaction."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(_django(store, "send"), **pipes) as django, store.host():

        def theirs(*arguments: int) -> float:
            print(*map(int, arguments), file=django.stdin, flush=True)
            return float(django.stdout.readline())

        for label, in_transaction in work.items():
            runs = {"theirs": theirs, "ours": ours or _ours}
            for run in runs.values():
                run(20, min(users, 2), in_transaction)
            runs = {name: partial(run, calls, users, in_transaction) for name, run in runs.items()}
            times = alternate(rounds, runs)
            print_ratio(f"`notify.send` / {label}", *times.values(), "ms", target)


def _in_the_driver(calls: int, users: int, in_transaction: bool) -> float:
    spent = 0.0

    def timed(step: Callable[..., Any], *arguments: Any) -> Any:
        nonlocal spent
        began = time.perf_counter()
        result = step(*arguments)
        spent += time.perf_counter() - began
        return result

    own = runtime().database
    steps = [(own.dialect, "execute_on_driver"), (db.engine.dialect, "do_execute")]
    steps += [(engine.dialect, "do_commit") for engine in (own.engine, db.engine)]
    with ExitStack() as patches:
        for owner, name in steps:
            patches.enter_context(patch.object(owner, name, partial(timed, getattr(owner, name))))
        return _ours(calls, users, in_transaction, clock=lambda: spent)


def _ours(
    calls: int, users: int, in_transaction: bool, clock: Callable[[], float] = time.perf_counter
) -> float:
    """Milliseconds for a call."""
    audiences = [random.sample(NOT_SIGNED_IN, users) for _ in range(calls)]
    with db.engine.connect() as connection:
        last = connection.scalar(sa.select(sa.func.max(notices.c.serial)))
    start = clock()
    for audience in audiences:
        if in_transaction:
            db.session.add(Export(name="Thesis draft"))
        if users == 1:
            notify(audience[0], "message", PAYLOAD)
        else:
            notify_many(audience, "message", PAYLOAD)
        if in_transaction:
            db.session.commit()
    checkpoint()
    took = clock() - start
    # Nothing has failed, or is left in the queue.
    with db.engine.connect() as connection:
        stored = connection.scalar(sa.select(sa.func.count()).where(notices.c.serial > last))
    assert stored == calls * users, stored
    return took / calls * 1000
