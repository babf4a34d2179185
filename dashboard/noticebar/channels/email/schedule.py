"""When mail is due, by its reader's own clock."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, NamedTuple

from noticebar.preferences.store import Profile

Cadence = Literal["immediate", "daily", "weekly"]

#: "At once" waits this long, so that a burst is one mail and what was read is none.
GATHERING = timedelta(minutes=2)
_DAY = timedelta(days=1)
_MONDAY = 0
# A change of zone or hour can bring tomorrow's digest within hours of today's.
_SHORTEST_GAP = timedelta(hours=12)


class Slot(NamedTuple):
    #: The reader's date, of which there is one digest. None for mail that goes at once.
    period: str | None
    at: datetime


def next_slot(cadence: Cadence, since: datetime, profile: Profile, last: Slot | None) -> Slot:
    """The first one from `since` on that follows the `last` digest. It may be in the past."""
    if cadence == "immediate":
        return Slot(None, since + GATHERING)
    day = since.astimezone(profile.zone).date()
    if last and last.period:
        day = max(day, date.fromisoformat(last.period) + _DAY)
        since = max(since, last.at + _SHORTEST_GAP)
    while (at := _at(day, profile.digest_hour, profile)) < since or (
        cadence == "weekly" and day.weekday() != _MONDAY
    ):
        day += _DAY
    return Slot(day.isoformat(), at)


def after_quiet_hours(instant: datetime, profile: Profile) -> datetime:
    start, end = profile.quiet_from, profile.quiet_until
    local = instant.astimezone(profile.zone)
    if start is None or end is None or (local.hour - start) % 24 >= (end - start) % 24:
        return instant
    return _at(local.date() if local.hour < end else local.date() + _DAY, end, profile)


def earliest_repeat(cadence: Cadence, mailed_at: datetime, profile: Profile) -> datetime:
    """When a notice that has changed may be mailed again."""
    if cadence == "immediate":
        return mailed_at + _DAY
    # Not 24 hours: a digest that left at 08:00:05 would keep it out of the next, at 08:00:00.
    return _at(mailed_at.astimezone(profile.zone).date() + _DAY, 0, profile)


def _at(day: date, hour: int, profile: Profile) -> datetime:
    # An hour that the clocks skip becomes the next; of one that they repeat, this is the first.
    return datetime.combine(day, time(hour), profile.zone).astimezone(UTC)
