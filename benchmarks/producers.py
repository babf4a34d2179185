"""notify() and notify_many() against django-notifications-hq, on the same engine and durability."""

import json
import random
import subprocess
import time
from contextlib import ExitStack
from functools import partial

from flask import Flask

from benchmarks.peer_environment import PEERS, peer_commands
from benchmarks.rounds import alternate, print_ratio
from benchmarks.size import scaled
from benchmarks.store import NOT_SIGNED_IN, PAYLOAD, USERS, Store, checkpoint
from noticebar import notify, notify_many

_WORK = [("notify()", scaled(2000), 1), ("notify_many()", 1, scaled(10_000))]


def against_django(store: Store, rounds: int) -> None:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(store.folder / "django.db")}
    if store.postgres:
        store.postgres.execute("CREATE DATABASE django")
        database = {"ENGINE": "django.db.backends.postgresql", "NAME": "django", "USER": "postgres"}
        database |= {"HOST": "127.0.0.1", "PORT": store.postgres.port}
    command = [peer_commands() / "python", PEERS / "django_notify.py"]
    command += [json.dumps(database), json.dumps(PAYLOAD), str(len(USERS))]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        django = stack.enter_context(subprocess.Popen(command, **pipes))
        assert django.stdout.readline() == "ready\n"

        def theirs(calls: int, users: int) -> float:
            print(calls, users, file=django.stdin, flush=True)
            return float(django.stdout.readline()) / calls * 1000

        app = stack.enter_context(store.app())
        runs = {"theirs": theirs, "ours": partial(_ours, app)}
        for label, calls, users in _WORK:
            store.warm()
            times = alternate(rounds, {name: partial(runs[name], calls, users) for name in runs})
            print_ratio(f"notify.send / {label}", times["theirs"], times["ours"], "ms")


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
