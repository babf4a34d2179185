"""Commands that are committed, but whose caller died before it could apply them."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from noticebar import disconnect, erase_user, mark_read, notify, notify_many, resolve, retract
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.notices.commands import Notify
from noticebar.notices.models import notices
from noticebar.notices.pending_tables import QueuedCommand, QueuedUser
from noticebar.notices.pending_work import apply_leftovers
from noticebar.notices.send import apply_now, update
from tests.notices.callers import (
    committed_by_a_caller_that_dies,
    in_context,
    is_disconnected,
    waiting_for_locks,
    write,
)
from tests.stored.test_stored_data import load
from tests.support.apps import HELLO, Person, rows
from tests.support.databases import only_on
from tests.support.processes import wait_until


def test_the_background_work_delivers_what_a_dead_caller_left(app, ada):
    with committed_by_a_caller_that_dies(app):
        notify(ada.id, "message", HELLO)
    assert ada.unread() == []

    apply_leftovers()
    apply_leftovers()
    assert len(ada.unread()) == 1


@pytest.mark.parametrize("with_open_work", [False, True])
def test_a_later_call_does_not_overtake_a_queued_notice(app, ada, with_open_work):
    calls = {
        "100%_é": lambda key: resolve(key, all_users=True),
        "retracted": lambda key: retract(key, user_id=ada.id),
        "read": lambda key: mark_read(ada.id, key=key),
        "erased": lambda _key: erase_user(ada.id),
    }
    for key, call in calls.items():
        with committed_by_a_caller_that_dies(app):
            notify(ada.id, "message", HELLO, key=key)
        if with_open_work:
            write(app)
        call(key)
        app.db.session.commit()
        apply_leftovers()

        assert ada.unread() == [], key
    assert runtime().counts["outcomes", "created"] == 4


@pytest.mark.parametrize("with_open_work", [False, True])
def test_a_queued_call_does_not_settle_a_later_notice(app, ada, with_open_work):
    calls = [
        ({"key": "resolved"}, lambda: resolve("resolved", all_users=True)),
        ({"key": "retracted"}, lambda: retract("retracted", user_id=ada.id)),
        ({"group_key": "read"}, lambda: mark_read(ada.id, group_key="read")),
    ]
    for name, call in calls:
        notify(ada.id, "message", {"title": "Earlier"}, **name)
        with committed_by_a_caller_that_dies(app):
            call()
        if with_open_work:
            write(app)
        notify(ada.id, "message", {"title": "Later"}, **name)
        app.db.session.commit()
        apply_leftovers()

    assert [(each.data["title"], each.count) for each in ada.unread()] == [("Later", 1)] * 3


def test_a_notice_does_not_take_on_the_queued_work_of_others(app, ada, grace):
    with committed_by_a_caller_that_dies(app):
        notify(grace.id, "message", HELLO, key="other")
        resolve("welcome", user_id=ada.id)
        notify(grace.id, "message", HELLO, key="welcome")
        resolve("welcome", user_id=grace.id)

    assert notify(ada.id, "message", HELLO, key="welcome").status == "created"
    assert len(rows(QueuedCommand)) == 3


def titles(person):
    return [notice.data["title"] for notice in person.unread()]


def directly(app, user_id, title, **options):
    notify(user_id, "message", {"title": title}, **options)


def in_a_transaction(app, user_id, title, **options):
    write(app)
    directly(app, user_id, title, **options)
    app.db.session.commit()


def over_http(app, user_id, title, **options):
    apply_now(Notify(user_ids=[user_id], kind="message", data={"title": title}, **options))


def test_a_notice_takes_effect_after_those_that_a_dead_caller_left(app):
    for send in (directly, in_a_transaction, over_http):
        user = Person(app, send.__name__)
        for options in ({"key": "k", "force": True}, {"group_key": "g"}, {}):
            with committed_by_a_caller_that_dies(app):
                directly(app, user.id, "Stale", **options)
            send(app, user.id, "Fresh", **options)
            apply_leftovers()

        assert titles(user) == ["Fresh", "Stale", "Fresh", "Fresh"], send


def test_a_notice_sent_after_a_queued_erasure_stays(app):
    for send in (directly, in_a_transaction, over_http):
        directly(app, "9", "Erased")
        with committed_by_a_caller_that_dies(app):
            erase_user(9)
        send(app, "9", "Later")
        apply_leftovers()

        assert titles(Person(app, "9")) == ["Later"], send


def test_an_erasure_spares_what_its_own_transaction_sends_next(app, ada):
    write(app)
    directly(app, ada.id, "Erased"), erase_user(ada.id), directly(app, ada.id, "Later")
    app.db.session.commit()

    assert (titles(ada), rows(QueuedCommand), rows(QueuedUser)) == (["Later"], [], [])


def test_a_call_for_all_users_keeps_its_place_for_each_of_them(app, ada, grace):
    with committed_by_a_caller_that_dies(app):
        notify_many([ada.id, grace.id], "message", HELLO, key="k")
        update("k", {"title": "Reworded"}, all_users=True)
        retract("k", all_users=True)
    directly(app, ada.id, "Later", key="k")
    apply_leftovers()

    assert (titles(ada), titles(grace), rows(QueuedCommand)) == (["Later"], [], [])


def test_a_queued_disconnect_comes_before_the_next_notice(app, ada):
    with committed_by_a_caller_that_dies(app):
        disconnect(ada.id)
    directly(app, ada.id, "Not for the old session")

    assert is_disconnected("ada")


def test_of_racing_rewrites_the_last_committed_value_stays(make_app):
    app = make_app(NOTICEBAR_DATABASE_WAIT_SECONDS=60)
    app.db.session.add(app.Record(id=0))
    app.db.session.commit()

    def increment():
        update = sa.update(app.Record).values(id=app.Record.id + 1).returning(app.Record.id)
        directly(app, "ada", app.db.session.scalar(update), key="k", force=True)
        app.db.session.commit()

    with ThreadPoolExecutor(4) as threads:
        for round_ in range(1, 26):
            list(threads.map(lambda _: in_context(app, increment), range(4)))
            assert titles(Person(app, "ada")) == [4 * round_]


@only_on("postgres")
def test_a_call_whose_transaction_commits_after_a_later_one_is_not_skipped(app, ada):
    with ThreadPoolExecutor() as threads, committed_by_a_caller_that_dies(app):
        directly(app, ada.id, "Queued first")
        threads.submit(in_context, app, in_a_transaction, app, ada.id, "Committed first").result()
        apply_leftovers()
    directly(app, ada.id, "Last")

    assert titles(ada) == ["Last", "Queued first", "Committed first"]


@only_on("postgres")
def test_two_that_catch_up_at_once_apply_each_command_once(make_app):
    app = make_app(NOTICEBAR_DATABASE_WAIT_SECONDS=60)
    with committed_by_a_caller_that_dies(app):
        notify_many(["ada", "grace"], "message", HELLO, group_key="g")
        notify_many(["grace", "ada"], "message", HELLO, group_key="g")

    with ThreadPoolExecutor() as threads, runtime().database.write() as gate:
        feed.lock_users(gate, ["ada"])
        calls = [
            threads.submit(in_context, app, apply_leftovers),
            threads.submit(in_context, app, notify, "ada", "message", HELLO, group_key="g"),
        ]
        wait_until(lambda: waiting_for_locks() == 2)

    assert [call.exception() for call in calls] == [None, None]
    assert sorted((row.user_id, row.count) for row in rows(notices)) == [("ada", 3), ("grace", 2)]


@only_on("sqlite")
@pytest.mark.parametrize("dies", [False, True])
def test_a_host_that_begins_even_to_read_keeps_the_order_of_its_calls(app, ada, dies, monkeypatch):
    sa.event.listen(app.db.engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    app.db.session.scalars(sa.select(app.Record)).all()
    directly(app, ada.id, "After a read")
    write(app)
    directly(app, ada.id, "After a write")
    if dies:
        monkeypatch.setattr("noticebar.notices.submit._Calls.ended", lambda *_: None)
    app.db.session.commit()
    apply_leftovers()

    assert titles(ada) == ["After a write", "After a read"]


def test_commands_that_the_first_release_queued_apply_in_order(database_url, make_app, clock):
    def sent(title, *user_ids, key=None):
        options = {"force": False, "dedupe_key": None, "group_key": None, "expires_at": None}
        event = {"user_ids": user_ids, "kind": "message", "data": {"title": title}, "key": key}
        return event | options | {"origin": "app", "command": "notify"}

    commands = [
        sent("Retracted", "1", "2", "2", key="k"),
        {"key": "k", "user_id": None, "all_users": True, "command": "retract"},
        sent("Read", "1", key="k"),
        {"command": "mark_read", "user_id": "1", "key": "k", "group_key": None},
        sent("Erased", "2"),
        {"command": "erase_user", "user_id": "2"},
        sent("Kept", "1", "2"),
    ]
    load(database_url, "0005-0001")
    with sa.create_engine(database_url, poolclass=sa.NullPool).begin() as connection:
        insert = sa.text("INSERT INTO noticebar_queue (id, command) VALUES (:id, :command)")
        for number, command in enumerate(commands):
            connection.execute(insert, {"id": f"{number:024}", "command": json.dumps(command)})
    app = make_app()
    directly(app, "2", "After the upgrade")
    apply_leftovers()

    assert [(each.data["title"], each.state) for each in Person(app, "1").notices()] == [
        ("Kept", "unread"),
        ("Read", "read"),
    ]
    assert (titles(Person(app, "2")), rows(QueuedCommand)) == (["After the upgrade", "Kept"], [])
