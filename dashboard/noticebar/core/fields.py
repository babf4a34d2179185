"""Validated values that several packages share."""

import re
from datetime import UTC, datetime
from typing import Annotated
from uuid import UUID

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BeforeValidator,
    StringConstraints,
    TypeAdapter,
    ValidationError,
)

MAX_NAME_LENGTH = 255
_LAST_TIME = datetime.max.replace(tzinfo=UTC)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Refuse what one of the two databases cannot hold, so that both behave alike."""
    if _UNSTORABLE.search(text):
        raise ValueError("must not contain a NUL character or a lone surrogate")
    return text


def folded(value: object) -> object:
    """A word as people type it: in any letter case, with stray spaces."""
    return value.strip().lower() if isinstance(value, str) else value


def id_as_text(value: object) -> object:
    is_id = isinstance(value, int | UUID) and not isinstance(value, bool)
    return str(value) if is_id else value


def _in_utc(instant: datetime) -> datetime:
    # A margin at each end leaves room to convert to any zone.
    if not 1 < instant.year < 9999:
        raise ValueError("the year must be between 2 and 9998")
    return instant.astimezone(UTC)


def _expiry_in_utc(instant: datetime) -> datetime:
    # The end of 9999 is the usual "never". West of Greenwich it lies past the last time in UTC.
    return min(instant, _LAST_TIME).astimezone(UTC) if instant.year == 9999 else _in_utc(instant)


#: A key, kind or category.
Name = Annotated[
    str,
    StringConstraints(strict=True, min_length=1, max_length=MAX_NAME_LENGTH),
    AfterValidator(storable),
]
#: A name that may be given as an `int` or a `UUID`, and is held as its text.
Key = Annotated[Name, BeforeValidator(id_as_text)]
UserId = Key
UtcTime = Annotated[AwareDatetime, AfterValidator(_in_utc)]
#: It may be too late to convert to a zone east of Greenwich.
Expiry = Annotated[AwareDatetime, AfterValidator(_expiry_in_utc)]
AnyKey = str | int | UUID
AnyUserId = AnyKey

user_id_text = TypeAdapter[str](UserId).validate_python


def describe(error: ValidationError) -> str:
    """Name each wrong field and why, without its value, which may be private."""
    problems = []
    for problem in error.errors(include_input=False)[:5]:
        field = ".".join(str(part) for part in problem["loc"])
        reason = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{field}: {reason}" if field else reason)
    return "; ".join(problems)
