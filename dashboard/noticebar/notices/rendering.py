"""What the banner, the popover and the centre need to render notices."""

from dataclasses import replace
from datetime import datetime

import regex
from flask import url_for
from markupsafe import Markup, escape

from noticebar.core import clock
from noticebar.core.text import shortened
from noticebar.notices.models import Notice
from noticebar.notices.wording import Wording, wording_for

_WORD_START = regex.compile(r"(?<!\S)[^\pL\pN\s]*+(?=\S)(\X)")


def actions_url() -> str:
    """Where every action's address starts: one url_for() in place of one for each button."""
    return url_for("noticebar.notices.read_all").rpartition("/")[0]


def excerpt(html: Markup, length: int, most_lines: int | None = None) -> Markup:
    """Markup cannot be cut safely, so what is too long becomes plain text first."""
    lines = html.splitlines() if most_lines else [html]
    kept = lines[:most_lines]
    if kept == lines and len(html) <= length:
        return html
    text = "\n".join(line.striptags() for line in kept) + ("" if kept == lines else "…")
    return html if kept == lines and len(text) <= length else escape(shortened(text, length))


def initials(name: str) -> str:
    """Of the first and last word. In a script with no capitals, two would read as a word."""
    letters = _WORD_START.findall(name) or regex.findall(r"\X", name)[:1]
    first, last = "".join(letters[:1]), "".join(letters[1:][-1:])
    return (first + last if first.lower() != first.upper() else first).upper()


def place_after(notice: Notice) -> int:
    """The `before` of a page that starts with this notice."""
    woke = notice.snoozed_until
    return max(notice.version, clock.to_microseconds(woke) if woke else 0) + 1


def latest_events(notice: Notice) -> list[tuple[datetime, Wording]]:
    """The events that a collapsed notice still holds, newest first, each worded on its own."""
    if not notice.earlier:
        return []
    single = replace(notice, count=1)
    events = [(notice.updated_at, notice.data), *notice.earlier]
    actors = notice.event_actors or [None] * len(events)
    return [
        (at, wording_for(single.by(actor), data))
        for (at, data), actor in zip(events, actors, strict=True)
    ]
