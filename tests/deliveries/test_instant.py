"""The rules that every instant channel follows."""

import random
from datetime import timedelta

import pytest

from noticebar import Recipient, erase_user, notify, resolve, update
from noticebar.deliveries import upkeep
from noticebar.deliveries.models import deliveries
from noticebar.deliveries.planning import queue_digests
from noticebar.notices import inbox
from noticebar.notices.history import history
from noticebar.outbox.models import outbox
from noticebar.preferences.columns import columns_for
from tests.support.api import wrong_fields
from tests.support.apps import rows
from tests.support.channels import add_pager
from tests.support.databases import only_on
from tests.support.mail import SITE, prefer


@pytest.fixture
def app(mailing_app):
    return mailing_app


def say(title="Hello", user_id="ada", **options):
    return notify(user_id, "message", {"title": title}, **options)


def logged():
    return [(row.outcome, row.reason) for row in rows(history) if row.channel == "pager"]


def choose(user_id, wanted):
    prefer(user_id, categories={"general": {"channels": {"pager": wanted}}})


def test_a_message_waits_for_the_delay_and_says_all_in_plain_text(pager, let_pass):
    data = {"title": "R&D <3", "body": "One\nTwo", "url": "/orders/7", "level": "warning"}
    sent = notify("ada", "message", data)
    let_pass(seconds=19)
    assert pager.attempts == []

    let_pass(seconds=1), let_pass(hours=2)
    (message,) = pager.received
    assert (message.title, message.body, message.level) == ("R&D <3", "One\nTwo", "warning")
    assert (message.url, message.link) == (f"{SITE}/orders/7", "/orders/7")
    assert (message.kind, message.data, message.count) == ("message", data, 1)
    assert (message.notice_id, message.recipient.email) == (sent.id, "ada@example.org")
    assert logged() == [("sent", f"in the message {message.id}")]


@only_on("sqlite")
def test_the_delay_is_a_setting(make_app, let_pass):
    make_app(NOTICEBAR_CHANNEL_DELAY_SECONDS=0)
    pager = add_pager()
    say(), let_pass()

    assert pager.titles() == ["Hello"]


def test_only_what_is_still_unread_unexpired_awake_and_wanted_is_sent(pager, let_pass, clock, ada):
    read, dismissed, snoozed = say("Read"), say("Dismissed"), say("Snoozed")
    say("Resolved", key="over"), say("Expired", expires_at=clock.after(seconds=10))
    say("Muted", group_key="noise"), say("Unwanted", "grace"), say("Kept")
    let_pass(seconds=5)
    ada.read(read.id), ada.dismiss(dismissed.id), resolve("over", user_id="ada")
    inbox.snooze("ada", snoozed.id, clock.after(hours=3))
    prefer("ada", muted_groups=["noise"]), choose("grace", False)

    let_pass(minutes=1)
    assert pager.titles() == ["Kept"]
    assert ("not_sent", "it was read before the message was sent") in logged()
    let_pass(hours=3)
    assert pager.titles() == ["Kept", "Snoozed"]


def test_a_burst_is_one_message_and_goes_again_at_most_hourly(pager, let_pass):
    for _ in range(5):
        say(group_key="thread"), let_pass(seconds=4)
    for _ in range(5):
        say(group_key="thread"), let_pass(minutes=11)
    assert [message.count for message in pager.received] == [5]

    let_pass(minutes=5), let_pass(hours=2)
    assert [message.count_words for message in pager.received] == ["5 times", "10 times"]
    assert len({message.id for message in pager.received}) == 2


def test_a_quiet_update_sends_nothing_more_even_while_the_message_is_on_its_way(pager, let_pass):
    say("Exporting", key="export")
    pager.first["ada"] = lambda: update("export", {"title": "Half done"}, user_id="ada")
    let_pass(seconds=20)
    update("export", {"title": "Nearly done"}, user_id="ada")
    let_pass(hours=2), let_pass(hours=2)

    assert pager.titles() == ["Exporting"]


def test_an_event_that_comes_while_the_message_is_on_its_way_is_sent_later(pager, let_pass):
    say(group_key="thread")
    pager.first["ada"] = lambda: (pager.first.clear(), say(group_key="thread"), queue_digests())
    let_pass(seconds=20), let_pass(hours=1)

    assert [message.count for message in pager.received] == [1, 2]


def test_after_ten_in_an_hour_the_rest_are_one_summary(pager, let_pass, ada):
    sent = [say(f"No. {number}") for number in range(13)]
    say("Hers", "grace"), let_pass(seconds=20)
    say("Late"), ada.read(sent[-1].id), let_pass(minutes=59)
    assert [title for title in pager.titles() if title != "Hers"] == [f"No. {n}" for n in range(10)]
    assert len(pager.received) == 11

    let_pass(minutes=1), let_pass(hours=2)
    (summary,) = pager.received[11:]
    assert (summary.title, summary.kind, summary.count) == ("3 more notifications", "summary", 3)
    assert summary.body.splitlines() == ["Late", "No. 11", "No. 10"]
    assert summary.url == f"{SITE}/notifications"


