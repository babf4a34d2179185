"""Eight real processes, released together."""

import multiprocessing
from collections import Counter
from datetime import UTC, datetime

from noticebar import Actor, notify, notify_many, resolve
from noticebar.notices.models import notices
from tests.support.apps import HELLO, rows
from tests.support.host import create_host

PROCESSES, ROUNDS = 8, 10
FAR_OFF = datetime(2999, 1, 1, tzinfo=UTC)
TEAM = [f"user-{number}" for number in range(20)]


def racer(database_url, number, start, results):
    # The database is empty, so they race to migrate it too.
    start.wait()
    # A call in the host's transaction waits for SQLite only as long as the host's connection does.
    patient = {"connect_args": {"timeout": 120}} if database_url.startswith("sqlite") else {}
    app = create_host(
        database_url, NOTICEBAR_DATABASE_WAIT_SECONDS=120, SQLALCHEMY_ENGINE_OPTIONS=patient
    )
    seen = Counter()
    with app.app_context():
        start.wait()
        for round_ in range(ROUNDS):
            for name in ("key", "dedupe_key", "group_key"):
                seen[name, notify(name, "message", HELLO, **{name: "one"}).status.value] += 1
            notify("retried", "message", HELLO, group_key="one", dedupe_key=str(round_))
            # Each of these people acts in two processes.
            actor = Actor(f"{number // 2}-{round_}", "Al")
            notify("followed", "message", HELLO, group_key="one", actor=actor)
            later = notify("later", "message", HELLO, key="one", send_at=FAR_OFF)
            seen["send_at", later.status.value] += 1

            # Opposite orders would deadlock if rows were locked in the order given.
            team = TEAM if number % 2 else TEAM[::-1]
            app.db.session.begin()
            for user_id in team[:: len(team) - 1]:
                notify(user_id, "message", HELLO, group_key="queued")
            app.db.session.commit()
            outcomes = [*notify_many(team, "message", HELLO, key="k"), resolve("k", all_users=True)]
            seen["failed"] += sum(outcome.status == "failed" for outcome in outcomes)
    results.put(seen)


def test_racing_processes_make_one_row_for_each_key_and_an_exact_count(database_url, make_app):
    spawn = multiprocessing.get_context("spawn")
    start, results = spawn.Barrier(PROCESSES), spawn.Queue()
    racers = [
        spawn.Process(target=racer, args=[database_url, number, start, results], daemon=True)
        for number in range(PROCESSES)
    ]
    for process in racers:
        process.start()
    seen = sum((results.get(timeout=200) for _ in racers), Counter())
    for process in racers:
        process.join()

    make_app()
    calls = PROCESSES * ROUNDS
    assert seen == {
        ("key", "created"): 1,
        ("key", "duplicate"): calls - 1,
        ("dedupe_key", "created"): 1,
        ("dedupe_key", "duplicate"): calls - 1,
        ("group_key", "created"): 1,
        ("group_key", "collapsed"): calls - 1,
        ("send_at", "scheduled"): 1,
        ("send_at", "duplicate"): calls - 1,
    }
    assert [row.actor_count for row in rows(notices) if row.user_id == "followed"] == [calls // 2]
    assert sorted((row.user_id, row.count) for row in rows(notices) if row.key != "k") == [
        ("dedupe_key", 1),
        ("followed", calls),
        ("group_key", calls),
        ("key", 1),
        ("retried", ROUNDS),
        (TEAM[0], calls),
        (TEAM[-1], calls),
    ]
