"""notify() and notify_many() against django-notifications-hq, on the same engine and durability."""

import json
import random
import subprocess
import time
from functools import partial

from benchmarks.peer_environment import PEERS, peer_commands
from benchmarks.rounds import alternate, print_ratio
from benchmarks.store import PAYLOAD, SIGNED_IN, USERS, Store
from dashboard import notify, notify_many

_NOT_READING = sorted(set(USERS) - set(SIGNED_IN))


def against_django(store: Store, rounds: int) -> None:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(store.folder / "django.db")}
    if store.postgres:
        store.postgres.execute("CREATE DATABASE django")
        database = {"ENGINE": "django.db.backends.postgresql", "NAME": "django", "USER": "postgres"}
        database |= {"HOST": "127.0.0.1", "PORT": store.postgres.port}
    command = [peer_commands() / "python", PEERS / "django_notify.py"]
    command += [json.dumps(database), json.dumps(PAYLOAD)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as django, store.app():
        assert django.stdout.readline() == "ready\n"

        def theirs(calls: int, users: int) -> float:
            print(calls, users, file=django.stdin, flush=True)
            return float(django.stdout.readline()) / calls * 1000

        for label, calls, users, target in [
            ("notify()", 2000, 1, 1),
            ("notify_many()", 1, 10_000, 20),
        ]:
            runs = {"theirs": partial(theirs, calls, users), "ours": partial(_ours, calls, users)}
            times = alternate(rounds, runs)
            print_ratio(f"notify.send / {label}", *times.values(), "ms", at_least=target)


def _ours(calls: int, users: int) -> float:
    audiences = [random.sample(_NOT_READING, users) for _ in range(calls)]
    start = time.perf_counter()
    for audience in audiences:
        if users == 1:
            outcome = notify(audience[0], "message", PAYLOAD)
        else:
            outcome = notify_many(audience, "message", PAYLOAD)[-1]
        assert outcome.status == "created", outcome
    return (time.perf_counter() - start) / calls * 1000
