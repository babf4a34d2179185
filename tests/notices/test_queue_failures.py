"""A command that is very large, keeps failing or waits for a lock holds up no other user."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

from noticebar import disconnect, erase_user, notify, notify_many
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.notices import follows, inbox, pending
from noticebar.notices.commands import Notify
from noticebar.notices.history import history
from noticebar.notices.models import notices
from noticebar.notices.pending_tables import QueuedCommand, QueuedUser
from noticebar.notices.pending_work import apply_leftovers
from noticebar.notices.send import apply_now
from noticebar.preferences import muting
from tests.notices.callers import (
    committed_by_a_caller_that_dies,
    in_context,
    is_disconnected,
    waiting_for_locks,
    write,
)
from tests.support.apps import HELLO, Person, recorded_statements, rows
from tests.support.databases import only_on
from tests.support.processes import wait_until

POISON = {"title": "Poison"}
TEAM = ["ada", *(f"user-{number}" for number in range(7))]
WHEN = "WHEN (NEW.user_id = 'ada' AND NEW.data LIKE '%Poison%')"
BEFORE = "CREATE TRIGGER refuse BEFORE INSERT ON noticebar_notices FOR EACH ROW"
REFUSE = {
    "sqlite": [f"{BEFORE} {WHEN} BEGIN SELECT RAISE(ABORT, 'not for Ada'); END"],
    "postgresql": [
        "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql"
        " AS $$ BEGIN RAISE 'not for Ada'; END $$",
        f"{BEFORE} {WHEN} EXECUTE FUNCTION refuse()",
    ],
}
MEND = {"sqlite": ["DROP TRIGGER refuse"], "postgresql": ["DROP FUNCTION refuse CASCADE"]}


def run(statements):
    with runtime().database.write() as connection:
        for statement in statements[connection.dialect.name]:
            connection.execute(sa.text(statement))


def status():
    with runtime().database.read() as connection:
        return pending.status(connection)


def titles(person):
    return [notice.data["title"] for notice in person.unread()]


@pytest.fixture
def failing(app, clock):
    """A batch is queued, and the database refuses Ada's copy of it."""
    run(REFUSE)
    write(app)
    notify_many(TEAM, "message", POISON)
    app.db.session.commit()
    apply_leftovers()


@pytest.fixture
def set_aside(failing, clock):
    for _ in range(2):
        clock.advance(minutes=30)
        apply_leftovers()


def test_a_failing_command_reaches_its_other_users_and_holds_up_none_of_them(failing):
    assert sorted(row.user_id for row in rows(notices)) == TEAM[1:]
    assert notify(TEAM[1], "message", HELLO).status == "created"
    assert status()[:3] == (1, 1, 0)
    assert "not for Ada" in status().last_error


def test_it_is_tried_less_and_less_often(failing, clock):
    tried_at = []
    for second in range(1, 16):
        clock.advance(seconds=1)
        before = rows(QueuedCommand)[0].failures
        apply_leftovers()
        tried_at += [second] * (rows(QueuedCommand)[0].failures - before)

    assert tried_at == [2, 6, 14]


def test_its_users_later_calls_wait_behind_it_and_none_is_lost(failing, ada, clock):
    assert notify(ada.id, "message", HELLO).status == "queued"
    with pytest.raises(sa.exc.SQLAlchemyError, match="not for Ada"):
        apply_now(Notify(user_ids=[ada.id], kind="message", data=HELLO))
    apply_leftovers()
    assert (titles(ada), status()[:3]) == ([], (2, 1, 0))

    run(MEND)
    clock.advance(seconds=2)
    apply_leftovers()
    assert (titles(ada), status()) == (["Hello", "Poison"], (0, 0, 0, None))


@pytest.mark.parametrize("with_open_work", [False, True])
def test_a_sign_out_and_an_erasure_do_not_wait_for_it(app, failing, with_open_work):
    for call in (disconnect, erase_user):
        if with_open_work:
            write(app)
        call("ada")
        app.db.session.commit()
        assert is_disconnected("ada")

    assert (rows(QueuedCommand), rows(QueuedUser)) == ([], [])


def test_after_an_hour_it_is_set_aside_and_reported(set_aside, ada, caplog):
    (line,) = [line for line in rows(history) if line.user_id == ada.id]
    assert (line.outcome, "not for Ada" in line.reason) == ("set_aside", True)
    assert "set aside" in caplog.get_records("setup")[-1].message
    assert status()[:3] == (0, 0, 1)
    assert notify(ada.id, "message", HELLO).status == "created"


@pytest.mark.parametrize(("option", "delivered"), [("--retry", ["Poison"]), ("--discard", [])])
def test_an_operator_retries_or_discards_what_was_set_aside(app, set_aside, ada, option, delivered):
    def queue(*options):
        return app.test_cli_runner().invoke(args=["noticebar", "queue", *options]).output

    assert "Set aside: 1\nLast error:" in queue()
    run(MEND)

    assert "Set aside: 0" in queue(option)
    assert (titles(ada), rows(QueuedUser)) == (delivered, [])


