"""A large call is durable first and applied in slices, yet is whole, in order and answered."""

import multiprocessing
import os
import signal
import time
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count
from unittest.mock import Mock, patch

import pytest

from noticebar import Actor, erase_user, notify, notify_many, resolve, retract, update
from noticebar.api import keys
from noticebar.core import jobs
from noticebar.core.runtime import runtime
from noticebar.db import privacy
from noticebar.db.dialects import driver
from noticebar.notices import command_base, commands, pending, pending_rows, pending_work
from noticebar.notices.actors import actors
from noticebar.notices.history import history
from noticebar.notices.models import notices
from noticebar.notices.pending_tables import QueuedCommand, QueuedResult, QueuedUser
from noticebar.notices.pending_work import apply_leftovers
from noticebar.notices.scheduled import scheduled
from tests.notices.callers import committed_by_a_caller_that_dies
from tests.support.apps import HELLO, Person, rows
from tests.support.databases import only_on
from tests.support.host import create_host

# Not in the order in which they are applied.
CROWD = [f"user-{number:02}" for number in reversed(range(25))]
LAST = CROWD[0]
ADA = Actor("ada", "Ada")
LATER = datetime(2999, 1, 1, tzinfo=UTC)
CALLS = {
    "notify": lambda: notify_many(CROWD, "message", {"title": "New"}),
    "resolve": lambda: resolve("k", all_users=True),
    "retract": lambda: retract("k", all_users=True),
    "update": lambda: update("k", {"title": "New"}, all_users=True),
    "erase": lambda: erase_user("ada"),
}


def shrink(put):
    put(command_base, "USERS_PER_SLICE", 4)
    put(commands, "ERASED_PER_STEP", 8)
    put(pending_rows, "ROWS_PER_STEP", 10)
    put(pending_work, "WATCH_SECONDS", 0)


@pytest.fixture(autouse=True)
def small_slices(monkeypatch):
    shrink(monkeypatch.setattr)


@pytest.fixture
def between_slices(monkeypatch):
    """between_slices(act) has `act(number)` run in each pause, as another process might."""

    def run(act):
        numbers = count()

        def pause():
            monkeypatch.setattr(jobs, "pause_between_batches", lambda: None)
            act(next(numbers))
            monkeypatch.setattr(jobs, "pause_between_batches", pause)

        monkeypatch.setattr(jobs, "pause_between_batches", pause)

    return run


@pytest.fixture
def filled(app):
    """All hold a key that Ada sent, and she has ten notices that count, and one that does not."""
    notify_many(CROWD, "message", HELLO, key="k", actor=ADA)
    notify_many(CROWD[:10], "message", HELLO, actor=ADA, send_at=LATER)
    for _ in range(9):
        notify("ada", "message", HELLO)
    notify("ada", "message", HELLO, send_at=LATER)
    notify("ada", "message", HELLO, expires_at=datetime(2001, 1, 1, tzinfo=UTC))


def queue():
    return [*rows(QueuedCommand), *rows(QueuedUser), *rows(QueuedResult)]


def assert_whole(name):
    theirs = [row for row in rows(notices) if row.user_id != "ada"]
    found = Counter((row.state, "New" in row.data, row.actor_count) for row in theirs)
    assert (
        found
        == {
            "notify": {("unread", False, 1): 25, ("unread", True, 0): 25},
            "resolve": {("resolved", False, 1): 25},
            "retract": {},
            "update": {("unread", True, 1): 25},
            "erase": {("unread", False, 0): 25},
        }[name]
    )
    if name == "erase":
        held = [row for table in privacy.personal_tables() for row in rows(table)]
        assert [row for row in held if row.user_id == "ada"] == rows(actors) == []
        assert {row.actor_name for row in rows(scheduled)} == {None}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("helper", ["nobody", "the job", "its users"])
