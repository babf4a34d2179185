"""A user's preferences, and a change to them, as the page and the API both see them."""

from typing import Annotated, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    field_validator,
    model_validator,
)

from noticebar.core.fields import Name, folded
from noticebar.core.runtime import runtime
from noticebar.core.settings import MailChoice
from noticebar.core.translation import _
from noticebar.preferences.columns import instant_channels
from noticebar.preferences.effective import is_required
from noticebar.preferences.zones import ZoneName

MAX_MUTED_GROUPS = 1000

Hour = Annotated[int, Field(strict=True, ge=0, le=23)]


class _Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class QuietHours(_Model):
    """Channels wait from the hour `start` until the hour `end`, in the user's time zone."""

    start: Hour
    end: Hour

    @model_validator(mode="after")
    def _leave_time_for_mail(self) -> Self:
        if self.start == self.end:
            raise ValueError(_("quiet hours must start and end at different hours"))
        return self


class Channels(_Model):
    in_app: bool
    email: MailChoice
    channels: dict[str, bool] = Field(description="Each follows `in_app` until it is set.")


class Preferences(_Model):
    categories: dict[str, Channels]
    timezone: str | None = Field(description="Null until one is chosen. Mail then goes by UTC.")
    digest_hour: int
    quiet_hours: QuietHours | None
    muted_groups: list[str]


class ChannelsPatch(_Model):
    in_app: StrictBool | None = None
    email: Annotated[MailChoice, BeforeValidator(folded)] | None = None
    channels: dict[Name, StrictBool | None] = {}

    @field_validator("channels")
    @classmethod
    def _are_set_up(cls, chosen: dict[str, bool | None]) -> dict[str, bool | None]:
        with runtime().database.read() as connection:
            known = instant_channels(connection)
        for name in sorted(chosen.keys() - known):
            raise ValueError(_("no channel called %(name)s is set up", name=repr(name)))
        return chosen


class PreferencesPatch(_Model):
    """What is left out stays as it is. Null goes back to the default."""

    categories: dict[Name, ChannelsPatch] = {}
    timezone: ZoneName | None = None
    digest_hour: Hour | None = None
    quiet_hours: QuietHours | None = None
    muted_groups: Annotated[list[Name], Field(max_length=MAX_MUTED_GROUPS)] | None = Field(
        default=None, description="Replaces the whole list."
    )

    @field_validator("categories")
    @classmethod
    def _may_be_chosen(cls, categories: dict[str, ChannelsPatch]) -> dict[str, ChannelsPatch]:
        known = runtime().categories()
        for category, channels in categories.items():
            if category not in known:
                names = {"name": repr(category), "names": ", ".join(known)}
                raise ValueError(_("there is no category %(name)s, only %(names)s", **names))
            if channels.in_app is False and is_required(category):
                raise ValueError(
                    _("%(name)s is required, so it cannot be turned off in the app", name=category)
                )
        return categories
