"""The `broadcast` command's times: a day, a time of day and a zone. Anything else is refused."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from noticebar.core import clock

_MAX_LENGTH = 64
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_SPELLING = re.compile(
    r"""(?:(?P<day>.*?)(?P<separator>\ at\ |\ |(?<=\d)t))??
    (?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?|(?=\ ?[ap]m))
    \ ?(?P<half>[ap]m)?\ ?
    (?P<zone>[a-z]{1,5})?\ ?(?P<offset>[+-](?:0?\d|1[0-4])(?::?[0-5]\d)?)?""",
    re.VERBOSE | re.ASCII,
)
_DATES = [
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{4})",
    r"(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.](?P<year>\d{4})",
    r"(?P<day>\d\d?)(?:st|nd|rd|th)? (?P<month>[a-z]+)(?: (?P<year>\d{4}))?",
    r"(?P<month>[a-z]+) (?P<day>\d\d?)(?:st|nd|rd|th)?(?: (?P<year>\d{4}))?",
]
_HALF_A_YEAR = timedelta(days=183)
_NOT_A_TIME = "That is not a date and time. Write one like 5 Mar 2031 22:00, or tomorrow 22:00."


class UnclearTime(ValueError):
    """The message says what to type instead."""


def instants_of(wall_time: datetime, zone: tzinfo) -> list[datetime]:
    """When the zone's clocks show it: never if they go forward over it, twice if they go back."""
    first, second = (wall_time.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.timestamp() > second.timestamp():
        return []
    return [first] if first.timestamp() == second.timestamp() else [first, second]


def read_time(typed: str, zone: ZoneInfo | None, start: datetime | None = None) -> datetime:
    """The one instant that `typed` names. An offset in it wins over `zone`.

    An end that leaves out its day is counted from its `start`, if that is still ahead.
    """
    text, now = " ".join(typed.lower().replace(",", " ").split()), clock.now()
    if len(text) > _MAX_LENGTH:
        raise UnclearTime(f"A time can have at most {_MAX_LENGTH} characters.")
    try:
        return now if text == "now" else _read(text, zone, now, start or now).astimezone(UTC)
    except UnclearTime:
        raise
    except (ValueError, OverflowError):
        raise UnclearTime(_NOT_A_TIME) from None


def _read(text: str, zone: tzinfo | None, now: datetime, start: datetime) -> datetime:
    parts = _SPELLING.fullmatch(text)
    if parts is None:
        day = _day(text, now.date(), now.date())
        raise UnclearTime(f"Add the time of day, as in {day:%d %b %Y} 22:00.")
    if re.search(r"[\dm]-\d+(:\d+)?$", text) and parts["separator"] != "t" and not parts["second"]:
        raise UnclearTime("That could be a span or an offset. Give one time, as in 22:00 -08:00.")
    abbreviation = parts["zone"]
    if abbreviation in ("z", "utc", "gmt") or (parts["offset"] and not abbreviation):
        zone, abbreviation = _fixed_zone(parts["offset"] or "+0"), None
    elif parts["offset"]:
        raise UnclearTime(_NOT_A_TIME)
    if zone is None:
        raise UnclearTime("It has no time zone. Add an offset, such as Z or +01:00, or --timezone.")
    today, since = (each.astimezone(zone).date() for each in (now, max(now, start)))
    day = _day(parts["day"] or "", today, since)
    return _in_zone(datetime.combine(day, _time_of_day(parts)), zone, abbreviation)


def _fixed_zone(offset: str) -> tzinfo:
    digits = offset[1:].replace(":", "")
    hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
    return timezone(timedelta(hours=hours, minutes=minutes) * (-1 if offset[0] == "-" else 1))


def _time_of_day(parts: re.Match[str]) -> time:
    hour = int(parts["hour"])
    if parts["half"]:
        if not 1 <= hour <= 12:
            raise UnclearTime(_NOT_A_TIME)
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    return time.fromisoformat(f"{hour:02}:{parts['minute'] or '00'}:{parts['second'] or '00'}")


def _day(text: str, today: date, since: date) -> date:
    if text in ("today", "tomorrow"):
        return today + timedelta(days=text == "tomorrow")
    first, _, rest = text.partition(" ")
    if not (weekday := _number_of(first, _WEEKDAYS)):
        return _date(text, since) if text else since
    day = _date(rest, since) if rest else since + timedelta((weekday - since.isoweekday()) % 7)
    if day.isoweekday() != weekday:
        raise UnclearTime(f"{_written(day)} is a {day:%A}. Check the date.")
    return day


def _date(text: str, since: date) -> date:
    readings = []
    for parts in filter(None, (re.fullmatch(shape, text, re.ASCII) for shape in _DATES)):
        month = _number_of(parts["month"], _MONTHS) or int(parts["month"])
        if month <= 12:
            day = date(int(parts["year"] or since.year), month, int(parts["day"]))
            # "2 Jan", typed in December, is next year's.
            is_next_years = not parts["year"] and day < since - _HALF_A_YEAR
            readings.append(day.replace(year=day.year + is_next_years))
    if not readings:
        raise UnclearTime(_NOT_A_TIME)
    if readings[0] != readings[-1]:
        one, other = map(_written, readings)
        raise UnclearTime(f"That could be {one} or {other}. Write the month’s name.")
    return readings[0]


def _number_of(word: str, names: str) -> int | None:
    found = (place for place, name in enumerate(names.split(), 1) if name.startswith(word))
    return next(found, None) if len(word) >= 3 else None


def _in_zone(wall_time: datetime, zone: tzinfo, abbreviation: str | None) -> datetime:
    instants = instants_of(wall_time, zone)
    where = f"in {zone} on {_written(wall_time)}"
    if not instants:
        raise UnclearTime(
            f"{wall_time:%H:%M} does not exist {where}: the clocks go forward over it."
        )
    fitting = [each for each in instants if abbreviation in (None, f"{each:%Z}".lower())]
    if abbreviation and not fitting:
        raise UnclearTime(f"The time {where} is {instants[0]:%Z}, not {abbreviation.upper()}.")
    if len(fitting) > 1:
        first, second = (each.isoformat()[-6:] for each in fitting)
        raise UnclearTime(
            f"{wall_time:%H:%M} happens twice {where}: the clocks go back. "
            f"Add {first} for the first time or {second} for the second."
        )
    return fitting[0]


def _written(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
