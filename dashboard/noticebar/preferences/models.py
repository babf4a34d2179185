"""What each user has chosen. No row means the operator's default."""

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.db.tables import Model

#: The category of a choice that covers all categories, later ones too.
EVERY_CATEGORY = ""
#: The app itself is chosen like a channel.
IN_APP = "in_app"
EMAIL = "email"


class ChoiceRow(Model):
    __tablename__ = "noticebar_choices"

    user_id: Mapped[str] = mapped_column(primary_key=True)
    category: Mapped[str] = mapped_column(primary_key=True)
    channel: Mapped[str] = mapped_column(sa.String(64), primary_key=True)
    enabled: Mapped[bool | None]
    #: It stays while the channel is off, so that what is waiting keeps its time.
    cadence: Mapped[str | None] = mapped_column(sa.String(16))
    #: The user's feed version when it was made. Of two choices that apply, the later wins.
    version: Mapped[int]


class MutedGroupRow(Model):
    __tablename__ = "noticebar_muted_groups"

    user_id: Mapped[str] = mapped_column(primary_key=True)
    group_key: Mapped[str] = mapped_column(primary_key=True)
    #: The title of the notice that was muted. A group muted through the API has none.
    label: Mapped[str | None]


class ProfileRow(Model):
    __tablename__ = "noticebar_profiles"

    user_id: Mapped[str] = mapped_column(primary_key=True)
    email: Mapped[str | None] = mapped_column(sa.String(320))
    name: Mapped[str | None]
    timezone: Mapped[str | None] = mapped_column(sa.String(64))
    digest_hour: Mapped[int | None] = mapped_column(sa.Integer)
    quiet_from: Mapped[int | None] = mapped_column(sa.Integer)
    quiet_until: Mapped[int | None] = mapped_column(sa.Integer)


class AddressRow(Model):
    __tablename__ = "noticebar_addresses"

    user_id: Mapped[str] = mapped_column(primary_key=True)
    channel: Mapped[str] = mapped_column(sa.String(64), primary_key=True)
    address: Mapped[str]


addresses = AddressRow.__table__
choices, muted_groups, profiles = ChoiceRow.__table__, MutedGroupRow.__table__, ProfileRow.__table__
