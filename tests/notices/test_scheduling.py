from datetime import timedelta

import pytest
import sqlalchemy as sa

from noticebar import Actor, erase_user, notify, notify_many, resolve, retract
from noticebar.core import jobs
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.notices import scheduled_work
from noticebar.notices.history import history
from noticebar.notices.models import notices
from noticebar.notices.purge import purge
from noticebar.notices.scheduled import scheduled
from noticebar.notices.scheduled_work import send_due
from noticebar.testing import capture_notices, run_background_work
from tests.notices.callers import committed_by_a_caller_that_dies, write
from tests.support.api import wrong_fields
from tests.support.apps import HELLO, recorded_statements, rows
from tests.support.databases import only_on
from tests.support.mail import prefer, work_after


@pytest.fixture
def later(app, clock):
    """later(title, hours=1, …) schedules a message for Ada, and gives the status."""

    def schedule(title="Hello", hours=1, user="ada", **options):
        send_at = clock.after(hours=hours)
        return notify(user, "message", {"title": title}, send_at=send_at, **options).status

    return schedule


@pytest.fixture
def wait(clock):
    def then_send(**span):
        clock.advance(**span)
        send_due()

    return then_send


def titles(person):
    return [notice.data["title"] for notice in person.notices()]


def outcomes():
    return [line.outcome for line in sorted(rows(history), key=lambda line: line.serial)]


def test_it_is_in_no_list_or_count_until_its_time_and_is_then_sent_once(ada, api, later, wait):
    assert later(key="k") == "scheduled"
    wait(minutes=59, seconds=59)
    assert (ada.notices(), ada.unread_count()) == ([], 0)
    assert api.get("/notices/count?key=k").json == {"count": 0}

    wait(seconds=1)
    wait(hours=1)

    assert (titles(ada), ada.unread_count()) == (["Hello"], 1)
    assert outcomes() == ["scheduled", "created"]


def test_scheduling_pushes_nothing(ada, later):
    notify(ada.id, "message", HELLO)
    before = rows(feed.feed)
    later()

    assert rows(feed.feed) == before


def test_no_mail_goes_before_its_time(mailing_app, clock, wait):
    notify("ada", "message", HELLO, send_at=clock.after(days=30))
    assert work_after(clock, days=29) == 0

    wait(days=1)
    assert work_after(clock, days=2) == 1


def test_keys_groups_and_preferences_apply_when_it_is_sent(ada, grace, later, wait):
    notify(ada.id, "message", HELLO, key="freed")
    assert later("Freed", key="freed", hours=-1) == "duplicate"
    later("Taken", key="taken"), later("Joins", group_key="g"), later(user="grace")
    notify(ada.id, "message", {"title": "First"}, key="taken")
    notify(ada.id, "message", {"title": "Group"}, group_key="g")
    prefer("grace", in_app=False, email="off")

    wait(hours=1)

    assert outcomes()[-3:] == ["duplicate", "collapsed", "muted"]
    assert (titles(ada), grace.notices()) == (["Joins", "First", "Hello"], [])


def test_a_key_that_is_held_now_may_be_free_by_then(ada, clock, later, wait):
    notify(ada.id, "message", HELLO, key="k", expires_at=clock.after(minutes=5))

    assert later("Next", key="k") == "scheduled"
    wait(hours=1)
    assert titles(ada) == ["Next"]


@pytest.mark.parametrize("name", ["key", "dedupe_key"])
def test_a_retry_schedules_nothing_more(ada, later, wait, name):
    assert [later(title, **{name: "k"}) for title in "AB"] == ["scheduled", "duplicate"]
    wait(hours=1)

    assert later("C", hours=0, **{name: "k"}) == "duplicate"
    assert titles(ada) == ["A"]


