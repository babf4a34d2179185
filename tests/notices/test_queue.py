"""Commands that are committed, but whose caller died before it could apply them."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

from noticebar import erase_user, mark_read, notify, resolve, retract
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.notices import queue, queue_table
from noticebar.notices.models import notices
from tests.support.apps import HELLO, rows
from tests.support.databases import only_on
from tests.support.processes import wait_until


def write(app):
    app.db.session.add(app.Record(text="work"))
    app.db.session.flush()


@contextmanager
def committed_by_a_caller_that_dies(app):
    write(app)
    yield
    # Commit beneath the session, whose listeners a killed process would never run.
    app.db.session.connection().connection.dbapi_connection.commit()
    app.db.session.rollback()


def test_the_background_work_delivers_what_a_dead_caller_left(app, ada):
    with committed_by_a_caller_that_dies(app):
        notify(ada.id, "message", HELLO)
    assert ada.unread() == []

    queue.apply_leftovers()
    queue.apply_leftovers()
    assert len(ada.unread()) == 1


@pytest.mark.parametrize("in_a_transaction", [False, True])
def test_a_later_call_does_not_overtake_a_queued_notice(app, ada, in_a_transaction):
    calls = {
        "100%_é": lambda key: resolve(key, all_users=True),
        "retracted": lambda key: retract(key, user_id=ada.id),
        "read": lambda key: mark_read(ada.id, key=key),
        "erased": lambda _key: erase_user(ada.id),
    }
    for key, call in calls.items():
        with committed_by_a_caller_that_dies(app):
            notify(ada.id, "message", HELLO, key=key)
        if in_a_transaction:
            write(app)
        call(key)
        app.db.session.commit()
        queue.apply_leftovers()

        assert ada.unread() == [], key
    assert runtime().counts["outcomes", "created"] == 4


@pytest.mark.parametrize("in_a_transaction", [False, True])
def test_a_queued_call_does_not_settle_a_later_notice(app, ada, in_a_transaction):
    calls = [
        ({"key": "resolved"}, lambda: resolve("resolved", all_users=True)),
        ({"key": "retracted"}, lambda: retract("retracted", user_id=ada.id)),
        ({"group_key": "read"}, lambda: mark_read(ada.id, group_key="read")),
    ]
    for name, call in calls:
        notify(ada.id, "message", {"title": "Earlier"}, **name)
        with committed_by_a_caller_that_dies(app):
            call()
        if in_a_transaction:
            write(app)
        notify(ada.id, "message", {"title": "Later"}, **name)
        app.db.session.commit()
        queue.apply_leftovers()

    assert [(each.data["title"], each.count) for each in ada.unread()] == [("Later", 1)] * 3


def test_a_notice_does_not_take_on_queued_work_that_cannot_settle_it(app, ada, grace):
    with committed_by_a_caller_that_dies(app):
        notify(grace.id, "message", HELLO, key="other")
        resolve("welcome", user_id=ada.id)
        notify(grace.id, "message", HELLO, key="welcome")
        resolve("welcome", user_id=grace.id)

    assert notify(ada.id, "message", HELLO, key="welcome").status == "created"
    assert len(rows(queue_table.queue)) == 3


def waiting_for_locks():
    query = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
    with runtime().database.read() as connection:
        return connection.scalar(sa.text(f"{query} AND datname = current_database()"))


def in_context(app, function, *arguments, **options):
    with app.app_context():
        return function(*arguments, **options)


@only_on("postgres")
def test_a_call_that_loses_a_deadlock_while_it_catches_up_tries_again(make_app):
    app = make_app(NOTICEBAR_DATABASE_WAIT_SECONDS=60)
    database = runtime().database
    with committed_by_a_caller_that_dies(app):
        for user_id in ("ada", "gate", "grace"):
            notify(user_id, "message", HELLO, key="k")

    with ThreadPoolExecutor() as threads, database.write() as batch:
        batch.exec_driver_sql("SET LOCAL deadlock_timeout = '1h'")
        feed.mark_changed(batch, ["grace"])
        # The gate lets the call close the circle, so that it is the one to find the deadlock.
        with database.write() as gate:
            feed.mark_changed(gate, ["gate"])
            call = threads.submit(in_context, app, resolve, "k", all_users=True)
            wait_until(lambda: waiting_for_locks() == 1)
            locking = threads.submit(in_context, app, feed.mark_changed, batch, ["ada"])
            wait_until(lambda: waiting_for_locks() == 2)
        locking.result()

    assert (call.result(), call.result().status) == (3, "done")
    assert [row.state for row in rows(notices)] == ["resolved"] * 3


@only_on("postgres")
def test_two_that_catch_up_at_once_do_not_deadlock_over_the_queue(app):
    with committed_by_a_caller_that_dies(app):
        notify("ada", "message", HELLO), notify("grace", "message", HELLO)
    older, newer = sorted(row.serial for row in rows(queue_table.queue))
    serial, database = queue_table.queue.c.serial, runtime().database

    def claim_both():
        with database.write() as connection:
            return queue_table.claim(connection, serial <= newer)

    with ThreadPoolExecutor() as threads, database.write() as first:
        queue_table.claim(first, serial == newer)
        second = threads.submit(claim_both)
        wait_until(lambda: waiting_for_locks() == 1)
        assert len(queue_table.claim(first, serial == older)) == 1

    assert second.result() == []
