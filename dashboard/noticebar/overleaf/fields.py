"""Ids and times as Overleaf writes them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import BeforeValidator

from noticebar.core import clock
from noticebar.core.fields import UtcTime

OBJECT_ID = "[0-9a-fA-F]{24}"
_DATE_ALONE = re.compile(r"\d{4}-\d\d-\d\d")
_NOT_A_TIME = "must be a time with its zone (2099-03-04T05:06:07Z), a date, or milliseconds"


def parse_time(value: object) -> datetime:
    """The spellings that mean one instant to JavaScript's Date, wherever it runs."""
    try:
        if isinstance(value, int | float) and not isinstance(value, bool):
            return clock.from_microseconds(0) + timedelta(milliseconds=value)
        if isinstance(value, str):
            text = value.strip().upper()
            instant = datetime.fromisoformat(text)
            if _DATE_ALONE.fullmatch(text):
                return instant.replace(tzinfo=UTC)
            if instant.tzinfo:
                return instant.astimezone(UTC)
    except (ValueError, OverflowError):
        pass
    raise ValueError(_NOT_A_TIME)


def format_time(instant: datetime) -> str:
    return instant.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


Expiry = Annotated[UtcTime, BeforeValidator(parse_time)]
