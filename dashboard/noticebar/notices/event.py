"""One thing that happened, as a producer reports it."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationInfo, model_validator

from noticebar.core.fields import Expiry, Key, Name, UserId, UtcTime
from noticebar.notices.actor import CheckedActor
from noticebar.notices.kinds import kind_named
from noticebar.notices.models import Origin
from noticebar.notices.payload import Payload

#: The context for reading back an event that was accepted, even if its kind has changed since.
ACCEPTED = object()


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
    send_at: UtcTime | None = None
    actor: CheckedActor | None = None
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

    @model_validator(mode="after")
    def _outlives_its_wait(self) -> Self:
        if self.send_at and self.expires_at and self.expires_at <= self.send_at:
            raise ValueError("expires_at must be after send_at")
        return self

    @model_validator(mode="after")
    def _can_end_if_sticky(self, info: ValidationInfo) -> Self:
        if info.context is not ACCEPTED and not self.can_end and kind_named(self.kind).sticky:
            raise ValueError(f"{self.kind} is sticky, so give a key or expires_at to end it")
        return self

    @property
    def can_end(self) -> bool:
        """Whether it can end without its user."""
        return self.key is not None or self.expires_at is not None

    def likeness(self) -> tuple[object, ...]:
        """Events that are due now and agree in this can be stored by the same statements."""
        own = {"user_ids": None, "data": None, "dedupe_key": self.dedupe_key is None}
        return tuple((vars(self) | own).values())
