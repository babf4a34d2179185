from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noticebar.broadcasts.typed_times import UnclearTime, read_time

BERLIN = ZoneInfo("Europe/Berlin")
pytestmark = pytest.mark.usefixtures("clock")


@pytest.mark.parametrize(
    "typed",
    [
        "5 Mar 2031, 22:00",
        "  5   MARCH 2031 22:00\r\n",
        "March 5th, 2031 at 10pm",
        "2031-03-05 22:00",
        "2031-03-05T22:00",
        "2031/03/05 22:00",
        "Wed 2031-03-05 22:00",
        "2031-03-05t21:00:00z",
        "2031-03-05 21:00 utc",
        "2031-03-05 23:00 UTC+2",
        "2031-03-05T13:00-08:00",
        "5 Mar 22:00 cet",
        "Tomorrow 22:00",
        "wednesday 22:00",
        "March 5 10pm",
        "5 Mar 2031 23:00 +02:00",
        "5 Mar 2031 13:00 -08:00",
        "2031-03-05 13:00:00-08:00",
        "2031-03-05T21:00:00.000Z",
        "Wed, 05 Mar 2031 22:00:00 +0100",
    ],
)
def test_every_spelling_gives_the_same_instant(typed):
    assert read_time(typed, BERLIN) == datetime(2031, 3, 5, 21, tzinfo=UTC)


@pytest.mark.parametrize("typed", ["13/04/2031 9:00", "04/13/2031 9:00", "13.4.2031 9:00"])
def test_a_numeric_date_with_one_reading_is_accepted(typed):
    assert read_time(typed, BERLIN) == datetime(2031, 4, 13, 7, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("01/02/2031 9:00", "could be 1 Feb 2031 or 2 Jan 2031"),
        ("01/02/2031", "could be 1 Feb 2031 or 2 Jan 2031"),
        ("5 Mar 2031", "Add the time of day"),
        ("Fri 5 Mar 2031 22:00", "5 Mar 2031 is a Wednesday"),
        ("22.00", "not a date and time"),
        ("22:00-23:00", "not a date and time"),
        ("09:00-10:00", "could be a span or an offset"),
        ("2031-03-05 22:00-01:00", "could be a span or an offset"),
        ("9am-10", "could be a span or an offset"),
        ("09:00 - 10:00", "not a date and time"),
        ("22:00 to 23:00", "not a date and time"),
        ("8 hours", "not a date and time"),
        ("2h", "not a date and time"),
        ("30 min", "not a date and time"),
        ("+2:00", "not a date and time"),
        ("in 1:30", "not a date and time"),
        ("next Friday 22:00", "not a date and time"),
        ("March 22:00", "not a date and time"),
        ("2031 22:00", "not a date and time"),
        ("5/3/31 22:00", "not a date and time"),
        ("13pm", "not a date and time"),
        ("30 Mar 2031 02:30", "02:30 does not exist in Europe/Berlin on 30 Mar 2031"),
        ("26 Oct 2031 02:30", r"happens twice .* \+02:00 for the first time or \+01:00"),
        ("5 Mar 2031 22:00 PST", "is CET, not PST"),
        ("31 Feb 2031 9:00", "not a date and time"),
        ("soon", "not a date and time"),
        ("9" * 40, "not a date and time"),
        ("0001-01-01 00:00 +05:00", "not a date and time"),
        ("1 " * 5000, "at most 64 characters"),
    ],
    ids=lambda text: text[:24],
)
def test_an_unclear_time_gets_a_message_that_says_why(typed, message):
    with pytest.raises(UnclearTime, match=message):
        read_time(typed, BERLIN)


@pytest.mark.parametrize(("which", "hour"), [("+02:00", 0), ("CEST", 0), ("+01:00", 1), ("CET", 1)])
def test_an_offset_or_abbreviation_says_which_of_a_repeated_hour(which, hour):
    typed = f"26 Oct 2031 02:30 {which}"

    assert read_time(typed, BERLIN) == datetime(2031, 10, 26, hour, 30, tzinfo=UTC)


def test_today_is_the_day_in_the_named_zone(clock):
    clock.now = datetime(2031, 3, 4, 20, tzinfo=UTC)

    assert read_time("9:00", ZoneInfo("Asia/Tokyo")) == datetime(2031, 3, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("start", "end", "day"),
    [
        ("20 Mar 2031 22:00", "22:30", 20),
        ("20 Mar 2031 22:00", "Friday 22:30", 21),
        ("20 Mar 2031 22:00", "tomorrow 22:30", 5),
        ("1 Mar 2031 22:00", "22:30", 4),
    ],
)
def test_an_end_with_no_day_is_counted_from_a_start_that_is_ahead(start, end, day):
    instant = read_time(end, BERLIN, read_time(start, BERLIN))

    assert instant == datetime(2031, 3, day, 21, 30, tzinfo=UTC)


def test_january_typed_in_december_is_next_years(clock):
    clock.now = datetime(2031, 12, 30, tzinfo=UTC)

    assert read_time("2 Jan 9:00", BERLIN).year == 2032
    assert read_time("2 Jan 2031 9:00", BERLIN).year == 2031


PIECES = ["1", "31", "2031", "9999", "0", "1e9", "inf", "Mar", "pm", "h", "UTC", "today", "²", "\0"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, *" :/.,+-TZ"]), max_size=12).map("".join))
def test_any_text_is_an_instant_or_a_message(typed):
    try:
        outcome = read_time(typed, BERLIN).tzinfo
    except UnclearTime as error:
        outcome = str(error)[-1]

    assert outcome in (UTC, ".")
