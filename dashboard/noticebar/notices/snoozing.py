"""How long a snooze lasts."""

from datetime import datetime, time, timedelta
from enum import StrEnum

from noticebar.notices.days import Calendar

_MORNING = time(9)


class Snooze(StrEnum):
    HOUR = "hour"
    TOMORROW = "tomorrow"
    NEXT_WEEK = "next-week"


def wakes_at(snooze: Snooze, calendar: Calendar) -> datetime:
    if snooze is Snooze.HOUR:
        return calendar.now + timedelta(hours=1)
    days_to_monday = 7 - calendar.today.weekday()
    return calendar.ahead(1 if snooze is Snooze.TOMORROW else days_to_monday, _MORNING)
