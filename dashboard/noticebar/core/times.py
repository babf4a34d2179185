"""Dates and times in the recipient's language. In a page, the browser puts them in their zone."""

from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from math import inf
from typing import Literal
from zoneinfo import ZoneInfo

from babel import Locale, dates
from markupsafe import Markup, escape

from noticebar.core import clock
from noticebar.core.locales import ENGLISH, cldr
from noticebar.core.rendering import render_context
from noticebar.core.translation import _, current_locale

_Unit = Literal["year", "day", "hour", "minute"]
_UNITS: dict[_Unit, int] = {
    "year": 31_536_000,
    "day": 86_400,
    "hour": 3_600,
    "minute": 60,
}


def relative_words(instant: datetime) -> str:
    """Such as "in 3 hours" or "2 days ago", rounded to the nearest unit."""
    seconds = (instant - clock.now()).total_seconds()
    for unit, length in _UNITS.items():
        if abs(seconds) >= length:
            count = int(abs(seconds) / length + 0.5)
            return _span_words(count if seconds > 0 else -count, unit, current_locale())
    return _("in under a minute") if seconds > 1 else _("just now")


@lru_cache(maxsize=2048)
def _span_words(count: int, unit: _Unit, locale: str) -> str:
    span = timedelta(seconds=count * _UNITS[unit])
    return dates.format_timedelta(span, unit, inf, add_direction=True, locale=_locale(locale))


def date_words(day: date, skeleton: str = "yMMMd") -> str:
    """Such as "5 Mar 2031". A CLDR skeleton names the fields: `MMMd` leaves the year out."""
    return dates.format_skeleton(skeleton, datetime.combine(day, time()), locale=_locale())


def clock_words(at: time) -> str:
    """Such as "09:00"."""
    return dates.format_time(at, "short", locale=_locale())


def zone_words(local: datetime) -> str:
    """Such as "MEZ". Where CLDR has only an offset, it is the zone's own abbreviation."""
    name = dates.get_timezone_name(local, "short", locale=_locale())
    return name if name.isalpha() else local.tzname() or name


def moment_words(instant: datetime) -> str:
    """Such as "5 Mar 2031, 09:00 UTC", in the render context's zone."""
    local = instant.astimezone(render_context().zone or UTC)
    pattern = str(dates.get_datetime_format("medium", _locale())).replace("'", "")
    return pattern.format(f"{clock_words(local.time())} {zone_words(local)}", date_words(local))


def zone_city(name: str) -> str:
    """`Europe/Vienna` is "Wien" in German."""
    return dates.get_timezone_location(ZoneInfo(name), _locale(), return_city=True)


def relative_time(instant: datetime) -> Markup:
    return _element(instant, "relative", relative_words(instant))


def local_time(instant: datetime) -> Markup:
    return _element(instant, "local", moment_words(instant))


def _element(instant: datetime, style: str, text: str) -> Markup:
    exact = instant.isoformat(timespec="milliseconds")
    return Markup(f'<time datetime="{exact}" data-nb-time="{style}">{escape(text)}</time>')


def _locale(locale: str | None = None) -> Locale:
    # English with no region is read everywhere, so it gets the day first and a 24-hour clock.
    locale = locale or current_locale()
    return cldr("en_GB" if locale == ENGLISH else locale)