def test_what_was_set_aside_goes_after_the_retention_time(set_aside, clock):
    clock.advance(days=90)
    apply_leftovers()

    assert (rows(QueuedCommand), rows(QueuedUser)) == ([], [])


def test_a_failure_under_a_wrong_clock_is_tried_again_once_that_is_corrected(failing, ada, clock):
    clock.advance(days=365)
    apply_leftovers()
    clock.advance(days=-365)
    run(MEND)
    apply_leftovers()

    assert titles(ada) == ["Poison"]


@pytest.mark.parametrize("with_open_work", [False, True])
def test_a_large_batch_is_stored_in_short_statements(app, with_open_work):
    crowd = [f"user-{number}" for number in range(300)]
    if with_open_work:
        write(app)
    with recorded_statements() as statements:
        notify_many(crowd, "message", {"title": "x" * 65_000})
        app.db.session.commit()

    assert sum(sql.startswith("INSERT INTO noticebar_notices") for sql, _ in statements) == 10
    assert sorted(rows(notices.c.user_id)) == sorted(zip(crowd))


def test_a_queued_batch_keeps_its_progress_when_it_fails(app, monkeypatch):
    monkeypatch.setattr("noticebar.notices.command_base.USERS_PER_SLICE", 2)
    run(REFUSE)
    write(app)
    notify_many([*(f"a-{number}" for number in range(4)), "ada"], "message", POISON)
    app.db.session.commit()

    assert len(rows(notices)) == 4


@contextmanager
def locked(*user_ids):
    with runtime().database.write() as holder:
        feed.lock_users(holder, user_ids)
        yield


@only_on("postgres")
@pytest.mark.parametrize(
    "audience",
    [lambda _: ["stuck-0"], lambda n: ["stuck-0", f"other-{n}"], lambda n: [f"stuck-{n}"]],
    ids=["one user", "in batches", "many users"],
)
def test_sends_to_a_locked_user_leave_the_connections_to_the_others(make_app, audience):
    app = make_app(NOTICEBAR_DATABASE_WAIT_SECONDS=60)
    with ThreadPoolExecutor(30) as threads, locked(*(f"stuck-{n}" for n in range(30))):
        sends = [
            threads.submit(in_context, app, notify_many, audience(n), "message", HELLO)
            for n in range(30)
        ]
        wait_until(waiting_for_locks)

        assert [notify("ada", "message", HELLO).status for _ in range(10)] == ["created"] * 10
        assert not any(send.done() for send in sends)
    assert {send.result()[0].status for send in sends} == {"created"}


@only_on("postgres")
@pytest.mark.parametrize("click", [inbox.read, follows.follow, muting.unmute])
def test_a_locked_users_clicks_leave_the_connections_to_the_others(make_app, click):
    app = make_app(NOTICEBAR_DATABASE_WAIT_SECONDS=60)
    notice_id = notify("stuck", "message", HELLO).id
    with ThreadPoolExecutor(30) as threads, locked("stuck"):
        clicks = [threads.submit(in_context, app, click, "stuck", notice_id) for _ in range(30)]
        wait_until(waiting_for_locks)

        assert all(inbox.read("ada", notify("ada", "message", HELLO).id) for _ in range(10))
        assert waiting_for_locks() <= 1
        assert not any(each.done() for each in clicks)
    assert not any(each.exception() for each in clicks)


def test_a_click_comes_after_the_users_queued_calls(app, ada):
    notice_id = notify("ada", "message", HELLO, key="export").id
    (seen,) = ada.unread()
    with committed_by_a_caller_that_dies(app):
        notify("ada", "message", {"title": "News"}, key="export", force=True)

    assert not inbox.read("ada", notice_id, seen.version)
    assert titles(ada) == ["News"]


def test_a_failing_command_does_not_stop_its_users_clicks(ada, request):
    notice_id = notify("ada", "message", HELLO).id
    request.getfixturevalue("failing")

    assert ada.read(notice_id)
    assert status().failing == 1


@only_on("postgres")
def test_a_locked_user_holds_up_nobody_else_in_the_queue(make_app, clock):
    app = make_app(NOTICEBAR_DATABASE_WAIT_SECONDS=0.2)
    with committed_by_a_caller_that_dies(app):
        notify_many(["ada", "grace"], "message", HELLO)
        notify("ada", "message", HELLO), notify("grace", "message", HELLO)

    with locked("ada"):
        apply_leftovers()
        assert [row.user_id for row in rows(notices)] == ["grace", "grace"]
    clock.advance(seconds=2)
    apply_leftovers()
    assert len(Person(app, "ada").unread()) == 2


@only_on("postgres")
def test_a_locked_user_does_not_delay_the_next_user_of_the_same_transaction(make_app):
    app = make_app(NOTICEBAR_DATABASE_WAIT_SECONDS=0.2)
    with locked("ada"):
        write(app)
        notify("ada", "message", HELLO), notify("grace", "message", HELLO)
        app.db.session.commit()

    assert [row.user_id for row in rows(notices)] == ["grace"]
