"""One document of Overleaf's collection, in relaxed or canonical Extended JSON."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationInfo, field_validator

from noticebar.core.fields import Name
from noticebar.notices.payload import MAX_DEPTH, encode_payload
from noticebar.overleaf.fields import OBJECT_ID, Expiry, format_time, parse_time

_OBJECT_ID = re.compile(OBJECT_ID)


def _object_id(value: object) -> str:
    if isinstance(value, str) and _OBJECT_ID.fullmatch(text := value.strip()):
        return text.lower()
    raise ValueError("must be an ObjectId of 24 hex digits")


#: The service stores what it was sent as JSON, so these are all the types that its documents have.
_UNWRAPPERS: dict[str, Callable[[Any], object]] = {
    "$oid": _object_id,
    "$date": lambda value: format_time(parse_time(value)),
    "$numberInt": int,
    "$numberLong": int,
    "$numberDouble": float,
}


def _plain(value: Any, depth: int = 0) -> Any:
    """Extended JSON as the JSON that Overleaf's service would list."""
    # The limit on depth is the payload's to enforce. Its values are wrapped two deep at most.
    if depth > MAX_DEPTH + 2 or not isinstance(value, dict | list):
        return value
    if isinstance(value, list):
        return [_plain(each, depth + 1) for each in value]
    fields = {name: _plain(each, depth + 1) for name, each in value.items()}
    if len(fields) != 1 or (wrapper := next(iter(fields))) not in _UNWRAPPERS:
        return fields
    try:
        return _UNWRAPPERS[wrapper](fields[wrapper])
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"has a {wrapper} that is not valid") from None


def _unwrapped(value: Any) -> Any:
    return _plain(value)


_ObjectId = Annotated[str, BeforeValidator(_object_id), BeforeValidator(_unwrapped)]


class Document(BaseModel):
    id: _ObjectId = Field(alias="_id")
    user_id: _ObjectId
    key: Name
    #: Overleaf dismisses a notification by removing this, which leaves a tombstone.
    kind: Name | None = Field(default=None, alias="templateKey")
    #: Given as an object, and held as its JSON text.
    data: str | None = Field(default=None, alias="messageOpts", validate_default=True)
    expires: Annotated[Expiry | None, BeforeValidator(_unwrapped)] = None

    @field_validator("data", mode="before")
    @classmethod
    def _as_text(cls, data: object, info: ValidationInfo) -> str | None:
        # A tombstone's payload may hold a token, and is never shown.
        return encode_payload(_plain(data)) if info.data.get("kind") else None