def test_a_dedupe_key_is_remembered_until_long_after_it_is_sent(ada, clock, later, wait):
    later(hours=365 * 24, dedupe_key="e")
    clock.advance(days=364)
    purge()
    assert later(hours=24, dedupe_key="e") == "duplicate"

    wait(days=1)
    assert notify(ada.id, "message", HELLO, dedupe_key="e").id == ada.notices()[0].id


@pytest.mark.parametrize("names", [["key"], ["dedupe_key"], ["key", "dedupe_key"]])
def test_force_moves_it(ada, later, wait, names):
    keys = dict.fromkeys(names, "k")
    later("Old", **keys)

    assert later("New", hours=3, force=True, **keys) == "scheduled"
    wait(hours=2)
    assert titles(ada) == []
    wait(hours=1)
    assert titles(ada) == ["New"]


def test_a_forced_call_that_is_repeated_is_a_duplicate(later):
    calls = [later(key="k", dedupe_key="e", force=True) for _ in range(2)]

    assert (calls, len(rows(scheduled))) == (["scheduled", "duplicate"], 1)


def test_force_moves_it_to_now_with_a_past_time(ada, later):
    later("Old", key="k")

    assert later("New", hours=-1, key="k", force=True) == "created"
    assert (titles(ada), rows(scheduled)) == (["New"], [])


@pytest.mark.parametrize("force", [False, True])
def test_its_key_with_no_time_sends_now_and_leaves_it_scheduled(ada, later, force):
    later(key="k")

    assert notify(ada.id, "message", HELLO, key="k", force=force).status == "created"
    assert len(rows(scheduled)) == 1


@pytest.mark.parametrize("whose", [{"user_id": "ada"}, {"all_users": True}])
@pytest.mark.parametrize("end", [resolve, retract])
def test_ending_its_key_cancels_it_and_its_dedupe_key_stays_used(ada, later, wait, end, whose):
    later(key="k", dedupe_key="e"), later("Other", key="other")
    notify(ada.id, "message", HELLO, key="k")

    assert end("k", **whose) == 2
    assert later(key="k", dedupe_key="e") == "duplicate"
    wait(hours=1)
    assert [notice.key for notice in ada.unread()] == ["other"]
    assert outcomes().count("cancelled") == 1


def test_cancelling_it_for_one_user_leaves_the_others(grace, later, wait):
    later(key="k"), later(key="k", user="grace")

    assert resolve("k", user_id="ada") == 1
    wait(hours=1)
    assert [row.user_id for row in rows(notices)] == [grace.id]


def test_it_is_exported_and_erased_with_its_user(api, later):
    later("Secret")
    (record,) = api.get("/users/ada").json["records"]["scheduled"]

    assert record["event"]["data"] == {"title": "Secret"}
    assert (erase_user("ada"), rows(scheduled)) == (1, [])


def test_it_is_sent_after_downtime_in_order_unless_it_has_expired(ada, clock, later, wait):
    later("Second", hours=2), later("First"), later("Gone", expires_at=clock.after(hours=5))

    wait(days=3)

    assert (titles(ada), rows(scheduled)) == (["Second", "First"], [])
    assert outcomes()[3:] == ["created", "expired", "created"]


def test_it_follows_the_callers_transaction(app, later):
    write(app)
    assert later(key="never") == "queued"
    app.db.session.rollback()
    write(app)
    later(key="k", actor=Actor(9, "Grace"))
    app.db.session.commit()

    assert [(row.key, row.actor_name) for row in rows(scheduled)] == [("k", "Grace")]


@pytest.mark.parametrize("whose", [{"user_id": "ada"}, {"all_users": True}])
def test_a_cancellation_that_waits_in_the_queue_comes_first(app, ada, later, wait, whose):
    later(key="k")
    with committed_by_a_caller_that_dies(app):
        assert resolve("k", **whose) == 1

    wait(hours=1)

    assert ada.notices() == []


