"""Two admins edited one broadcast: what the first changed, and both edits together."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from noticebar.broadcasts.content import CONTENT, WINDOW

Content = Mapping[str, Any]
# Only maintenance has a window, and half of one is none, so these come from one admin.
_WORK = ("level", *WINDOW)


class Difference(NamedTuple):
    field: str
    before: Any
    after: Any
    #: Whether saving the merged content would undo it.
    contested: bool


def merge(base: Content, mine: Content, theirs: Content) -> tuple[Content, list[Difference]]:
    """This admin's changes on top of the other's, and what the other changed."""
    changed = {name for name in CONTENT if mine[name] != base[name]}
    if changed.intersection(_WORK):
        changed.update(_WORK)
    merged = {**theirs, **{name: mine[name] for name in changed}}
    return merged, [
        Difference(name, base[name], theirs[name], contested=merged[name] != theirs[name])
        for name in CONTENT
        if theirs[name] != base[name]
    ]
