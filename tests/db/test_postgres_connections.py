"""What our own PostgreSQL connections save: pings, round trips and planning."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest
from sqlalchemy import make_url

from noticebar import notify, notify_many
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.database import opened
from noticebar.db.dialects import driver, postgres_engine
from tests.support.apps import HELLO
from tests.support.databases import only_on


@pytest.fixture
def ping_every(monkeypatch):
    return partial(monkeypatch.setattr, postgres_engine, "_PING_SECONDS")


def prepared_on(database):
    with database.read() as connection:
        query = "SELECT statement FROM pg_prepared_statements"
        return connection.exec_driver_sql(query).scalars().all()


@only_on("postgres")
def test_a_notice_takes_seven_round_trips_and_none_is_parsed_again(app, ping_every, tmp_path):
    ping_every(3600)
    for _ in range(2):
        notify("ada", "message", HELLO)
    with runtime().database.read() as connection:
        wire = driver(connection).pgconn

    with (tmp_path / "wire").open("w") as trace:
        wire.trace(trace.fileno())
        notify("ada", "message", HELLO)
        wire.untrace()

    sent = (tmp_path / "wire").read_text()
    assert (sent.count("\tReadyForQuery"), sent.count("\tParse\t")) == (7, 0)


@only_on("postgres")
def test_a_statement_for_many_users_is_planned_for_them(app):
    notify_many([f"user-{number}" for number in range(500)], "message", HELLO)
    assert not [each for each in prepared_on(runtime().database) if "noticebar_feed" in each]

    notify("ada", "message", HELLO)
    assert [each for each in prepared_on(runtime().database) if "noticebar_feed" in each]


@only_on("postgres")
def test_a_ping_drops_the_plans_that_were_made_for_smaller_tables(app, ping_every):
    def plan():
        with runtime().database.read() as connection:
            return connection.exec_driver_sql("EXPLAIN EXECUTE one(7)").scalar()

    ping_every(3600)
    with runtime().database.read() as connection:
        for statement in (
            "CREATE TABLE growing (id int PRIMARY KEY)",
            "INSERT INTO growing VALUES (1)",
            "ANALYZE growing",
            "SET plan_cache_mode = force_generic_plan",
            "PREPARE one AS SELECT * FROM growing WHERE id = $1",
            "EXECUTE one(7)",
            "INSERT INTO growing SELECT generate_series(2, 20000)",
        ):
            connection.exec_driver_sql(statement)
    assert "Seq Scan" in plan()

    ping_every(0)
    assert "Index" in plan()


@only_on("postgres")
def test_a_connection_that_was_closed_just_after_its_ping_is_replaced(app, ping_every, postgres):
    ping_every(3600)
    with runtime().database.read() as connection:
        backend = driver(connection).info.backend_pid
    postgres.execute(f"SELECT pg_terminate_backend({backend}, 30000)")

    assert notify("ada", "message", HELLO).status == "created"


@only_on("postgres")
def test_nothing_is_prepared_behind_pgbouncer(app, database_url, through_pgbouncer):
    def lock(user_id):
        with app.app_context(), pooled.write() as connection:
            feed.lock_users(connection, [user_id])

    with opened(make_url(through_pgbouncer(database_url, pool_size=1)), 30) as pooled:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lock, map(str, range(40))))

        assert prepared_on(pooled) == []


SWAMPED_WORKER = """
from gevent import monkey; monkey.patch_all()
import gevent
from noticebar.db.dialects.postgres_watchdog import connect_within

def serve_a_crowd():
    while True:
        monkey.get_original("time", "sleep")(0.1)
        gevent.sleep(0.001)

def connect():
    for round_trip in range(12):
        gevent.sleep(0.001)
    return "connected"

gevent.spawn(serve_a_crowd)
print(connect_within(connect, 1))
"""


def test_a_worker_that_is_too_busy_to_listen_does_not_blame_the_server():
    worker = subprocess.run(
        [sys.executable, "-c", SWAMPED_WORKER], capture_output=True, text=True, check=True
    )

    assert worker.stdout == "connected\n"


@only_on("postgres")
def test_a_pool_that_was_in_full_use_keeps_all_its_connections(app):
    def backends():
        with ExitStack() as stack:
            everyone = range(
                postgres_engine.POOL["pool_size"] + postgres_engine.POOL["max_overflow"]
            )
            held = [stack.enter_context(runtime().database.read()) for _ in everyone]
            return {each.exec_driver_sql("SELECT pg_backend_pid()").scalar() for each in held}

    assert backends() == backends()
