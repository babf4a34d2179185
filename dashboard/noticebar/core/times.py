"""Times in pages. The HTML is the same for every reader; the browser puts it in their zone."""

from datetime import UTC, datetime

from markupsafe import Markup

from noticebar.core import clock
from noticebar.core.rendering import render_context

_UNITS = [("year", 31_536_000), ("day", 86_400), ("hour", 3_600), ("minute", 60)]


def relative_words(instant: datetime) -> str:
    """Such as "in 3 hours" or "2 days ago", rounded to the nearest unit."""
    seconds = (instant - clock.now()).total_seconds()
    for unit, length in _UNITS:
        if abs(seconds) >= length:
            count = int(abs(seconds) / length + 0.5)
            span = f"{count} {unit}{'' if count == 1 else 's'}"
            return f"in {span}" if seconds > 0 else f"{span} ago"
    return "in under a minute" if seconds > 1 else "just now"


def relative_time(instant: datetime) -> Markup:
    return _element(instant, "relative", relative_words(instant))


def local_time(instant: datetime) -> Markup:
    local = instant.astimezone(render_context().zone or UTC)
    return _element(instant, "local", f"{local.day} {local:%b %Y, %H:%M %Z}")


def _element(instant: datetime, style: str, text: str) -> Markup:
    moment = instant.isoformat(timespec="milliseconds")
    return Markup(f'<time datetime="{moment}" data-nb-time="{style}">{text}</time>')
