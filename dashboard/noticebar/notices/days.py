"""Days and times in words, in a recipient's zone."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from noticebar.core.times import clock_words, date_words
from noticebar.core.translation import N_, _
from noticebar.notices.models import Notice

_NEAR = {-1: N_("Yesterday"), 0: N_("Today"), 1: N_("Tomorrow")}
# Translators: these stand in the middle of a sentence, as in "Snoozed until tomorrow at 09:00."
_NEAR_AT = {
    -1: N_("yesterday at %(time)s"),
    0: N_("today at %(time)s"),
    1: N_("tomorrow at %(time)s"),
}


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
        if near := _NEAR.get((day - self.today).days):
            return _(near)
        return date_words(day, "MMMMEEEEd" if day.year == self.today.year else "yMMMMEEEEd")

    def moment(self, instant: datetime) -> str:
        """For the middle of a sentence: "tomorrow at 09:00"."""
        day, at = self.day_of(instant), clock_words(instant.astimezone(self.zone).time())
        if near := _NEAR_AT.get((day - self.today).days):
            return _(near, time=at)
        # Translators: as in "Snoozed until Monday 3 March at 09:00."
        return _("%(day)s at %(time)s", day=self.name(day), time=at)

    def ahead(self, days: int, at: time = time.min) -> datetime:
        """The instant at which the recipient's clock shows `at`, some days from today."""
        return datetime.combine(self.today + timedelta(days=days), at, self.zone).astimezone(UTC)
