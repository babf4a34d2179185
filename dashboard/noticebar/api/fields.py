"""The strict types of a request's fields, and the shape of an answer."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from noticebar.core.fields import MAX_NAME_LENGTH, Expiry, UserId, UtcTime

Shape = TypeVar("Shape")
_STARTS_WITH_A_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Query(BaseModel):
    """Not strict, since every value in a query is text."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


def written_out(time: object) -> object:
    # Pydantic would take a number, and guess whether it is seconds or milliseconds.
    if not (isinstance(time, str) and _STARTS_WITH_A_DATE.match(time)):
        raise ValueError("must be an RFC 3339 time, such as 2031-03-04T12:00:00Z")
    return time


Time = Annotated[UtcTime, Field(strict=False), BeforeValidator(written_out)]
ExpiryTime = Annotated[Expiry, Field(strict=False), BeforeValidator(written_out)]
UserIdOrNumber = Annotated[
    UserId,
    WithJsonSchema({"type": ["string", "integer"], "minLength": 1, "maxLength": MAX_NAME_LENGTH}),
]


class PageQuery(Query):
    limit: int = Field(50, ge=1, le=200)
    # Eighteen digits always fit a column.
    cursor: str | None = Field(None, pattern="^[0-9]{1,18}$", description="The last page's `next`.")

    @property
    def before(self) -> int | None:
        return None if self.cursor is None else int(self.cursor)


def as_cursor(before: int | None) -> str | None:
    return None if before is None else str(before)


def fields_of(source: object, shape: type[Shape]) -> Shape:
    """The attributes that an answer's TypedDict names, and no others."""
    return shape(**{name: getattr(source, name) for name in shape.__annotations__})
