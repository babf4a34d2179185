"""The broadcasts' tables, and the one rule for which state a broadcast is in."""

import json
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, MappedAsDataclass, mapped_column

from noticebar.db.prepared import NOW
from noticebar.db.tables import PUBLIC_ID, Model

#: In the order of the bar.
Level = Literal["maintenance", "warning", "info"]
Audience = Literal["users", "admins", "everyone"]
NEVER = datetime(9999, 1, 1, tzinfo=UTC)


class _Json(sa.TypeDecorator[Any]):
    """Held as text, so that a host's own JSON settings for its engine do not apply."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else json.dumps(value)

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return None if value is None else json.loads(value)


class State(StrEnum):
    LIVE = "live"
    SCHEDULED = "scheduled"
    DRAFT = "draft"
    ENDED = "ended"


class Broadcast(MappedAsDataclass, Model, kw_only=True):
    __tablename__ = "noticebar_broadcasts"
    __table_args__ = (
        sa.Index("noticebar_broadcasts_by_end", "gone_at"),
        sa.Index("noticebar_broadcasts_by_serial", "serial", unique=True),
        sa.Index("noticebar_broadcasts_by_key", "key", unique=True),
    )

    id: Mapped[str] = mapped_column(PUBLIC_ID, primary_key=True)
    title: Mapped[str] = mapped_column(sa.Text)
    message: Mapped[str] = mapped_column(sa.Text)
    level: Mapped[Level] = mapped_column(sa.String(16))
    audience: Mapped[Audience] = mapped_column(sa.String(16))
    dismissible: Mapped[bool]
    draft: Mapped[bool]
    #: None only in a draft, which then starts when it is published.
    starts_at: Mapped[datetime | None]
    ends_at: Mapped[datetime | None]
    work_starts_at: Mapped[datetime | None]
    work_ends_at: Mapped[datetime | None]
    #: A program's name for it.
    key: Mapped[str | None] = mapped_column(default=None)
    #: With None it is for its whole audience, and on every page. Neither list is ever empty.
    tags: Mapped[list[str] | None] = mapped_column(_Json, default=None)
    paths: Mapped[list[str] | None] = mapped_column(_Json, default=None)
    #: A title and a message, by locale.
    translations: Mapped[dict[str, dict[str, str]] | None] = mapped_column(_Json, default=None)
    #: The earlier of its own end and the work's, or NEVER.
    gone_at: Mapped[datetime]
    #: The zone that its times were entered in, if they were.
    timezone: Mapped[str | None] = mapped_column(sa.String(64), default=None)
    #: How often it has been shown again to those who dismissed it.
    generation: Mapped[int] = mapped_column(sa.Integer, default=0)
    #: Goes up with every edit.
    version: Mapped[int] = mapped_column(sa.Integer, default=1)
    #: Its place in the order of creation.
    serial: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]
    #: Not stored: what STATE gave when the row was read.
    state: State = State.DRAFT


class Dismissal(Model):
    __tablename__ = "noticebar_broadcast_dismissals"
    __table_args__ = (sa.Index("noticebar_broadcast_dismissals_by_broadcast", "broadcast_id"),)

    user_id: Mapped[str] = mapped_column(primary_key=True)
    broadcast_id: Mapped[str] = mapped_column(PUBLIC_ID, primary_key=True)
    #: The last one that the user dismissed. A user's export has it under the column's name.
    revision: Mapped[int] = mapped_column("showing", sa.Integer)


class UserTag(Model):
    __tablename__ = "noticebar_user_tags"
    __table_args__ = (sa.Index("noticebar_user_tags_by_tag", "tag"),)

    user_id: Mapped[str] = mapped_column(primary_key=True)
    tag: Mapped[str] = mapped_column(primary_key=True)


NOT_OVER = Broadcast.gone_at > NOW
STATE = sa.case(
    (Broadcast.draft, State.DRAFT.value),
    (~NOT_OVER, State.ENDED.value),
    (Broadcast.starts_at > NOW, State.SCHEDULED.value),
    else_=State.LIVE.value,
)