def test_the_caller_gets_the_whole_answer_whoever_applies_it(filled, between_slices, name, helper):
    def help_out(number):
        if helper == "the job" and number == 3:
            apply_leftovers()
        if helper == "its users" and number:
            pending.catch_up(["ada"] * (number == 2) + CROWD[number::7])

    between_slices(help_out)
    answer = CALLS[name]()

    if name == "notify":
        ids = {row.user_id: row.id for row in rows(notices) if "New" in row.data}
        assert answer == [("created", ids[each], None) for each in CROWD]
    else:
        assert (answer, answer.status) == (10 if name == "erase" else 25, "done")
    assert_whole(name)
    assert queue() == []


def test_each_user_has_their_own_outcome(app):
    held = notify(LAST, "message", HELLO, key="k")
    outcomes = notify_many([*CROWD, "ada", LAST], "message", HELLO, key="k", actor=ADA)

    assert [each.status for each in outcomes] == [
        "duplicate",
        *["created"] * 24,
        "muted",
        "duplicate",
    ]
    assert outcomes[0].id == held.id


@pytest.mark.parametrize("moment", range(5))
@pytest.mark.parametrize("user_id", [LAST, CROWD[-1], "zoe"])
def test_a_call_for_all_spares_a_later_notice(app, between_slices, moment, user_id):
    notify_many(CROWD, "message", HELLO, key="k")
    sent = []

    def send(number):
        if number == moment:
            sent.append(notify(user_id, "message", HELLO, key="k"))

    between_slices(send)

    assert retract("k", all_users=True) == 25
    assert [("created", row.id, None) for row in rows(notices)] == sent
    assert (len(sent), queue()) == (1, [])


def test_a_later_call_comes_after_a_batch_and_applies_nobody_elses_part(app, between_slices):
    seen = []

    def follow(number):
        if number == 2:
            seen.extend([resolve("k", user_id=LAST), len(rows(notices))])

    between_slices(follow)
    outcomes = notify_many(CROWD, "message", HELLO, key="k")

    assert seen == [1, 1]
    assert [(each.id, each.state) for each in Person(app, LAST).notices()] == [
        (outcomes[0].id, "resolved")
    ]


def test_nobody_waits_for_the_list_of_a_keys_holders(app):
    notify_many(CROWD, "message", HELLO, key="k")
    with committed_by_a_caller_that_dies(app):
        retract("k", all_users=True)
    later = notify(LAST, "message", HELLO, key="k")
    assert (rows(QueuedUser), len(rows(notices))) == ([], 25)

    apply_leftovers()
    assert [row.id for row in rows(notices)] == [later.id]


def test_a_batch_comes_after_what_a_dead_caller_left(app):
    with committed_by_a_caller_that_dies(app):
        notify_many(CROWD[::2], "message", HELLO, key="k")
    outcomes = notify_many(CROWD, "message", HELLO, key="k")

    assert [each.status for each in outcomes] == (["duplicate", "created"] * 13)[:25]


def test_an_actor_who_is_erased_during_a_batch_is_in_no_part_of_it(app, between_slices):
    between_slices(lambda number: number == 4 and erase_user("ada"))
    notify_many(CROWD, "message", HELLO, actor=ADA)

    assert (len(rows(notices)), rows(actors)) == (25, [])


@only_on("sqlite")
@pytest.mark.parametrize("name", CALLS)
def test_no_transaction_writes_more_for_a_call_that_is_four_times_as_large(app, name):
    def most_rows_written(users):
        notify_many(users, "message", HELLO, key="k", actor=ADA)
        for _ in users:
            notify("ada", "message", HELLO)
        written, write = [], runtime().database.write

        @contextmanager
        def counting(*arguments, **options):
            with write(*arguments, **options) as connection:
                before = driver(connection).total_changes
                yield connection
                written.append(driver(connection).total_changes - before)

        with patch.object(runtime().database, "write", counting):
            notify_many(users, "message", HELLO) if name == "notify" else CALLS[name]()
        return max(written)

    small, large = ([f"{size}-{number}" for number in range(size)] for size in (24, 96))
    assert most_rows_written(small) == most_rows_written(large) <= 32


