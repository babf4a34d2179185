"""Times as people type them, in a named zone."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

from noticebar.core import clock

_MAX_LENGTH = 64
_DAY_WORDS = re.compile("TODAY|(TOMORROW)")
_YEAR_FIRST = re.compile(r"(?<![\d/.-])\d{4}([-/.]\d|\d{4})")
# dateutil reads "UTC+2" as POSIX does, which is two hours behind.
_UTC_BEFORE_OFFSET = re.compile(r"(UTC|GMT) ?(?=[+-])")
_HALF_A_YEAR = timedelta(days=183)
_WORDS = parser.parserinfo()


class UnclearTime(ValueError):
    """The message says what to type instead."""


class NoZone(UnclearTime):
    pass


def read_time(typed: str, zone: ZoneInfo | None, start: datetime | None = None) -> datetime:
    """The one instant that `typed` names. An offset in it wins over `zone`.

    An end that leaves out its day is counted from its `start`, if that is still ahead.
    """
    text = _UTC_BEFORE_OFFSET.sub(" ", " ".join(typed.upper().split()))
    if text == "NOW":
        return clock.now()
    if len(text) > _MAX_LENGTH:
        raise UnclearTime(f"A time can have at most {_MAX_LENGTH} characters.")
    now = clock.now()
    today = now.astimezone(zone or UTC).date()
    try:
        since = max(now, start) if start and not _DAY_WORDS.search(text) else now
        written, abbreviation = _only_reading(text, since.astimezone(zone or UTC).date())
        return (written if written.tzinfo else _in_zone(written, zone, abbreviation)).astimezone(
            UTC
        )
    except UnclearTime:
        raise
    except (ValueError, ArithmeticError):
        example = f"{_day(today)}, 22:00"
        raise UnclearTime(f"That is not a date and time. Write one like {example}.") from None


def write_time(instant: datetime, zone: ZoneInfo) -> str:
    """To the minute, in a form that `read_time` takes back."""
    local = instant.astimezone(zone)
    twice = local.utcoffset() != local.replace(fold=1 - local.fold).utcoffset()
    return f"{_day(local)}, {local:%H:%M}" + (f" {_offset(local)}" if twice else "")


def _only_reading(text: str, today: date) -> tuple[datetime, str | None]:
    if word := _DAY_WORDS.search(text):
        text, today = text.replace(word[0], ""), today + timedelta(days=bool(word[1]))
    written, abbreviation = _parse(text, today)
    if written.date() < today - _HALF_A_YEAR:
        # "2 Jan", typed in December, is next year's. A year that was typed stands.
        today += timedelta(days=365)
        written, _ = _parse(text, today)
    # What the text leaves open shows when it is read again with other assumptions.
    other, _ = _parse(text, today, hour=1, dayfirst=not _YEAR_FIRST.search(text))
    if other.date() != written.date():
        raise UnclearTime(
            f"That could be {_day(other)} or {_day(written)}. Write the month’s name."
        )
    if other.hour != written.hour:
        raise UnclearTime("Add the time of day, such as 22:00.")
    if set(map(_WORDS.weekday, re.findall("[A-Z]+", text))) - {None, written.weekday()}:
        raise UnclearTime(f"{_day(written)} is a {written:%A}. Check the date.")
    return written, abbreviation


def _parse(
    text: str, day: date, *, hour: int = 0, dayfirst: bool = False
) -> tuple[datetime, str | None]:
    """The time, which is naive unless it has an offset, and an abbreviation such as "CEST"."""
    abbreviations: list[str] = []

    def zone_for(name: str | None, offset: int | None) -> tzinfo | None:
        if name and name != "UTC" and offset != 0:
            abbreviations.append(name)
            return None
        return None if offset is None else timezone(timedelta(seconds=offset))

    default = datetime.combine(day, time(hour))
    written = parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=zone_for)
    return written, next(iter(abbreviations), None)


def _in_zone(naive: datetime, zone: ZoneInfo | None, abbreviation: str | None) -> datetime:
    if zone is None:
        raise NoZone("It does not say which time zone it is in.")
    first, second = (naive.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    where = f"in {zone.key} on {_day(naive)}"
    if first.timestamp() > second.timestamp():
        raise UnclearTime(
            f"{naive:%H:%M} does not exist {where}: the clocks go forward over it. "
            "Choose an earlier or a later time."
        )
    fitting = {
        each.utcoffset(): each for each in (first, second) if abbreviation in (None, each.tzname())
    }
    if not fitting:
        raise UnclearTime(
            f"The time {where} is {first.tzname()}, not {abbreviation}. "
            "Leave that out, or choose another time zone."
        )
    if len(fitting) > 1:
        raise UnclearTime(
            f"{naive:%H:%M} happens twice {where}: the clocks go back. "
            f"Add {_offset(first)} for the first time or {_offset(second)} for the second."
        )
    return fitting.popitem()[1]


def _day(day: date) -> str:
    return f"{day.day} {day:%b} {day.year:04}"


def _offset(local: datetime) -> str:
    digits = f"{local:%z}"
    return f"{digits[:3]}:{digits[3:5]}"
