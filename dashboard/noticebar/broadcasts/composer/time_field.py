"""The browser's own date and time field, read in the form's time zone."""

from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from wtforms import StringField
from wtforms.widgets import DateTimeLocalInput

from noticebar.broadcasts.typed_times import UnclearTime, instants_of
from noticebar.core.translation import _


class TimeField(StringField):
    widget = DateTimeLocalInput()
    #: What the server filled in. The field shows neither its seconds nor its offset.
    instant: datetime | None = None
    #: The two meanings of a time in an hour that is repeated, for the admin to choose from.
    meanings: tuple[datetime, ...] = ()

    def process(self, formdata: Any, *arguments: Any, **options: Any) -> None:
        super().process(formdata, *arguments, **options)
        self.chosen = formdata.get(f"{self.name}_meaning") if formdata else None

    def fill(self, instant: datetime | None, zone: ZoneInfo) -> None:
        self.instant, self.data = instant, _value(instant, zone) if instant else ""

    def shows(self, instant: datetime, zone: ZoneInfo) -> bool:
        return self.data == _value(instant, zone)

    def read(self, zone: ZoneInfo) -> datetime | None:
        if self.instant or not self.data:
            return self.instant
        try:
            wall_time = datetime.strptime(self.data, "%Y-%m-%dT%H:%M")  # noqa: DTZ007
            instants = {each.isoformat(): each for each in instants_of(wall_time, zone)}
            in_utc = {text: each.astimezone(UTC) for text, each in instants.items()}
        except (ValueError, OverflowError):
            raise UnclearTime(_("Choose a date and a time of day.")) from None
        if not instants:
            raise UnclearTime(_("That time does not exist: the clocks go forward over it."))
        if len(instants) == 1:
            return in_utc.popitem()[1]
        self.meanings = tuple(instants.values())
        if self.chosen not in in_utc:
            raise UnclearTime(_("That time happens twice, as the clocks go back. Choose which."))
        return in_utc[self.chosen]


def _value(instant: datetime, zone: ZoneInfo) -> str:
    return instant.astimezone(zone).replace(tzinfo=None).isoformat(timespec="minutes")
