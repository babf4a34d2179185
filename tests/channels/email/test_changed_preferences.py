import pytest

from noticebar.deliveries.planning import queue_digests
from noticebar.outbox.models import outbox as outbox_table
from noticebar.preferences import store
from tests.support.apps import rows
from tests.support.databases import only_on
from tests.support.mail import logged, prefer, send, work, work_after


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
