"""Two admins edited one broadcast: what the first changed, and both edits together."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from noticebar.broadcasts.composer.form import AUDIENCES, LEVELS, ComposerForm
from noticebar.broadcasts.content import CONTENT, content_of
from noticebar.broadcasts.models import Broadcast
from noticebar.broadcasts.typed_times import write_time

Content = Mapping[str, Any]
_WORDS: dict[str, Mapping[Any, str]] = {
    "level": LEVELS,
    "audience": AUDIENCES,
    "dismissible": {True: "Yes", False: "No"},
    "draft": {True: "Draft", False: "Published"},
}


class Change(NamedTuple):
    label: str
    before: str
    after: str
    #: Whether the second admin gave this field another value.
    contested: bool


def already_saved(mine: Content, current: Broadcast) -> bool:
    """As it is when one form was sent twice."""
    return content_of(current) == {**mine, "starts_at": mine["starts_at"] or current.starts_at}


def merge(
    form: ComposerForm, base: Content, mine: Content, current: Broadcast
) -> tuple[ComposerForm, list[Change]]:
    """A form with this admin's changes on top of the other's, and the other's in words."""
    zone = ZoneInfo(form.zone_name or "UTC")
    both = content_of(current) | {name: mine[name] for name in CONTENT if mine[name] != base[name]}
    merged = ComposerForm.showing(both, zone, editing=current)
    merged.show_again.data = form.show_again.data
    merged.show_again_offered.data = form.show_again_offered.data
    return merged, [
        Change(
            form.label_of(name),
            _in_words(name, base[name], zone),
            _in_words(name, theirs, zone),
            contested=mine[name] not in (base[name], theirs),
        )
        for name, theirs in content_of(current).items()
        if theirs != base[name]
    ]


def _in_words(name: str, value: Any, zone: ZoneInfo) -> str:
    if isinstance(value, datetime):
        return write_time(value, zone)
    return _WORDS[name][value] if name in _WORDS else value or "None"
