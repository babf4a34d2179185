"""The composer's form: from what an admin entered to a broadcast's content, and back."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from wtforms import BooleanField, Form, HiddenField, StringField, TextAreaField

from noticebar.broadcasts.composer.time_field import TimeField
from noticebar.broadcasts.content import (
    TIMES,
    WINDOW,
    InvalidBroadcast,
    NewBroadcast,
    check,
    content_of,
    window_moved,
)
from noticebar.broadcasts.models import Broadcast
from noticebar.broadcasts.typed_times import UnclearTime
from noticebar.core import clock
from noticebar.preferences.zones import zone_named

_MISMATCHES = {
    "before": "“{field}” is before “{other}”.",
    "same": "“{field}” is the same as “{other}”.",
    "missing": "“{field}” is needed with “{other}”.",
    "blank": "Give the broadcast a title.",
    "past": "“{field}” is in the past, so nobody would see the broadcast.",
}


class ComposerForm(Form):
    level = StringField("Type", default="info")
    title = StringField("Title", default="")
    message = TextAreaField("Message", default="")
    work_starts_at = TimeField("Work starts")
    work_ends_at = TimeField("Work ends")
    starts_at = TimeField("Show from")
    ends_at = TimeField("Show until")
    timezone = StringField("Time zone", default="UTC")
    #: The zone that the times were filled in for, which `timezone` may have left since.
    filled_in_zone = HiddenField(default="UTC")
    audience = StringField("Audience", default="users")
    dismissible = BooleanField("People can dismiss it", default=True)
    show_again = BooleanField("Show it again to people who dismissed it")
    #: Set once `show_again` has been ticked for the admin, so that unticking it counts.
    show_again_offered = HiddenField()
    #: The content that the form was filled with, as JSON, and in an edit its version.
    original = HiddenField()
    version = HiddenField()

    @classmethod
    def filled_with(
        cls, content: Mapping[str, Any], zone: ZoneInfo, editing: Broadcast | None = None
    ) -> "ComposerForm":
        original = NewBroadcast(**(content_of(editing) if editing else content))
        form = cls(
            data=dict(content),
            timezone=zone.key,
            filled_in_zone=zone.key,
            original=original.model_dump_json(),
            version=str(editing.version) if editing else "",
        )
        for name in TIMES:
            form.time(name).fill(content[name], zone)
        return form

    @cached_property
    def base(self) -> NewBroadcast | None:
        """The content that the form was filled with."""
        with suppress(ValidationError):
            return NewBroadcast.model_validate_json(self.original.data or "")
        return None

    @property
    def zone(self) -> ZoneInfo | None:
        return _zone(self.timezone.data)

    def time(self, name: str) -> TimeField:
        field: TimeField = getattr(self, name)
        return field

    def read(self, *, draft: bool) -> tuple[dict[str, Any], dict[str, str]]:
        """The content as far as it can be understood, and what is wrong with each field."""
        content, problems = self._read_times()
        content["draft"] = draft
        for name in ("title", "message", "level", "audience", "dismissible"):
            content[name] = self[name].data
        try:
            content = content_of(NewBroadcast(**content))
        except ValidationError as error:
            for problem in error.errors():
                name = str(problem["loc"][0])
                problems[name] = _sentence_for(name, problem)
                content[name] = None if name in TIMES else ""
        if problems.keys().isdisjoint([*TIMES, "timezone"]):
            try:
                check(content, self.base if self.version.data else None, clock.now())
            except InvalidBroadcast as error:
                problems[error.field] = self.sentence_for(error)
        return content, problems

    def sentence_for(self, error: InvalidBroadcast) -> str:
        field, other = (self[name or error.field].label.text for name in (error.field, error.other))
        return _MISMATCHES[error.reason].format(field=field, other=other)

    def preselect_show_again(self, content: Mapping[str, Any]) -> bool:
        """Tick it when the work is moved, and untick it when it is moved back. Say if it did."""
        if not (self.base and self.version.data) or sum(not content[end] for end in WINDOW) == 1:
            return False
        moved = window_moved(self.base, content)
        if moved == bool(self.show_again_offered.data):
            return False
        self.show_again.data, self.show_again_offered.data = moved, "1" if moved else ""
        return True

    def _read_times(self) -> tuple[dict[str, Any], dict[str, str]]:
        times: dict[str, Any] = dict.fromkeys(TIMES)
        if (zone := self.zone) is None:
            return times, {"timezone": "Choose a time zone by its name, such as Europe/Berlin."}
        problems = {}
        filled_in, self.filled_in_zone.data = _zone(self.filled_in_zone.data) or zone, zone.key
        for name in TIMES:
            field, saved = self.time(name), getattr(self.base, name, None)
            # A time that was left alone keeps its instant, whatever happens to the zone.
            if saved and field.shows(saved, filled_in):
                field.fill(saved, zone)
            if name not in WINDOW or self.level.data == "maintenance":
                try:
                    times[name] = field.read(zone)
                except UnclearTime as error:
                    problems[name] = str(error)
        return times, problems


def _zone(typed: str | None) -> ZoneInfo | None:
    return ZoneInfo(name) if (name := zone_named(typed)) else None


def _sentence_for(name: str, problem: ErrorDetails) -> str:
    match problem["type"]:
        case "string_too_short":
            return "Give the broadcast a title."
        case "string_too_long":
            length, limit = len(problem["input"]), problem["ctx"]["max_length"]
            return f"That is {length:,} characters. The limit is {limit:,}."
        case "literal_error":
            return "Choose one of these."
    if name in TIMES:
        return "The year must be between 2 and 9998."
    return "This has a character that cannot be stored, such as NUL."
