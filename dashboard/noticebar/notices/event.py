"""One thing that happened, as a producer reports it."""

from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from noticebar.core.fields import Name, UserId, UtcTime
from noticebar.notices.models import Origin
from noticebar.notices.payload import encode_payload


class Event(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    user_ids: list[UserId]
    kind: Name
    #: Given as an object, and held as its JSON text.
    data: Annotated[str, BeforeValidator(encode_payload)] = Field(default="null")
    key: Name | None = None
    force: bool = False
    dedupe_key: Name | None = None
    group_key: Name | None = None
    expires_at: UtcTime | None = None
    #: Overleaf's notices are never muted or mailed, and a forced rewrite keeps their expiry.
    origin: Origin = "app"

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.key is not None and self.group_key is not None:
            raise ValueError("key and group_key cannot be used together: choose one")
        return self
