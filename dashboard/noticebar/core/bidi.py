"""Keeps a value that is printed as text from reordering the sentence around it."""

from typing import TypeVar

import regex

Text = TypeVar("Text", bound=str)

_OPEN, _CLOSE = "\N{FIRST STRONG ISOLATE}", "\N{POP DIRECTIONAL ISOLATE}"
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Control}]")
_LEFT_TO_RIGHT = regex.compile(r"[\p{Bidi_Class=L}\p{Bidi_Control}]")
_ISOLATES = regex.compile("[\u2066-\u2069]")


def isolated(text: Text, direction: str) -> Text:
    """For a sentence that runs in `direction`. Unchanged, unless the text runs the other way."""
    against = _LEFT_TO_RIGHT if direction == "rtl" else _RIGHT_TO_LEFT
    if not against.search(text):
        return text
    return type(text)(f"{_OPEN}{_balanced(text)}{_CLOSE}")


def _balanced(text: str) -> str:
    # An isolate that the text leaves open, or closes unopened, would break out of ours.
    depth = 0

    def kept(mark: regex.Match[str]) -> str:
        nonlocal depth
        if mark[0] == _CLOSE and depth == 0:
            return ""
        depth += -1 if mark[0] == _CLOSE else 1
        return mark[0]

    return _ISOLATES.sub(kept, text) + _CLOSE * depth
