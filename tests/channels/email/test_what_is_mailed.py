import pytest

from noticebar import erase_user, notify, resolve, retract
from noticebar.core.runtime import runtime
from noticebar.db.privacy import personal_tables
from noticebar.deliveries import digest, upkeep
from noticebar.deliveries.models import deliveries, digests
from noticebar.deliveries.planning import queue_digests, send_now
from noticebar.notices import inbox
from noticebar.notices.event import Event
from noticebar.notices.models import notices
from noticebar.notices.purge import purge
from noticebar.notices.store import store_event
from noticebar.outbox import store as outbox
from noticebar.outbox.models import outbox as outbox_table
from tests.support.apps import rows
from tests.support.databases import only_on
from tests.support.mail import logged, prefer, save_profile, send, send_mail, work, work_after


def test_a_digest_holds_only_what_is_still_unread_and_unexpired(ada, clock, mail_server):
    sent = {title: send(title, key=title).id for title in ("read", "dismissed", "seen", "kept")}
    send("resolved", key="resolved"), send("retracted", key="retracted")
    send("expired", expires_at=clock.after(hours=20))
    work()
    clock.advance(hours=20)
    queue_digests()
    ada.read(sent["read"]), ada.dismiss(sent["dismissed"])
    ada.read(sent["seen"]), inbox.mark_unread("ada", sent["seen"])
    resolve("resolved", user_id="ada"), retract("retracted", user_id="ada")
    send_mail()

    assert mail_server.subjects() == ["kept"]
    assert set(logged("not_mailed")) == {
        f"{what} before the mail was sent"
        for what in ["it expired", "the user had seen it"]
        + [f"it was {state}" for state in ("read", "dismissed", "resolved")]
    }
    assert logged("mailed") == [f"in the daily digest {rows(outbox_table)[0].id}"]
    assert [(row.notice_id, row.state) for row in rows(deliveries)] == [(sent["kept"], "sent")]


def test_an_empty_digest_is_not_sent_and_leaves_nothing_behind(ada, clock):
    hello = send()
    work()
    ada.read(hello.id)

    assert work_after(clock, days=1) == 0
    assert rows(digests) == rows(deliveries) == rows(outbox_table) == []


@only_on("sqlite")
def test_with_in_app_off_a_notice_is_mailed_and_not_shown(ada, clock):
    prefer("ada", in_app=False)
    send()

    assert (work_after(clock, days=1), ada.notices()) == (1, [])


def test_a_mailed_notice_is_mailed_again_only_if_it_changed(app, clock, mail_server):
    notify("ada", "message", {"title": "Disk", "body": "90%"}, key="disk")
    assert [work_after(clock, days=1), work_after(clock, days=1)] == [1, 0]

    notify("ada", "message", {"body": "90%", "title": "Disk"}, key="disk", force=True)
    assert work_after(clock, days=1) == 0

    notify("ada", "message", {"title": "Disk", "body": "99%"}, key="disk", force=True)
    assert work_after(clock, days=1) == 1
    assert "99%" in mail_server.mails()[-1].text


def test_a_group_that_grows_is_mailed_again_at_most_daily(app, clock, mail_server):
    prefer("ada", email="immediate")
    for _ in range(10):
        send(group_key="thread")
        work_after(clock, hours=3)

    first, second = mail_server.mails()
    assert "times" not in first.text
    assert "(10 times)" in second.text


@only_on("sqlite")
def test_a_group_that_grows_daily_is_in_every_daily_digest(app, clock):
    clock.now = clock.now.replace(hour=20, second=5)
    for _ in range(3):
        send(group_key="thread")
        assert work_after(clock, hours=12) == 1
        clock.advance(hours=6)
        send(group_key="thread")
        assert work_after(clock, hours=6) == 0


def test_what_arrives_while_a_digest_is_being_sent_goes_in_the_next(
    app, clock, mail_server, monkeypatch
):
    fill = digest.fill

    def then_more_happens(*arguments):
        decided = fill(*arguments)
        send("Thread", group_key="thread"), send("Late")
        queue_digests()
        return decided

    send("Thread", group_key="thread")
    with monkeypatch.context() as patch:
        patch.setattr(digest, "fill", then_more_happens)
        work_after(clock, hours=20)
    work_after(clock, days=1)

    assert mail_server.subjects() == ["Thread", "Late (and 1 more)"]


def test_a_snoozed_notice_leaves_the_mail_and_comes_back(app, clock):
    hello = send()
    work()
    inbox.snooze("ada", hello.id, clock.after(days=2))

    assert [work_after(clock, days=1) for _ in range(4)] == [0, 0, 1, 0]


