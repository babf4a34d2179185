from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noticebar import notify, notify_many
from noticebar.channels.email.channel import Email
from noticebar.core.runtime import runtime
from noticebar.outbox.store import queue_test
from noticebar.preferences.store import Profile
from tests.support.apps import HELLO
from tests.support.databases import only_on
from tests.support.mail import prefer, work, work_after

PARIS = ZoneInfo("Europe/Paris")


def send(title="Hello", **options):
    return notify("ada", "message", {"title": title}, **options)


def work_at(clock, *when):
    clock.now = datetime(*when, tzinfo=UTC)
    return work()


def test_the_default_is_one_digest_at_eight_however_often_the_job_runs(app, clock):
    send(), send()

    assert [work(), work_at(clock, 2031, 3, 5, 7, 59, 59)] == [0, 0]
    assert [work_at(clock, 2031, 3, 5, 8), work()] == [1, 0]
    send()
    assert [work(), work_at(clock, 2031, 3, 6, 7), work_at(clock, 2031, 3, 6, 8)] == [0, 0, 1]


def test_at_once_waits_two_minutes_and_a_stream_cannot_put_it_off(app, clock, mail_server):
    prefer("ada", email="immediate")
    sent = []
    for hour in range(4):
        send("Burst", group_key="burst"), send()
        prefer("ada", digest_hour=hour)
        sent.append(work_after(clock, seconds=30))

    assert sent == [0, 0, 0, 1]
    assert mail_server.subjects() == ["Hello (and 4 more)"]


@only_on("sqlite")
def test_at_once_and_test_mail_go_ahead_of_the_mornings_digests(make_app, clock, mail_server):
    make_app(**mail_server.config(), NOTICEBAR_MAILS_PER_MINUTE=2)
    prefer("ada", email="immediate")
    notify_many(range(8), "message", HELLO)
    work_at(clock, 2031, 3, 5, 8)
    send()
    clock.advance(minutes=2)
    with runtime().database.write() as connection:
        queue_test(connection, "email", "admin", "admin@example.org")
    work()

    assert sorted(mail_server.recipients[2:]) == ["ada@example.org", "admin@example.org"]


@only_on("sqlite")
def test_a_weekly_digest_comes_on_monday(app, clock):
    prefer("ada", email="weekly", timezone="Asia/Tokyo")
    send()

    assert [work_at(clock, 2031, 3, 9, 22, 59), work_at(clock, 2031, 3, 9, 23)] == [0, 1]


@only_on("sqlite")
@pytest.mark.parametrize(("month", "first_day"), [(3, 28), (10, 24)])
def test_two_in_the_morning_in_paris_comes_once_a_day_across_a_clock_change(
    app, clock, month, first_day
):
    prefer("ada", timezone="Europe/Paris", digest_hour=2)
    clock.now = datetime(2031, month, first_day, 12, tzinfo=UTC)
    offset_before, days = clock.now.astimezone(PARIS).utcoffset(), []
    for _ in range(72):
        send()
        days += [clock.after(hours=1).astimezone(PARIS).day] * work_after(clock, hours=1)

    assert clock.now.astimezone(PARIS).utcoffset() != offset_before
    assert days == [first_day + 1, first_day + 2, first_day + 3]


@only_on("sqlite")
def test_a_job_that_runs_a_little_late_or_early_skips_no_day(app, clock):
    send()
    assert work_at(clock, 2031, 3, 5, 8, 0, 5) == 1
    send()

    assert [work_at(clock, 2031, 3, 6, 7, 59, 58), work_at(clock, 2031, 3, 6, 8)] == [0, 1]


@pytest.mark.parametrize("what_is_down", ["the service", "the mail server"])
def test_missed_periods_are_caught_up_in_one_mail(what_is_down, app, clock, mail_server):
    mail_server.stop()
    for day in range(4):
        send(f"Day {day}")
        clock.advance(days=1)
        if what_is_down == "the mail server":
            work()
    mail_server.start()

    work_after(clock, minutes=5), work_after(clock, hours=12)
    assert mail_server.subjects() == ["Day 3 (and 3 more)"]


@pytest.mark.parametrize("change", [{"digest_hour": 22}, {"timezone": "Pacific/Kiritimati"}])
def test_a_change_of_hour_or_zone_brings_no_second_digest_that_day(change, app, clock):
    send()
    assert work_at(clock, 2031, 3, 5, 8) == 1
    send()
    prefer("ada", **change)

    assert [work_after(clock, hours=23), work_after(clock, hours=23)] == [0, 1]


@only_on("sqlite")
def test_a_clock_that_is_set_back_brings_no_second_digest(app, clock):
    send()
    assert work_at(clock, 2031, 3, 5, 8) == 1
    work_at(clock, 2031, 3, 5, 7)
    send()

    assert [work_at(clock, 2031, 3, 5, 8), work_at(clock, 2031, 3, 6, 8)] == [0, 1]


def test_a_planned_digest_moves_with_the_preferences(app, clock):
    send()
    work()
    prefer("ada", digest_hour=14)

    assert [work_at(clock, 2031, 3, 4, 13, 59), work_at(clock, 2031, 3, 4, 14)] == [0, 1]


@only_on("sqlite")
def test_quiet_hours_hold_mail_until_they_end_or_are_turned_off(app, clock):
    prefer("ada", email="immediate", quiet_hours={"start": 11, "end": 7})
    send()
    assert [work_at(clock, 2031, 3, 5, 6, 59), work_at(clock, 2031, 3, 5, 7)] == [0, 1]

    prefer("ada", email="daily", digest_hour=12)
    send()
    assert work_at(clock, 2031, 3, 5, 15) == 0
    prefer("ada", quiet_hours=None)
    assert work() == 1


@only_on("sqlite")
def test_a_digest_that_is_late_waits_for_the_end_of_quiet_hours(app, clock):
    prefer("ada", quiet_hours={"start": 22, "end": 6})
    notify("ada", "message", HELLO)

    assert [work_at(clock, 2031, 3, 5, 23), work_at(clock, 2031, 3, 6, 6)] == [0, 1]


ZONES = ["Europe/Paris", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu", "UTC"]
HOURS = st.integers(0, 23)
INSTANTS = st.integers(0, 365 * 48).map(
    lambda halves: datetime(2031, 1, 1, tzinfo=UTC) + timedelta(minutes=30 * halves)
)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(st.sampled_from(ZONES), HOURS)
def test_every_day_of_a_year_has_one_slot(zone, hour):
    profile = Profile(timezone=zone, digest_hour=hour)
    slots = [Email().next_slot("daily", datetime(2031, 1, 1, tzinfo=UTC), profile, None)]
    for _ in range(365):
        slots.append(Email().next_slot("daily", slots[-1].at, profile, slots[-1]))
        assert timedelta(hours=23) <= slots[-1].at - slots[-2].at <= timedelta(hours=25)

    assert len({slot.period for slot in slots}) == 366


@settings(derandomize=True, deadline=None, database=None)
@given(st.sampled_from(ZONES), st.lists(HOURS, min_size=2, max_size=2, unique=True), INSTANTS)
def test_quiet_hours_always_end_within_a_day(zone, hours, instant):
    profile = Profile(timezone=zone, quiet_from=hours[0], quiet_until=hours[1])
    end = profile.after_quiet_hours(instant)

    assert timedelta(0) <= end - instant <= timedelta(hours=24)
    assert end == instant or end.astimezone(profile.zone).hour == hours[1]