def test_many_that_fall_due_together_go_in_batches_with_pauses(app, clock, later, monkeypatch):
    crowd = [f"user-{number}" for number in range(scheduled_work.ROWS_PER_BATCH + 1)]
    notify_many(crowd, "message", HELLO, send_at=clock.after(minutes=1))
    for number in range(scheduled_work.CALLS_PER_BATCH):
        later(number, user=crowd[number])
    sent = []
    monkeypatch.setattr(jobs, "pause_between_batches", lambda: sent.append(len(rows(notices))))

    clock.advance(hours=1)
    send_due()

    everything = len(crowd) + scheduled_work.CALLS_PER_BATCH
    assert sent == [scheduled_work.ROWS_PER_BATCH, everything - 1, everything]


def test_with_nothing_due_the_job_makes_one_read(later):
    later()
    with recorded_statements() as statements:
        send_due()

    assert [sql.split()[0] for sql, _ in statements] == ["SELECT"]


@only_on("postgres")
def test_a_locked_user_holds_up_nobody_elses(make_app, clock, wait):
    make_app(NOTICEBAR_DATABASE_WAIT_SECONDS=0.2)
    notify_many(["ada", "grace", "alan"], "message", HELLO, send_at=clock.after(hours=1))
    with runtime().database.engine.connect() as holder:
        holder.execute(sa.text("BEGIN"))
        feed.lock_users(holder, ["ada"])
        wait(hours=1)
        holder.execute(sa.text("ROLLBACK"))
    assert sorted(row.user_id for row in rows(notices)) == ["alan", "grace"]

    wait(minutes=2)
    assert len(rows(notices)) == 3


def test_a_hosts_tests_see_it_scheduled_and_then_sent(app, clock):
    when = clock.after(hours=1)
    with capture_notices(app) as sent:
        notify("ada", "message", HELLO, send_at=when, actor=Actor(9, "Grace"))
        sent.assert_nothing_sent()
        clock.now = when
        run_background_work(app)

    assert [each.status for each in sent] == ["scheduled", "created"]
    delivered = sent.assert_sent("ada", "message")
    assert (delivered.send_at, delivered.actor) == (when, Actor("9", "Grace"))


@only_on("sqlite")
def test_a_bad_time_is_invalid_and_is_named(make_app, clock):
    make_app(TESTING=False)
    for field, options in [
        ("send_at", {"send_at": clock.after(days=1).replace(tzinfo=None)}),
        ("send_at", {"send_at": timedelta(hours=1)}),
        ("send_at", {"send_at": "tomorrow"}),
        ("expires_at", {"send_at": clock.after(hours=2), "expires_at": clock.after(hours=1)}),
    ]:
        outcome = notify("ada", "message", HELLO, **options)
        assert (outcome.status, outcome.reason[: len(field)]) == ("invalid", field)


def test_the_api_answers_202(api, clock):
    answer = api.send(send_at="2031-03-04T14:00:00+01:00", key="k")

    assert (answer.status_code, answer.json) == (202, {"status": "scheduled", "id": None})
    assert api.send(send_at="2031-03-04T14:00:00+01:00", key="k").status_code == 200
    assert api.send(send_at="2031-03-04T13:00:00+01:00").status_code == 201
    assert wrong_fields(api.send(send_at="2031-03-05T12:00:00")) == ["send_at"]
    assert api.post("/notices/retract", {"key": "k", "user_id": "ada"}).json == {"count": 1}


def test_the_command_schedules(app, clock):
    def run(time):
        arguments = ["noticebar", "notify", "ada", "Hi", "--send-at", time]
        return app.test_cli_runner().invoke(args=arguments)

    assert run(" 2031-03-04 14:00+01:00 ").output == "scheduled\n"
    assert rows(scheduled)[0].due_at == clock.after(hours=1)
    for wrong in ("2031-03-05T09:00", "2031", "tomorrow"):
        assert "--send-at" in run(wrong).output
    assert len(rows(scheduled) + rows(notices)) == 1
