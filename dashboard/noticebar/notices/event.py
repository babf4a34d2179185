"""One thing that happened, as a producer reports it."""

from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from noticebar.core.fields import Expiry, Key, Name, UserId
from noticebar.notices.models import Origin
from noticebar.notices.payload import Payload


class Event(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    user_ids: list[UserId]
    kind: Name
    data: Payload = "null"
    key: Key | None = None
    force: bool = False
    dedupe_key: Key | None = None
    group_key: Key | None = None
    expires_at: Expiry | None = None
    #: Who sent it, for kinds to see.
    origin: Origin = "app"
    #: Store it even for a user who has turned its category off or muted its group.
    always_store: bool = False
    #: False keeps it in the app: no channel sends it.
    use_channels: bool = True
    #: A forced rewrite that gives no expiry keeps the one that the notice has.
    keep_expiry: bool = False

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.key is not None and self.group_key is not None:
            raise ValueError("key and group_key cannot be used together: choose one")
        return self
