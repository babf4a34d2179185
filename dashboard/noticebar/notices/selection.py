"""Which notices the centre or the popover is asked to show."""

from collections.abc import Mapping
from typing import Any, Literal

from flask import abort, url_for
from pydantic import BaseModel, Field, ValidationError

from noticebar.core.fields import Name
from noticebar.core.translation import _, listed

POPOVER_SIZE, _LONGEST_POPOVER = 10, 50


class Selection(BaseModel):
    show: Literal["all", "unread", "snoozed"] = "all"
    category: Name | None = None
    before: int | None = Field(default=None, ge=0, lt=2**63)
    #: How many the popover lists, once it has grown.
    size: int | None = Field(default=None, ge=1, le=_LONGEST_POPOVER)

    @property
    def is_default(self) -> bool:
        return self == Selection()

    def longer(self, shown: int) -> int | None:
        """The popover's next size, unless it is at its longest."""
        return min(shown + POPOVER_SIZE, _LONGEST_POPOVER) if shown < _LONGEST_POPOVER else None

    def url(self, endpoint: str, zone: str | None = None, **changes: Any) -> str:
        changed = self.model_copy(update=changes)
        return url_for(endpoint, zone=zone, **changed.model_dump(exclude_defaults=True))


def selection_in(values: Mapping[str, str]) -> Selection:
    try:
        return Selection.model_validate({name: value for name, value in values.items() if value})
    except ValidationError as error:
        names = listed(str(each["loc"][0]) for each in error.errors())
        abort(400, _("%(names)s: the address has a wrong value for this.", names=names))
