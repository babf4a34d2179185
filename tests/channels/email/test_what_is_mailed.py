import re

import pytest

from noticebar import erase_user, notify, resolve, retract
from noticebar.channels.email import channel
from noticebar.core.runtime import runtime
from noticebar.db.privacy import personal_tables
from noticebar.deliveries import candidates, digest, planning, upkeep
from noticebar.deliveries.models import deliveries, digests
from noticebar.deliveries.planning import queue_digests, send_now
from noticebar.notices import inbox
from noticebar.notices.event import Event
from noticebar.notices.history import history
from noticebar.notices.models import notices
from noticebar.notices.purge import purge
from noticebar.notices.store import store_event
from noticebar.outbox import store as outbox
from noticebar.outbox.models import outbox as outbox_table
from noticebar.preferences import store
from tests.support.apps import rows
from tests.support.databases import only_on
from tests.support.mail import prefer, send_mail, work, work_after


def send(title="Hello", user_id="ada", **options):
    return notify(user_id, "message", {"title": title}, **options)


def logged(outcome):
    return [row.reason for row in rows(history) if row.outcome == outcome]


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


def test_a_queued_digest_is_not_sent_once_its_category_is_turned_off(app, clock):
    send()
    clock.advance(days=1)
    queue_digests()
    assert len(rows(outbox_table)) == 1
    prefer("ada", email="off")

    assert work() == 0
    assert logged("not_mailed") == ["e-mail is off for the category general"]


@only_on("sqlite")
def test_a_queued_digest_gives_its_notices_to_the_cadence_now_chosen(app, clock, mail_server):
    send()
    clock.advance(days=1)
    queue_digests()
    prefer("ada", email="weekly")

    assert [work_after(clock, days=4), work_after(clock, days=1)] == [0, 1]
    assert "weekly digest" in mail_server.mails()[0].text


@only_on("sqlite")
def test_a_group_muted_meanwhile_is_left_out(app, clock):
    send(group_key="thread")
    work()
    prefer("ada", muted_groups=["thread"])

    assert work_after(clock, days=1) == 0
    assert logged("not_mailed") == ["the user muted its group"]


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
    store.save_profile("ada", email=" Ada@Bücher.example ")
    send(), send(user_id="grace")
    work_after(clock, days=1)

    assert set(mail_server.recipients) == {"Ada@xn--bcher-kva.example", "grace@example.org"}


def test_one_bad_address_template_or_lookup_holds_up_nobody_else(app, clock, mail_server):
    find = runtime().hooks.find_recipient
    runtime().hooks.find_recipient = lambda user_id: (
        1 / 0 if user_id == "broken" else None if user_id == "nobody" else find(user_id)
    )
    store.save_profile("typo", email="a@example.org\r\nBcc: b@example.org")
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


def test_a_long_digest_is_capped_and_read_a_batch_at_a_time(app, clock, mail_server, monkeypatch):
    notify("ada", "message", {"title": "Oldest, but an error", "level": "error"})
    with runtime().database.write() as connection:
        for number in range(231):
            store_event(
                connection, Event(user_ids=["ada"], kind="message", data={"title": f"N{number}"})
            )
    loaded, note = [], candidates.Deliveries.note_rendering
    monkeypatch.setattr(
        candidates.Deliveries, "note_rendering", lambda *a: loaded.append(a[1]) or note(*a)
    )

    assert [work_after(clock, days=1), work_after(clock, days=1)] == [1, 0]
    (mail,) = mail_server.mails()
    assert mail.subject == "Oldest, but an error (and 231 more)"
    assert ["and 212 more" in form and "N230" in form for form in (mail.text, mail.html)] == [1, 1]
    assert [len(batch) for batch in loaded] == [200, 32]
    assert len(logged("mailed")) == 232


def test_a_digest_lists_all_that_only_mail_can_show(app, clock, mail_server):
    send("Shown in the app")
    prefer("ada", in_app=False)
    titles, body = [f"N{number:02}" for number in range(30)], "b" * 600
    for title in titles:
        notify("ada", "message", {"title": title, "body": body})

    assert [work_after(clock, days=1), work_after(clock, days=1)] == [1, 0]
    (mail,) = mail_server.mails()
    assert re.findall(r"\* (N..)", mail.text) == titles[::-1]
    for form in (mail.text, mail.html):
        assert form.count(body) == 30
        assert "later e-mail" not in form
    assert "and 1 more" in mail.text


@pytest.mark.parametrize("cadence", ["immediate", "daily"])
def test_what_only_mail_can_show_waits_its_turn_when_one_mail_cannot_hold_it(
    cadence, app, clock, mail_server, monkeypatch
):
    for module in (candidates, planning):
        monkeypatch.setattr(module, "BATCH", 15)
    monkeypatch.setattr(channel, "MAX_MAIL_ONLY", 20)
    prefer("ada", in_app=False, email=cadence)
    titles = [f"N{number:02}" for number in range(45)]
    for title in titles:
        send(title)

    assert [work_after(clock, hours=20), work_after(clock, hours=1)] == [1, 0]
    assert len(logged("mailed")) == 20
    assert [work_after(clock, hours=25) for _ in range(3)] == [1, 1, 0]
    mails = mail_server.mails()
    listed = [sorted(re.findall(r"\* (N..)", mail.text)) for mail in mails]
    assert listed == [titles[:20], titles[20:40], titles[40:]]
    for form in (mails[0].text, mails[0].html):
        assert "and 25 more, which will come in later e-mail" in form
        assert "See all notifications" not in form


@only_on("sqlite")
def test_large_payloads_that_only_mail_can_show_are_spread_over_mails(app, clock, mail_server):
    prefer("ada", in_app=False)
    for number in range(40):
        notify("ada", "message", {"title": f"N{number:02}", "url": "/" + "x" * 10_000})

    assert [work_after(clock, hours=25) for _ in range(3)] == [1, 1, 0]
    assert [len(re.findall(r"\* N..", mail.text)) for mail in mail_server.mails()] == [26, 14]


def flip_to_off_and_back(clock):
    for choice in ("daily", "immediate", "off", "immediate", "daily", "weekly"):
        prefer("ada", email=choice)
        work_after(clock, seconds=3)


def unsubscribe_for_two_days(clock):
    store.unsubscribe("ada", "email")
    work_after(clock, days=2)
    store.resubscribe("ada", "email")


def mute_and_unmute(clock):
    prefer("ada", muted_groups=["thread"])
    work_after(clock, days=2)
    prefer("ada", muted_groups=[])


def turn_off_before_the_job_has_run(clock):
    prefer("ada", email="off")
    work_after(clock, days=2)
    prefer("ada", email="weekly")


@pytest.mark.parametrize(
    "waver",
    [
        flip_to_off_and_back,
        unsubscribe_for_two_days,
        mute_and_unmute,
        turn_off_before_the_job_has_run,
    ],
)
def test_what_waits_for_monday_is_decided_on_monday(waver, app, clock, mail_server):
    prefer("ada", in_app=False, email="weekly")
    send("Planned", group_key="thread")
    work()
    send("Not yet planned")
    waver(clock)

    clock.now = clock.now.replace(day=10, hour=7)
    assert [work(), work_after(clock, hours=1)] == [0, 1]
    assert mail_server.subjects() == ["Not yet planned (and 1 more)"]


@only_on("sqlite")
def test_what_came_or_was_due_while_mail_was_off_is_not_sent_later(app, clock):
    send("Due while off")
    prefer("ada", email="off")
    work_after(clock, days=1)
    send("Came while off")
    prefer("ada", email="daily")

    assert work_after(clock, days=2) == 0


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
