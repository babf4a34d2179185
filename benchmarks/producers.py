"""notify() and notify_many() against django-notifications-hq, on the same engine and durability."""

import json
import random
import subprocess
import time
from contextlib import ExitStack, suppress
from functools import partial

from flask import Flask

from benchmarks.peer_environment import PEERS, peer_commands
from benchmarks.rounds import alternate, print_ratio
from benchmarks.store import NOT_SIGNED_IN, PAYLOAD, Store, checkpoint
from noticebar import notify, notify_many
from noticebar.core.runtime import runtime
from noticebar.db.dialects import driver
from noticebar.notices.commands import Notify
from noticebar.site.database import WAL_PAGES
from tests.support.apps import recorded_statements

_WORK = [("notify()", 2000, 1, 1), ("notify_many()", 1, 10_000, 20)]
#: Without them a user's notices have one index, as Django's have.
_FURTHER_INDEXES = [
    "noticebar_notices_by_category",
    "noticebar_notices_by_priority",
    "noticebar_history_by_user",
]


def against_django(store: Store, rounds: int) -> None:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(store.folder / "django.db")}
    if store.postgres:
        store.postgres.execute("CREATE DATABASE django")
        database = {"ENGINE": "django.db.backends.postgresql", "NAME": "django", "USER": "postgres"}
        database |= {"HOST": "127.0.0.1", "PORT": store.postgres.port}
    command = [peer_commands() / "python", PEERS / "django_notify.py"]
    command += [json.dumps(database), json.dumps(PAYLOAD), str(WAL_PAGES)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        django = stack.enter_context(subprocess.Popen(command, **pipes))
        assert django.stdout.readline() == "ready\n"

        def theirs(calls: int, users: int) -> float:
            print(calls, users, file=django.stdin, flush=True)
            return float(django.stdout.readline()) / calls * 1000

        app = stack.enter_context(store.app())
        runs = {"theirs": theirs, "ours": partial(_ours, app)}
        if not store.postgres:
            lean = stack.enter_context(store.without_indexes(_FURTHER_INDEXES))
            runs["its SQL alone"] = partial(_sql_alone, app)
            runs["that, with three indexes fewer"] = partial(
                _sql_alone, stack.enter_context(lean.app())
            )
        for label, calls, users, target in _WORK:
            store.warm()
            times = alternate(rounds, {name: partial(runs[name], calls, users) for name in runs})
            peer = times.pop("theirs")
            print_ratio(f"notify.send / {label}", peer, times.pop("ours"), "ms", at_least=target)
            for name, floor in times.items():
                print_ratio(f"notify.send / {name}", peer, floor, "ms")


def _ours(app: Flask, calls: int, users: int) -> float:
    audiences = [random.sample(NOT_SIGNED_IN, users) for _ in range(calls)]
    with app.app_context():
        start = time.perf_counter()
        for audience in audiences:
            if users == 1:
                outcome = notify(audience[0], "message", PAYLOAD)
            else:
                outcome = notify_many(audience, "message", PAYLOAD)[-1]
            assert outcome.status == "created", outcome
        checkpoint()
        return (time.perf_counter() - start) / calls * 1000


def _sql_alone(app: Flask, calls: int, users: int) -> float:
    """The most that faster Python could reach: the same statements, recorded and then replayed."""
    with app.app_context():
        transactions = [_rehearse(random.sample(NOT_SIGNED_IN, users)) for _ in range(calls)]
        start = time.perf_counter()
        with runtime().database.read() as connection:
            execute = driver(connection).execute
            for statements in transactions:
                for sql, arguments in [*statements, ("COMMIT", ())]:
                    execute(sql, arguments).fetchall()
        checkpoint()
        return (time.perf_counter() - start) / calls * 1000


def _rehearse(audience: list[str]) -> list[tuple[str, tuple[object, ...]]]:
    database = runtime().database
    with suppress(_Undo), recorded_statements() as statements, database.write() as connection:
        Notify(user_ids=audience, kind="message", data=PAYLOAD).apply(connection)
        raise _Undo
    return statements


class _Undo(Exception):
    pass
