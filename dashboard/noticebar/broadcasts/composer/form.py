"""The composer's form: from what an admin entered to a broadcast's content, and back."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails
from wtforms import (
    BooleanField,
    Field,
    FieldList,
    FormField,
    HiddenField,
    StringField,
    TextAreaField,
)

from noticebar.broadcasts.composer.time_field import TimeField
from noticebar.broadcasts.composer.translations import TranslatedForm, TranslationRow, as_rows
from noticebar.broadcasts.content import (
    MAX_TRANSLATIONS,
    TIMES,
    WINDOW,
    InvalidBroadcast,
    NewBroadcast,
    Translation,
    check,
    content_of,
    window_moved,
)
from noticebar.broadcasts.models import Broadcast
from noticebar.broadcasts.typed_times import UnclearTime
from noticebar.broadcasts.user_tags import joined, split
from noticebar.core import clock
from noticebar.core.translation import N_, _, ngettext
from noticebar.preferences.zones import zone_named

_LISTS = ("tags", "paths")
_translation = TypeAdapter(Translation).validate_python
_MISMATCHES = {
    "before": N_("“%(field)s” is before “%(other)s”."),
    "same": N_("“%(field)s” is the same as “%(other)s”."),
    "missing": N_("“%(field)s” is needed with “%(other)s”."),
    "blank": N_("Give the broadcast a title."),
    "past": N_("“%(field)s” is in the past, so nobody would see the broadcast."),
}


class ComposerForm(TranslatedForm):
    level = StringField(N_("Type"), default="info")
    title = StringField(N_("Title"), default="")
    message = TextAreaField(N_("Message"), default="")
    translations = FieldList(
        FormField(TranslationRow), N_("Translations"), max_entries=MAX_TRANSLATIONS
    )
    work_starts_at = TimeField(N_("Work starts"))
    work_ends_at = TimeField(N_("Work ends"))
    starts_at = TimeField(N_("Show from"))
    ends_at = TimeField(N_("Show until"))
    timezone = StringField(N_("Time zone"), default="UTC")
    #: The zone that the times were filled in for, which `timezone` may have left since.
    filled_in_zone = HiddenField(default="UTC")
    audience = StringField(N_("Audience"), default="users")
    # Translators: labels that an app gives its users, such as their organisation.
    tags = StringField(N_("Tags"), default="")
    paths = StringField(N_("Pages"), default="")
    dismissible = BooleanField(N_("People can dismiss it"), default=True)
    show_again = BooleanField(N_("Show it again to people who dismissed it"))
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
        lists = {name: joined(content[name]) for name in _LISTS}
        form = cls(
            data={**content, **lists, "translations": as_rows(content["translations"])},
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

    @property
    def rows(self) -> list[TranslationRow]:
        return [entry.form for entry in self.translations]

    @property
    def inputs(self) -> dict[str, Field]:
        """Every field by its name, those of the translations too."""
        return {field.name: field for form in (self, *self.rows) for field in form}

    def read(self, *, draft: bool) -> tuple[dict[str, Any], dict[str, str]]:
        """The content as far as it can be understood, and what is wrong with each field."""
        content, problems = self._read_times()
        content["draft"] = draft
        for name in ("title", "message", "level", "audience", "dismissible"):
            content[name] = self[name].data
        content |= self._read_lists(problems) | {"translations": self._read_translations(problems)}
        # A form that lacks these fields, such as a host's own copy, must not widen a broadcast.
        if self.base and not self.tags.raw_data:
            content |= self.base.model_dump(include={*_LISTS, "translations"})
        try:
            content = content_of(NewBroadcast(**content))
        except ValidationError as error:
            for problem in error.errors():
                name = str(problem["loc"][0])
                problems[name] = _sentence_for(name, problem)
                content[name] = None if name in (*TIMES, *_LISTS) else ""
        if problems.keys().isdisjoint([*TIMES, "timezone"]):
            try:
                check(content, self.base if self.version.data else None, clock.now())
            except InvalidBroadcast as error:
                problems[error.field] = self.sentence_for(error)
        return content, problems

    def sentence_for(self, error: InvalidBroadcast) -> str:
        field, other = (self[name or error.field].label.text for name in (error.field, error.other))
        return _(_MISMATCHES[error.reason], field=field, other=other)

    def preselect_show_again(self, content: Mapping[str, Any]) -> bool:
        """Tick it when the work is moved, and untick it when it is moved back. Say if it did."""
        if not (self.base and self.version.data) or sum(not content[end] for end in WINDOW) == 1:
            return False
        moved = window_moved(self.base, content)
        if moved == bool(self.show_again_offered.data):
            return False
        self.show_again.data, self.show_again_offered.data = moved, "1" if moved else ""
        return True

    def _read_lists(self, problems: dict[str, str]) -> dict[str, list[str] | None]:
        lists = {name: sorted(set(split(self[name].data or ""))) or None for name in _LISTS}
        for name, entries in lists.items():
            if not entries and (self[name].data or "").strip():
                problems[name] = _("There is nothing between the commas. Add to it, or empty it.")
        return lists

    def _read_translations(self, problems: dict[str, str]) -> dict[str, Any]:
        translations: dict[str, Any] = {}
        for row in self.rows:
            if row.is_blank:
                continue
            if not row.locale or row.locale in translations:
                problems[row.language.name] = _("Choose a language that has no translation yet.")
                continue
            text = {"title": row.title.data or "", "message": row.message.data or ""}
            try:
                translations[row.locale] = _translation(text)
            except ValidationError as error:
                for problem in error.errors():
                    name = str(problem["loc"][-1])
                    problems[row[name].name] = _sentence_for(name, problem)
        return translations

    def _read_times(self) -> tuple[dict[str, Any], dict[str, str]]:
        times: dict[str, Any] = dict.fromkeys(TIMES)
        if (zone := self.zone) is None:
            return times, {"timezone": _("Choose a time zone by its name, such as Europe/Berlin.")}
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
            return _("Give the broadcast a title.")
        case "string_too_long":
            length, limit = len(problem["input"]), problem["ctx"]["max_length"]
            return ngettext(
                "That is %(num)s character. The limit is %(limit)s.",
                "That is %(num)s characters. The limit is %(limit)s.",
                length,
                limit=limit,
            )
        case "too_long":
            return _(
                "That is too many. The limit is %(limit)s.", limit=problem["ctx"]["max_length"]
            )
        case "literal_error":
            return _("Choose one of these.")
        case "blank":
            return _("Give the broadcast a title.")
        case "path":
            return _("Each page must start with / and have no ? or #, as in /projects/*.")
    if name in TIMES:
        return _("The year must be between 2 and 9998.")
    return _("This has a character that cannot be stored, such as NUL.")
