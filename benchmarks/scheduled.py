"""What a million scheduled notices cost while they wait, and 100,000 that fall due together."""

import multiprocessing
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from multiprocessing.synchronize import Event
from statistics import median, quantiles

import sqlalchemy as sa
from flask import Flask

from benchmarks.rounds import alternate, figure, microseconds, print_ratio, print_result
from benchmarks.size import scaled
from benchmarks.store import Store
from noticebar import notify, notify_many, resolve
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.notices.models import notices
from noticebar.notices.scheduled import ScheduledRow, scheduled
from noticebar.notices.scheduled_work import send_due
from tests.support.host import close_host, create_host

USERS, COPIES = scaled(100_000), 10
DUE, NOT_DUE = datetime(2998, 1, 1, tzinfo=UTC), datetime(2999, 1, 1, tzinfo=UTC)
PAYLOAD = {"title": "Your trial ends tomorrow"}


def fill(app: Flask) -> None:
    """Each user has ten notices scheduled, and one of those is for the time DUE."""
    with app.app_context():
        notify_many(range(USERS), "message", PAYLOAD, key="trial", send_at=DUE)
        with runtime().database.write(wait=600) as connection:
            for number in range(1, COPIES):
                columns = {each.name: each for each in scheduled.c if each.name != "serial"} | {
                    "key": sa.literal(f"later-{number}"),
                    "due_at": sa.literal(NOT_DUE, ScheduledRow.due_at.type),
                }
                source = sa.select(*columns.values()).where(ScheduledRow.key == "trial")
                connection.execute(scheduled.insert().from_select(list(columns), source))
            if connection.dialect.name == "postgresql":
                connection.exec_driver_sql("ANALYZE noticebar_scheduled")


def page_of(app: Flask) -> Callable[[], None]:
    client = app.test_client()
    client.get("/as/1")

    def page() -> None:
        assert client.get("/").status_code == 200

    return page


def send_and_resolve(app: Flask) -> None:
    with app.app_context():
        assert notify(2, "message", PAYLOAD, key="now").status == "created"
        assert resolve("now", user_id=2) == 1


def idle_round(app: Flask) -> None:
    with app.app_context():
        send_due()


def work(database_url: str, ready: Event) -> None:
    with create_host(database_url).app_context(), clock.read_from(lambda: DUE):
        ready.set()
        began, cpu = time.perf_counter(), time.process_time()
        send_due()
        took = f"{time.perf_counter() - began:.1f} s, {time.process_time() - cpu:.1f} s of CPU"
        print_result(f"Sending {USERS:,} that fell due", took)


def milliseconds(action: Callable[[], object]) -> float:
    time.sleep(0.01)
    return microseconds(action, 1) / 1000


def while_they_fall_due(app: Flask, database_url: str) -> None:
    actions = {"A page": page_of(app), "`notify()` and `resolve()`": partial(send_and_resolve, app)}
    quiet = {name: [milliseconds(each) for _ in range(100)] for name, each in actions.items()}
    busy: dict[str, list[float]] = {name: [] for name in actions}
    spawn = multiprocessing.get_context("spawn")
    ready = spawn.Event()
    worker = spawn.Process(target=work, args=[database_url, ready])
    worker.start()
    assert ready.wait(120), "the worker did not start"
    while worker.is_alive():
        for name, action in actions.items():
            busy[name].append(milliseconds(action))
    for name, spans in busy.items():
        slow = quantiles(spans, n=100, method="inclusive")[-1]
        print_result(
            f"{name} meanwhile",
            f"median {figure(median(spans))}, 99% {figure(slow)}, slowest {figure(max(spans))} ms; "
            f"before, median {figure(median(quiet[name]))} ms",
        )
    with app.app_context(), runtime().database.read() as connection:
        sent = sa.select(sa.func.count()).where(notices.c.key == "trial")
        assert connection.scalar(sent) == USERS


def measure(store: Store, rounds: int) -> None:
    with ExitStack() as stack:
        urls = {name: store.empty_database(f"scheduled_{name}") for name in ("none", "many")}
        apps = {name: create_host(url) for name, url in urls.items()}
        for app in apps.values():
            stack.callback(close_host, app)
        fill(apps["many"])
        cases: dict[str, Callable[[Flask], Callable[[], None]]] = {
            "A page": page_of,
            "`notify()` and `resolve()`": lambda app: partial(send_and_resolve, app),
            "A round of the job": lambda app: partial(idle_round, app),
        }
        for label, action_in in cases.items():
            runs = {name: partial(microseconds, action_in(app), 30) for name, app in apps.items()}
            spans = alternate(rounds, runs)
            title = f"{label}: {USERS * COPIES:,} notices scheduled / none"
            print_ratio(title, spans["many"], spans["none"], "µs")
        while_they_fall_due(apps["many"], urls["many"])
