"""The composer's form: from what an admin typed to a broadcast's content, and back."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from hashlib import blake2b
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from wtforms import (
    BooleanField,
    Form,
    HiddenField,
    RadioField,
    SelectField,
    StringField,
    TextAreaField,
)

from noticebar.broadcasts.content import (
    START_OF,
    TIMES,
    InvalidBroadcast,
    NewBroadcast,
    check,
    check_not_over,
    content_of,
    window_moved,
)
from noticebar.broadcasts.models import Broadcast
from noticebar.broadcasts.typed_times import UnclearTime, read_time, write_time
from noticebar.core import clock
from noticebar.preferences.zones import zone_named

LEVELS = {"info": "Info", "warning": "Warning", "maintenance": "Maintenance"}
AUDIENCES = {
    "users": "Signed-in users",
    "admins": "Admins only",
    "everyone": "Everyone, including the sign-in page",
}
_MEANS_NO_TIME = {"starts_at": "now", "ends_at": "never"}


def _values(labels: Mapping[str, str]) -> list[Any]:
    """Bare values are the one form of choices that every WTForms 3 takes without a warning."""
    return list(labels)


class ComposerForm(Form):
    level = RadioField("Type", choices=_values(LEVELS), default="info")
    title = StringField("Title", default="")
    message = TextAreaField("Message", default="")
    work_starts_at = StringField("Work starts", default="")
    work_ends_at = StringField("Work ends", default="")
    starts_at = StringField("Show from", default="")
    ends_at = StringField("Show until", default="")
    timezone = StringField("Time zone", default="UTC")
    audience = SelectField("Audience", choices=_values(AUDIENCES), default="users")
    dismissible = BooleanField("People can dismiss it", default=True)
    show_again = BooleanField("Show it again to people who dismissed it")
    #: Set once `show_again` has been ticked for the admin, so that unticking it counts.
    show_again_offered = HiddenField()
    nonce = HiddenField(default=lambda: secrets.token_hex(12))
    #: What an edit started from: the version, and its content as JSON.
    version = HiddenField()
    original = HiddenField()

    @classmethod
    def showing(
        cls, content: Mapping[str, Any], zone: ZoneInfo, editing: Broadcast | None = None
    ) -> "ComposerForm":
        data = {**content, "timezone": zone.key}
        data |= {name: write_time(data[name], zone) if data[name] else "" for name in TIMES}
        if editing:
            original = NewBroadcast(**content_of(editing)).model_dump_json()
            data |= {"version": str(editing.version), "original": original}
        return cls(data=data)

    @property
    def base(self) -> NewBroadcast | None:
        """The content that an edit started from."""
        with suppress(ValidationError):
            return NewBroadcast.model_validate_json(self.original.data or "")
        return None

    @property
    def zone_name(self) -> str | None:
        return zone_named(self.timezone.data)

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
                problems[name] = _in_words(problem, self.label_of(name))
                content[name] = None if name in TIMES else ""
        if problems.keys().isdisjoint([*TIMES, "timezone"]):
            problems |= self._mismatch(content)
        return content, problems

    def label_of(self, name: str) -> str:
        return "Status" if name == "draft" else str(self[name].label.text)

    def complain(self, problems: Mapping[str, str]) -> None:
        for name, problem in problems.items():
            self[name].errors = [problem]

    def moves_the_work(self, content: Mapping[str, Any]) -> bool:
        return self.base is not None and window_moved(self.base, content)

    def preselect_show_again(self, content: Mapping[str, Any]) -> None:
        if self.moves_the_work(content) and not self.show_again_offered.data:
            self.show_again.data, self.show_again_offered.data = True, "1"

    def id_for(self, new: NewBroadcast) -> str:
        """The same form, sent twice with the same content, names the same broadcast."""
        sent = f"{self.nonce.data} {new.model_dump_json()}"
        return blake2b(sent.encode(), digest_size=12).hexdigest()

    def _read_times(self) -> tuple[dict[str, Any], dict[str, str]]:
        times: dict[str, Any] = dict.fromkeys(TIMES)
        if self.zone_name is None:
            return times, {"timezone": "Choose a time zone by its name, such as Europe/Berlin."}
        problems = {}
        for name in TIMES:
            start = times.get(START_OF.get(name, ""))
            try:
                times[name] = self._read_time(name, ZoneInfo(self.zone_name), start)
            except UnclearTime as error:
                problems[name] = str(error)
        return times, problems

    def _read_time(self, name: str, zone: ZoneInfo, start: datetime | None) -> datetime | None:
        typed = self[name].data.strip()
        out_of_sight = name.startswith("work_") and self.level.data != "maintenance"
        if out_of_sight or typed.lower() in ("", _MEANS_NO_TIME.get(name)):
            return None
        # The form shows no seconds, so a time that was left alone is not read from its text.
        saved: datetime | None = getattr(self.base, name, None)
        left_alone = saved and typed == write_time(saved, zone)
        return saved if left_alone else read_time(typed, zone, start)

    def _mismatch(self, content: Mapping[str, Any]) -> dict[str, str]:
        try:
            check(content, self.base, clock.now())
            if self.base is None or self.base.draft:
                check_not_over(content, clock.now())
        except InvalidBroadcast as error:
            return {error.field: self.worded(error)}
        return {}

    def worded(self, error: InvalidBroadcast) -> str:
        return error.worded({name: f"“{self.label_of(name)}”" for name in TIMES}) + "."


def _in_words(problem: ErrorDetails, label: str) -> str:
    match problem["type"]:
        case "string_too_short":
            return "Give the broadcast a title."
        case "string_too_long":
            length, limit = len(problem["input"]), problem["ctx"]["max_length"]
            return f"That is {length:,} characters. The limit is {limit:,}."
    return f"{label}: {problem['msg'].removeprefix('Value error, ')}."
