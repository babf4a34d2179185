"""Times in pages. The HTML is the same for every reader; the browser puts it in their zone."""

from datetime import UTC, datetime, timedelta

from markupsafe import Markup

from noticebar.core import clock, shelf_life

_UNITS = [("year", 31_536_000), ("day", 86_400), ("hour", 3_600), ("minute", 60)]


def relative_words(instant: datetime) -> str:
    """Such as "in 3 hours" or "2 days ago", rounded to the nearest unit."""
    now = clock.now()
    seconds = (instant - now).total_seconds()
    for unit, length in _UNITS:
        if abs(seconds) >= length:
            shelf_life.ends_at(now + (instant - now) % timedelta(seconds=length / 2))
            count = int(abs(seconds) / length + 0.5)
            span = f"{count} {unit}{'' if count == 1 else 's'}"
            return f"in {span}" if seconds > 0 else f"{span} ago"
    shelf_life.ends_at(instant + timedelta(seconds=-1 if seconds > 1 else 60))
    return "in under a minute" if seconds > 1 else "just now"


def relative_time(instant: datetime) -> Markup:
    return _element(instant, "relative", relative_words(instant))


def local_time(instant: datetime) -> Markup:
    utc = instant.astimezone(UTC)
    return _element(instant, "local", f"{utc.day} {utc:%b %Y, %H:%M} UTC")


def _element(instant: datetime, style: str, text: str) -> Markup:
    moment = instant.isoformat(timespec="milliseconds")
    return Markup(f'<time datetime="{moment}" data-nb-time="{style}">{text}</time>')
