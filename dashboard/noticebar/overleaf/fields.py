"""Ids and times as Overleaf writes them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import BeforeValidator

from noticebar.core import clock

OBJECT_ID = "[0-9a-fA-F]{24}"
_EARLIEST = datetime(2, 1, 1, tzinfo=UTC)
_LATEST = datetime(9999, 12, 31, 23, 59, 59, 999_000, tzinfo=UTC)
# JavaScript's Date reaches this far from 1970, and writes a year past 9999 with a sign.
_MOST_MILLISECONDS = 8.64e15
_FAR_YEAR = re.compile(r"(\+(?!00)|-)\d{6}-\d\d-\d\dT[\d:.]+Z")
_DATE_ALONE = re.compile(r"\d{4}-\d\d-\d\d")
_NOT_A_TIME = "must be a time with its zone (2099-03-04T05:06:07Z), a date, or milliseconds"


def parse_time(value: object) -> datetime:
    """The spellings that mean one instant to JavaScript's Date, wherever it runs.

    One that is beyond Python's years means "never" or "long ago", and becomes the nearest time.
    """
    epoch = clock.from_microseconds(0)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if abs(value) <= _MOST_MILLISECONDS:
            return epoch + min(
                max(timedelta(milliseconds=value), _EARLIEST - epoch), _LATEST - epoch
            )
    elif isinstance(value, str):
        text = value.strip().upper()
        if _FAR_YEAR.fullmatch(text):
            return _LATEST if text[0] == "+" else _EARLIEST
        with suppress(ValueError):
            instant = datetime.fromisoformat(f"{text}T00Z" if _DATE_ALONE.fullmatch(text) else text)
            if instant.tzinfo:
                return min(max(instant, _EARLIEST), _LATEST).astimezone(UTC)
    raise ValueError(_NOT_A_TIME)


def format_time(instant: datetime) -> str:
    return instant.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


Expiry = Annotated[datetime, BeforeValidator(parse_time)]