@only_on("sqlite")
def test_no_hour_has_over_ten_messages_and_every_notice_is_sent_once(pager, let_pass, clock):
    chance, times, total = random.Random(7), [], 0

    def take():
        if chance.random() < 0.1:
            raise OSError("down")
        times.append(clock.now)

    pager.first["ada"] = take
    for _ in range(25):
        total += len([say() for _ in range(chance.choice([0, 1, 1, 6]))])
        let_pass(minutes=chance.choice([1, 5, 25]))
    for _ in range(4):
        let_pass(hours=1)

    assert sum(message.count for message in pager.received) == total > len(times) > 10
    assert all(b - a >= timedelta(hours=1) for a, b in zip(times, times[10:], strict=False))


def test_quiet_hours_hold_it_until_they_end_or_are_turned_off(pager, let_pass):
    for user_id in ("ada", "grace"):
        prefer(user_id, quiet_hours={"start": 11, "end": 15}), say(user_id=user_id)
    let_pass(hours=1)
    assert pager.users() == []

    prefer("grace", quiet_hours=None), let_pass(seconds=20)
    assert pager.users() == ["grace"]
    let_pass(hours=2)
    assert pager.users() == ["ada", "grace"]


def test_one_resolve_stops_every_channel_and_each_keeps_its_own_time(pager, let_pass, mail_server):
    say(), say("Over", key="over"), let_pass(seconds=1)
    resolve("over", user_id="ada"), let_pass(minutes=1)
    assert (pager.titles(), mail_server.subjects()) == (["Hello"], [])

    let_pass(days=1)
    assert (pager.titles(), mail_server.subjects()) == (["Hello"], ["Hello"])


def test_it_follows_the_in_app_choice_until_the_user_makes_one_for_it(pager, let_pass, api):
    def patch(user_id, **choices):
        body = {"categories": {"general": choices}}
        return api.patch(f"/users/{user_id}/preferences", body)

    def is_on(answer):
        return answer.json["categories"]["general"]["channels"]["pager"]

    assert is_on(patch("ada")) is True
    assert is_on(patch("ada", in_app=False, email="off")) is False
    assert is_on(patch("grace", in_app=False, email="off", channels={"pager": True})) is True
    assert [say(user_id=each).status for each in ("ada", "grace")] == ["muted", "created"]
    let_pass(minutes=1)

    assert pager.users() == ["grace"]
    assert is_on(patch("grace", channels={"pager": None})) is False
    for wrong in ({"pagr": True}, {"pager": "on"}, {"email": True}):
        assert wrong_fields(patch("ada", channels=wrong))[0].startswith("categories.general.chan")


def test_a_new_channel_sends_no_backlog(app, let_pass, clock):
    say("Picked up"), let_pass(seconds=1), say("Not yet picked up")
    clock.advance(seconds=1)
    pager = add_pager()
    say("New"), let_pass(minutes=1)

    assert pager.titles() == ["New"]


def test_a_process_that_only_notifies_needs_no_channel(pager, let_pass, app, make_app):
    let_pass(), prefer("ada", in_app=False, email="off"), choose("ada", True)
    make_app()
    assert say().status == "created"
    let_pass(minutes=1)
    assert pager.attempts == []

    with app.app_context():
        let_pass()
    assert pager.titles() == ["Hello"]


@only_on("sqlite")
def test_a_sticky_notice_passes_a_mute_but_not_the_choice_of_channel(
    make_app, mail_server, let_pass, tmp_path, clock
):
    (tmp_path / "noticebar/kinds").mkdir(parents=True)
    (tmp_path / "noticebar/kinds/terms.html").write_text("{% set sticky = true %}Accept the terms")
    make_app(NOTICEBAR_TEMPLATES_DIR=tmp_path, **mail_server.config())
    pager = add_pager()
    prefer("ada", muted_groups=["legal"]), prefer("grace", email="off"), choose("grace", False)
    for user_id in ("ada", "grace"):
        notify(user_id, "terms", group_key="legal", expires_at=clock.after(days=9))
    let_pass(days=1)

    assert pager.users() == ["ada"]
    assert [mail.subject for mail in mail_server.mails()] == ["Accept the terms"]


def test_an_erased_user_is_sent_nothing_and_leaves_nothing(pager, let_pass):
    pager.first["ada"] = lambda: 1 / 0
    say(), let_pass(seconds=20), erase_user("ada"), let_pass(hours=1)

    assert (len(pager.attempts), rows(outbox), rows(deliveries)) == (1, [], [])


def test_what_waits_for_a_channel_that_was_removed_goes_with_the_retention_time(
    pager, let_pass, make_app, clock
):
    pager.first["ada"] = lambda: 1 / 0
    say(), let_pass(seconds=20), clock.advance(days=91)
    make_app(), upkeep.purge()

    assert (rows(outbox), rows(deliveries)) == ([], [])


@only_on("sqlite")
def test_it_has_a_column_and_an_admin_can_send_a_test(pager, let_pass):
    assert columns_for(Recipient("ada")) == {"pager": "Pager"}
    assert pager.channel.queue_test(Recipient("admin"))
    let_pass()

    assert [(each.kind, each.recipient.id) for each in pager.received] == [("test", "admin")]
