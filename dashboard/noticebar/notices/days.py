"""Days and times in words, in a recipient's zone."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from noticebar.notices.models import Notice

_NEAR = {-1: "Yesterday", 0: "Today", 1: "Tomorrow"}


@dataclass(frozen=True)
class Calendar:
    now: datetime
    zone: ZoneInfo

    @property
    def today(self) -> date:
        return self.day_of(self.now)

    def day_of(self, instant: datetime) -> date:
        return instant.astimezone(self.zone).date()

    def by_day(self, notices: Iterable[Notice]) -> dict[date, list[Notice]]:
        days: dict[date, list[Notice]] = {}
        for notice in notices:
            days.setdefault(self.day_of(notice.listed_at(self.now)), []).append(notice)
        return days

    def name(self, day: date) -> str:
        year = "" if day.year == self.today.year else f" {day.year}"
        return _NEAR.get((day - self.today).days) or f"{day:%A} {day.day} {day:%B}{year}"

    def moment(self, instant: datetime) -> str:
        """For the middle of a sentence: "tomorrow at 09:00"."""
        day = self.name(self.day_of(instant))
        day = day.lower() if day in _NEAR.values() else day
        return f"{day} at {instant.astimezone(self.zone):%H:%M}"

    def ahead(self, days: int, at: time = time.min) -> datetime:
        """The instant at which the recipient's clock shows `at`, some days from today."""
        return datetime.combine(self.today + timedelta(days=days), at, self.zone).astimezone(UTC)
