"""The broadcasts' tables, and the one rule for which state a broadcast is in."""

from dataclasses import dataclass, fields
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Literal

import sqlalchemy as sa

from noticebar.db.prepared import NOW
from noticebar.db.tables import NAME, PUBLIC_ID, Instant, metadata

#: In the order of the bar.
Level = Literal["maintenance", "warning", "info"]
Audience = Literal["users", "admins", "everyone"]
NEVER = datetime(9999, 1, 1, tzinfo=UTC)

broadcasts = sa.Table(
    "noticebar_broadcasts",
    metadata,
    sa.Column("id", PUBLIC_ID, primary_key=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("message", sa.Text, nullable=False),
    sa.Column("level", sa.String(16), nullable=False),
    sa.Column("audience", sa.String(16), nullable=False),
    sa.Column("dismissible", sa.Boolean, nullable=False),
    sa.Column("draft", sa.Boolean, nullable=False),
    sa.Column("starts_at", Instant),
    sa.Column("ends_at", Instant),
    sa.Column("work_starts_at", Instant),
    sa.Column("work_ends_at", Instant),
    sa.Column("gone_at", Instant, nullable=False),
    sa.Column("timezone", sa.String(64)),
    sa.Column("generation", sa.Integer, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("serial", sa.BigInteger, nullable=False),
    sa.Column("created_at", Instant, nullable=False),
    sa.Column("updated_at", Instant, nullable=False),
    sa.Index("noticebar_broadcasts_by_end", "gone_at"),
    sa.Index("noticebar_broadcasts_by_serial", "serial", unique=True),
)
b = broadcasts.c

dismissals = sa.Table(
    "noticebar_broadcast_dismissals",
    metadata,
    sa.Column("user_id", NAME, primary_key=True),
    sa.Column("broadcast_id", PUBLIC_ID, primary_key=True),
    sa.Column("showing", sa.Integer, nullable=False),
    sa.Index("noticebar_broadcast_dismissals_by_broadcast", "broadcast_id"),
)
d = dismissals.c


class State(StrEnum):
    LIVE = "live"
    SCHEDULED = "scheduled"
    DRAFT = "draft"
    ENDED = "ended"


NOT_OVER = b.gone_at > NOW
STATE = sa.case(
    (b.draft, sa.literal_column("'draft'")),
    (~NOT_OVER, sa.literal_column("'ended'")),
    (b.starts_at > NOW, sa.literal_column("'scheduled'")),
    else_=sa.literal_column("'live'"),
)


@dataclass(frozen=True)
class Broadcast:
    id: str
    title: str
    message: str
    level: Level
    audience: Audience
    dismissible: bool
    draft: bool
    #: None only in a draft, which then starts when it is published.
    starts_at: datetime | None
    ends_at: datetime | None
    work_starts_at: datetime | None
    work_ends_at: datetime | None
    #: The earlier of its own end and the work's, or NEVER.
    gone_at: datetime
    #: The zone that its times were typed in, if they were.
    timezone: str | None
    #: How often it has been shown again to those who dismissed it.
    generation: int
    #: Goes up with every edit.
    version: int
    #: Its place in the order of creation.
    serial: int
    created_at: datetime
    updated_at: datetime
    #: When it was read.
    state: State

    @classmethod
    def from_row(cls, row: Any) -> "Broadcast":
        return cls(**{**row._asdict(), "state": State(row.state)})


SELECT_BROADCASTS = sa.select(
    *(b[field.name] for field in fields(Broadcast) if field.name != "state"), STATE.label("state")
)
