"""The notice, its tables, and the conditions that every query shares."""

import json
from dataclasses import dataclass, fields
from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy import ColumnElement

from noticebar.core import clock
from noticebar.db.prepared import NOW
from noticebar.db.tables import NAME, PUBLIC_ID, SERIAL, Instant, metadata

Origin = Literal["app", "overleaf"]


class State(StrEnum):
    UNREAD = "unread"
    READ = "read"
    DISMISSED = "dismissed"
    RESOLVED = "resolved"


class Priority(IntEnum):
    """A notice's claim to a place in the banner."""

    NONE = 0
    ORDINARY = 1
    ASKS = 2
    ERROR = 3


#: A collapsed notice's payloads before the newest, latest first, each as `[microseconds, data]`.
#: Columns rather than a list, so that one upsert can shift them along.
EARLIER = ("earlier_1", "earlier_2", "earlier_3", "earlier_4")

notices = sa.Table(
    "noticebar_notices",
    metadata,
    sa.Column("serial", SERIAL, primary_key=True),
    sa.Column("id", PUBLIC_ID, nullable=False),
    sa.Column("user_id", NAME, nullable=False),
    sa.Column("state", sa.String(16), nullable=False),
    # The user's feed version at the last event: the sort order, and what an action has seen.
    sa.Column("version", sa.BigInteger, nullable=False),
    sa.Column("kind", NAME, nullable=False),
    sa.Column("category", NAME, nullable=False),
    sa.Column("priority", sa.SmallInteger, nullable=False),
    sa.Column("origin", sa.String(16), nullable=False),
    sa.Column("in_app", sa.Boolean, nullable=False),
    sa.Column("count", sa.BigInteger, nullable=False),
    sa.Column("key", NAME),
    sa.Column("group_key", NAME),
    # The group key again, for as long as new events collapse into this row.
    sa.Column("open_group", NAME),
    sa.Column("created_at", Instant, nullable=False),
    sa.Column("updated_at", Instant, nullable=False),
    sa.Column("expires_at", Instant),
    sa.Column("snoozed_until", Instant),
    # When its retention time began. NULL keeps it: it is unread in the app, or a tombstone.
    sa.Column("settled_at", Instant),
    # When the digests should next look at it. NULL: there is nothing to mail.
    sa.Column("mail_due_at", Instant),
    sa.Column("mailed_at", Instant),
    sa.Column("mailed_fingerprint", sa.String(64)),
    # JSON as text: PostgreSQL's own type would reorder keys and refuse \u0000.
    sa.Column("data", sa.Text),
    *(sa.Column(name, sa.Text) for name in EARLIER),
)
n = notices.c


def in_state(state: State) -> ColumnElement[bool]:
    # A literal, because a planner cannot match a parameter to a partial index.
    return n.state == sa.literal_column(f"'{state}'")


UNREAD = in_state(State.UNREAD)
HOLDS_KEY = n.key.is_not(None) & ~in_state(State.RESOLVED)
GROUP_IS_OPEN = n.open_group.is_not(None)
#: What `unread_counts` counts.
COUNTED = UNREAD & n.in_app
NOT_DISMISSED = ~in_state(State.DISMISSED)
EXPIRED = n.expires_at <= NOW
UNEXPIRED = n.expires_at.is_(None) | ~EXPIRED
SNOOZED = n.snoozed_until > NOW
AWAKE = n.snoozed_until.is_(None) | ~SNOOZED
#: In the banner, the bell and the centre's unread list.
WAITING = COUNTED & UNEXPIRED & AWAKE


def _index(name: str, *columns: Any, where: Any = None, unique: bool = False) -> None:
    name = f"noticebar_notices_{name}"
    sa.Index(name, *columns, unique=unique, sqlite_where=where, postgresql_where=where)


_index("by_id", n.id, unique=True)
_index("by_key", n.key, n.user_id, where=HOLDS_KEY, unique=True)
_index("by_open_group", n.user_id, n.open_group, n.kind, where=GROUP_IS_OPEN, unique=True)
_index("by_user", n.user_id, n.state, n.in_app, n.version)
_index("by_category", n.user_id, n.category, n.state, n.in_app, n.version)
_index("by_priority", n.user_id, n.priority, n.version, where=COUNTED)
_index("by_creation", n.user_id, n.created_at, n.serial, where=UNREAD & n.key.is_not(None))
_index("by_group", n.user_id, n.group_key, where=UNREAD & n.group_key.is_not(None))
_index("by_user_expiry", n.user_id, n.expires_at, where=n.expires_at.is_not(None))
_index("by_snooze", n.user_id, n.snoozed_until, where=n.snoozed_until.is_not(None))
_index("by_expiry", n.expires_at, where=n.expires_at.is_not(None))
_index("by_settling", n.settled_at, where=n.settled_at.is_not(None))
_index("by_mail_due", n.mail_due_at, where=n.mail_due_at.is_not(None))

#: Kept by triggers on `notices`, so the bell costs the same however many there are.
unread_counts = sa.Table(
    "noticebar_unread_counts",
    metadata,
    sa.Column("user_id", NAME, primary_key=True),
    sa.Column("unread", sa.BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

#: Dedupe keys outlive their notice, and a collapsed notice has many.
events = sa.Table(
    "noticebar_events",
    metadata,
    sa.Column("user_id", NAME, primary_key=True),
    sa.Column("dedupe_key", NAME, primary_key=True),
    sa.Column("notice_id", PUBLIC_ID),
    sa.Column("at", Instant, nullable=False),
    sa.Index("noticebar_events_by_time", "at"),
    sqlite_with_rowid=False,
)


@dataclass(slots=True)
class Notice:
    id: str
    user_id: str
    state: State
    version: int
    kind: str
    category: str
    origin: Origin
    count: int
    key: str | None
    group_key: str | None
    created_at: datetime
    updated_at: datetime
    expires_at: datetime | None
    snoozed_until: datetime | None
    data: dict[str, Any] | None
    #: The time and payload of up to four events before the newest, latest first.
    earlier: list[tuple[datetime, dict[str, Any] | None]]

    @classmethod
    def from_row(cls, row: Any) -> "Notice":
        """Build one from a row that starts with NOTICE_COLUMNS."""
        notice_id, user_id, state, *plain, data = row[: len(_FIELDS)]
        stored = row[len(_FIELDS) : len(NOTICE_COLUMNS)]
        earlier = [json.loads(event) for event in stored if event]
        return cls(
            notice_id,
            user_id,
            State(state),
            *plain,
            data=json.loads(data) if data else None,  # type: ignore[misc]
            earlier=[(clock.from_microseconds(at), payload) for at, payload in earlier],
        )


_FIELDS = [field.name for field in fields(Notice) if field.name != "earlier"]
NOTICE_COLUMNS = [n[name] for name in (*_FIELDS, *EARLIER)]