def test_a_snooze_that_is_shortened_brings_its_mail_forward(app, clock):
    hello = send()
    inbox.snooze("ada", hello.id, clock.after(days=7))
    work()
    inbox.snooze("ada", hello.id, clock.after(hours=1))

    assert [work_after(clock, days=1), work_after(clock, days=8)] == [1, 0]


@only_on("sqlite")
def test_a_notice_that_is_to_use_no_channel_is_never_mailed(app, clock):
    send(key="taken over")
    work()
    with runtime().database.write() as connection:
        for options in ({}, {"key": "taken over", "force": True}):
            event = Event(user_ids=["ada"], kind="message", use_channels=False, **options)
            store_event(connection, event)

    assert work_after(clock, days=8) == 0


def test_mail_starts_with_the_first_process_that_has_the_settings(make_app, mail_server, clock):
    without = make_app()
    send("Before mail was set up")
    clock.advance(minutes=1)
    with_mail = make_app(**mail_server.config())
    work()
    clock.advance(minutes=1)
    with without.app_context():
        send("From a process with no mail settings")
        work_after(clock, days=1)
    with with_mail.app_context():
        work()

    assert mail_server.subjects() == ["From a process with no mail settings"]
    assert logged("not_mailed") == ["it is from before mail was set up"]


@only_on("sqlite")
def test_a_command_that_runs_no_job_still_starts_the_mail(app, make_app, mail_server, clock):
    send()
    clock.advance(days=1)
    make_app(**mail_server.config())

    assert work() == 1


@only_on("sqlite")
def test_the_given_address_comes_before_the_hosts(app, clock, mail_server):
    save_profile("ada", email=" Ada@Bücher.example ")
    send(), send(user_id="grace")
    work_after(clock, days=1)

    assert set(mail_server.recipients) == {"Ada@xn--bcher-kva.example", "grace@example.org"}


def test_one_bad_address_template_or_lookup_holds_up_nobody_else(app, clock, mail_server):
    find = runtime().hooks.find_recipient
    runtime().hooks.find_recipient = lambda user_id: (
        1 / 0 if user_id == "broken" else None if user_id == "nobody" else find(user_id)
    )
    save_profile("typo", email="a@example.org\r\nBcc: b@example.org")
    mail_server.answers["gone@example.org"] = "550 5.1.1 No such user"
    for user_id in ("broken", "nobody", "typo", "gone"):
        send(user_id=user_id)
    app.testing = False
    notify("grace", "notification_project_invite", {})
    notify("grace", "no_such_kind", {})
    send()
    work_after(clock, days=1)

    assert {mail.to for mail in mail_server.mails()} == {"ada@example.org", "grace@example.org"}
    assert set(logged("not_mailed")) == {
        "the user has no e-mail address",
        "the user's address is not valid",
    }
    runtime().hooks.find_recipient = find
    assert work_after(clock, minutes=1) == 1


def test_a_worker_that_dies_after_sending_leaves_no_repeat(app, clock, monkeypatch):
    send()
    with monkeypatch.context() as patch:
        patch.setattr(digest, "finish", lambda *_: None)
        assert work_after(clock, days=1) == 1
    assert logged("mailed") == []

    assert work_after(clock, days=1) == 0
    assert len(logged("mailed")) == 1


@only_on("sqlite")
def test_sending_now_does_not_use_up_the_days_digest(app, clock):
    send("First")
    assert [send_now("grace"), send_now("ada"), send_now("ada")] == [0, 1, 0]
    send("Second")

    assert work_after(clock, hours=20) == 1


@pytest.mark.parametrize("how", ["erasure", "retention"])
def test_nothing_of_a_users_mail_outlives(how, app, clock, mail_server):
    mail_server.answers["ada@example.org"] = "550 No"
    send()
    work_after(clock, days=1)
    tables = [outbox_table, digests, deliveries]
    outbox.purge(), upkeep.purge()
    assert [len(rows(table)) for table in tables] == [1, 1, 1]
    assert set(tables) < set(personal_tables())

    erase_user("ada") if how == "erasure" else clock.advance(days=90)
    outbox.purge(), upkeep.purge()
    assert [rows(table) for table in tables] == [[], [], []]


def test_what_only_mail_can_show_is_not_purged_while_it_waits(make_app, clock, mail_server):
    make_app(**mail_server.config(), NOTICEBAR_RETENTION_DAYS=2)
    prefer("ada", in_app=False, email="weekly")
    send()
    work_after(clock, days=3)
    purge(), upkeep.purge()

    assert work_after(clock, days=4) == 1
    clock.advance(days=2)
    purge(), upkeep.purge()
    assert rows(notices) == []