def call_and_die(database_url, name, pauses):
    app, numbers = create_host(database_url), count()
    shrink(setattr)
    jobs.pause_between_batches = lambda: (
        next(numbers) == pauses and os.kill(os.getpid(), signal.SIGKILL)
    )
    with app.app_context():
        CALLS[name]()


def killed(database_url, name, pauses):
    spawn = multiprocessing.get_context("spawn")
    process = spawn.Process(target=call_and_die, args=[database_url, name, pauses], daemon=True)
    process.start()
    process.join(200)
    assert process.exitcode == -signal.SIGKILL


def sweep_an_hour_on(monkeypatch):
    later = time.time() + timedelta(minutes=61).total_seconds()
    monkeypatch.setattr(pending_work, "time", Mock(wraps=time, time=lambda: later))
    apply_leftovers()


@pytest.mark.parametrize(("name", "pauses"), [("notify", 4), ("resolve", 1), ("erase", 2)])
def test_a_call_that_is_killed_part_way_ends_up_whole(
    filled, database_url, monkeypatch, name, pauses
):
    killed(database_url, name, pauses)
    assert len(rows(QueuedCommand)) == 1
    apply_leftovers()

    assert_whole(name)
    sweep_an_hour_on(monkeypatch)
    assert queue() == []


def test_a_batch_that_is_killed_before_it_is_durable_reaches_nobody(app, database_url, monkeypatch):
    killed(database_url, "notify", 1)
    assert len(rows(QueuedUser)) == 20
    pending.catch_up(CROWD)
    sweep_an_hour_on(monkeypatch)

    assert (rows(notices), rows(history), queue()) == ([], [], [])


def test_the_job_leaves_a_call_alone_while_its_caller_is_at_work(app, monkeypatch):
    queued = pending_rows.add_in_steps(commands.Notify(user_ids=CROWD, kind="message"))
    with monkeypatch.context() as watching:
        # Not time.sleep itself, which the database's watchdog calls in a thread of its own.
        at_work = Mock(wraps=time, sleep=lambda _: pending.catch_up(CROWD[:4]))
        watching.setattr(pending_work, "time", at_work)
        apply_leftovers()
    assert len(rows(notices)) == 4

    apply_leftovers()
    assert len(rows(notices)) == len(queued.command.user_ids)


@pytest.fixture
def fails_part_way(between_slices):
    """The delivery log is gone from the fifth pause on. Call the result to mend it."""

    def rename(old, new):
        with runtime().database.write() as connection:
            connection.exec_driver_sql(f"ALTER TABLE {old} RENAME TO {new}")

    between_slices(lambda number: number == 4 and rename("noticebar_history", "gone"))
    return lambda: rename("gone", "noticebar_history")


@pytest.mark.parametrize("name", ["notify", "resolve", "erase"])
def test_once_it_is_durable_it_is_queued_and_never_failed(filled, fails_part_way, name):
    answer = CALLS[name]()

    if name == "notify":
        assert [each.status for each in answer] == ["queued"] * 17 + ["created"] * 8
    else:
        assert answer.status == "queued"
    fails_part_way()
    apply_leftovers()
    assert_whole(name)


@pytest.mark.parametrize("name", ["notify", "resolve", "erase"])
def test_over_http_that_is_202(app, filled, fails_part_way, name):
    bearer = {"Authorization": f"Bearer {keys.add('Tests')}"}
    method, path, body = {
        "notify": ("POST", "notices", {"user_ids": CROWD, "data": HELLO}),
        "resolve": ("POST", "notices/resolve", {"key": "k", "all_users": True}),
        "erase": ("DELETE", "users/ada", None),
    }[name]
    response = app.test_client().open(f"/api/v1/{path}", method=method, json=body, headers=bearer)

    assert response.status_code == 202
    assert name != "notify" or response.json["counts"] == {"created": 8, "queued": 17}
