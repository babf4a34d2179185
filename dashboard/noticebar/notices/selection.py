"""Which notices the centre or the popover is asked to show."""

from collections.abc import Mapping
from typing import Any, Literal

from flask import abort, url_for
from pydantic import BaseModel, Field, ValidationError

from noticebar.core.fields import Name, describe


class Selection(BaseModel):
    show: Literal["all", "unread", "snoozed"] = "all"
    category: Name | None = None
    before: int | None = Field(default=None, ge=0, lt=2**63)

    @property
    def is_default(self) -> bool:
        return self == Selection()

    def url(self, endpoint: str, **changes: Any) -> str:
        changed = self.model_copy(update=changes)
        return url_for(endpoint, **changed.model_dump(exclude_defaults=True))


def selection_in(values: Mapping[str, str]) -> Selection:
    try:
        return Selection.model_validate({name: value for name, value in values.items() if value})
    except ValidationError as error:
        abort(400, describe(error))
