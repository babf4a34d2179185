"""The notice, its tables, and the conditions that every query shares."""

import json
from dataclasses import dataclass, fields, replace
from datetime import datetime
from enum import IntEnum, StrEnum
from itertools import takewhile
from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy import ColumnElement
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.core import clock
from noticebar.db.prepared import NOW
from noticebar.db.tables import PUBLIC_ID, SERIAL, Model
from noticebar.notices.actor import Actor, who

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
    STICKY = 4


#: A collapsed notice's payloads before the newest, latest first, each as `[microseconds, data]`,
#: with its `actor_mark` as a third item if it has one.
#: Columns rather than a list, so that one upsert can shift them along.
EARLIER = ("earlier_1", "earlier_2", "earlier_3", "earlier_4")
_ACTORS_SHOWN = 3


class NoticeRow(Model):
    """A notice as it is stored. `Notice` is what the rest of the code, and a kind, sees of it."""

    __tablename__ = "noticebar_notices"

    serial: Mapped[int] = mapped_column(SERIAL, primary_key=True)
    id: Mapped[str] = mapped_column(PUBLIC_ID)
    user_id: Mapped[str]
    state: Mapped[str] = mapped_column(sa.String(16))
    #: The user's feed version at the last event: the sort order, and what an action has seen.
    version: Mapped[int]
    kind: Mapped[str]
    category: Mapped[str]
    priority: Mapped[int] = mapped_column(sa.SmallInteger)
    origin: Mapped[str] = mapped_column(sa.String(16))
    in_app: Mapped[bool]
    count: Mapped[int]
    key: Mapped[str | None]
    group_key: Mapped[str | None]
    #: A hash of the group key, for as long as new events collapse into this row. The key itself,
    #: with a long user id and kind, would not fit in a PostgreSQL index.
    open_group: Mapped[str | None]
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]
    expires_at: Mapped[datetime | None]
    #: It stays set after the notice has woken, for as long as that is unread.
    snoozed_until: Mapped[datetime | None]
    #: When its retention time began. NULL keeps it: it is unread in the app, or a tombstone.
    settled_at: Mapped[datetime | None]
    #: The time of the first event that `deliveries` has not picked up yet.
    news_at: Mapped[datetime | None]
    #: Whether a channel may send it: its producer allows that, and the user has not seen it.
    may_send: Mapped[bool] = mapped_column(server_default=sa.false())
    #: JSON as text: PostgreSQL's own type would reorder keys and refuse \u0000.
    data: Mapped[str | None] = mapped_column(sa.Text)
    earlier_1: Mapped[str | None] = mapped_column(sa.Text)
    earlier_2: Mapped[str | None] = mapped_column(sa.Text)
    earlier_3: Mapped[str | None] = mapped_column(sa.Text)
    earlier_4: Mapped[str | None] = mapped_column(sa.Text)
    #: The latest five different actors, as JSON: `[[id, name, mark], …]`.
    actors: Mapped[str | None] = mapped_column(sa.Text)
    actor_count: Mapped[int] = mapped_column(server_default="0")
    #: Whose `data` it is: the `first_version` of a row in `noticebar_actors`.
    actor_mark: Mapped[int | None]
    #: What a dismissal on a page took away, as JSON, for as long as Undo is offered.
    undo: Mapped[str | None] = mapped_column(sa.Text)
    undo_until: Mapped[datetime | None]


notices = NoticeRow.__table__


def in_state(state: State) -> ColumnElement[bool]:
    # A literal, because a planner cannot match a parameter to a partial index.
    return NoticeRow.state == sa.literal_column(f"'{state}'")


UNREAD = in_state(State.UNREAD)
HOLDS_KEY = NoticeRow.key.is_not(None) & ~in_state(State.RESOLVED)
GROUP_IS_OPEN = NoticeRow.open_group.is_not(None)
#: What `unread_counts` counts.
COUNTED = UNREAD & NoticeRow.in_app
NOT_DISMISSED = ~in_state(State.DISMISSED)
EXPIRED = NoticeRow.expires_at <= NOW
UNEXPIRED = NoticeRow.expires_at.is_(None) | ~EXPIRED
SNOOZED = NoticeRow.snoozed_until > NOW
AWAKE = NoticeRow.snoozed_until.is_(None) | ~SNOOZED
WOKEN = NoticeRow.snoozed_until <= NOW
#: In the banner, the bell and the centre's unread list.
WAITING = COUNTED & UNEXPIRED & AWAKE
#: Its user cannot read, dismiss or snooze it.
STICKY = UNREAD & (NoticeRow.priority == sa.literal_column(str(Priority.STICKY.value)))
NO_ACTORS: dict[str, Any] = {"actors": None, "actor_count": 0}
NO_UNDO: dict[str, Any] = {"undo": None, "undo_until": None}


def _index(name: str, columns: str, where: Any = None, unique: bool = False) -> None:
    name, named = f"noticebar_notices_{name}", (notices.c[column] for column in columns.split())
    sa.Index(name, *named, unique=unique, sqlite_where=where, postgresql_where=where)


_index("by_id", "id", unique=True)
_index("by_key", "key user_id", HOLDS_KEY, unique=True)
_index("by_open_group", "user_id open_group kind", GROUP_IS_OPEN, unique=True)
_index("by_user", "user_id state in_app version")
_index("by_category", "user_id category state in_app version")
_index("by_priority", "user_id priority version", COUNTED)
_index("by_creation", "user_id created_at serial", UNREAD & NoticeRow.key.is_not(None))
_index("by_group", "user_id group_key", UNREAD & NoticeRow.group_key.is_not(None))
_index("by_user_expiry", "user_id expires_at", NoticeRow.expires_at.is_not(None))
_index("by_snooze", "user_id snoozed_until", NoticeRow.snoozed_until.is_not(None))
_index("by_expiry", "expires_at", NoticeRow.expires_at.is_not(None))
_index("by_settling", "settled_at", NoticeRow.settled_at.is_not(None))
_index("by_undo", "undo_until", NoticeRow.undo_until.is_not(None))
_index("by_news", "news_at", NoticeRow.news_at.is_not(None))


class UnreadCountRow(Model):
    """Kept by triggers on `notices`, so the bell costs the same however many there are."""

    __tablename__ = "noticebar_unread_counts"
    __table_args__ = ({"sqlite_with_rowid": False},)

    user_id: Mapped[str] = mapped_column(primary_key=True)
    unread: Mapped[int]


class EventRow(Model):
    """Dedupe keys outlive their notice, and a collapsed notice has many."""

    __tablename__ = "noticebar_events"
    __table_args__ = (sa.Index("noticebar_events_by_time", "at"), {"sqlite_with_rowid": False})

    user_id: Mapped[str] = mapped_column(primary_key=True)
    dedupe_key: Mapped[str] = mapped_column(primary_key=True)
    notice_id: Mapped[str | None] = mapped_column(PUBLIC_ID)
    at: Mapped[datetime]


unread_counts, events = UnreadCountRow.__table__, EventRow.__table__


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
    #: The latest three different ones, latest first.
    actors: tuple[Actor, ...] = ()
    actor_count: int = 0
    #: It must be answered, so its user cannot read, dismiss or snooze it.
    sticky: bool = False
    #: The actor of `data`, and then of each of `earlier`. Empty if it has no actors.
    event_actors: tuple[Actor | None, ...] = ()

    @property
    def who(self) -> str:
        return who(self.actors, self.actor_count)

    def by(self, actor: Actor | None) -> "Notice":
        """As if it had this actor alone, or none."""
        return replace(self, actors=(actor,) if actor else (), actor_count=int(bool(actor)))

    def listed_at(self, now: datetime) -> datetime:
        """The time of its last event, or of its return from a snooze."""
        woke = self.snoozed_until
        return woke if woke and self.updated_at < woke <= now else self.updated_at

    @classmethod
    def from_row(cls, row: Any) -> "Notice":
        """Build one from a row that starts with NOTICE_COLUMNS."""
        notice_id, user_id, state, *plain, data = row[: len(_FIELDS)]
        *stored, actors, actor_count, mark, sticky = row[len(_FIELDS) : len(NOTICE_COLUMNS)]
        if state == State.DISMISSED:
            # They are only kept for Undo.
            actors, actor_count = None, 0
        earlier = [json.loads(event) for event in stored if event]
        latest: tuple[Actor, ...] = ()
        event_actors: tuple[Actor | None, ...] = ()
        if actors:
            kept = [(Actor(*each[:2]), each[2:]) for each in json.loads(actors)]
            latest = tuple(actor for actor, _ in kept[:_ACTORS_SHOWN])
            event_actors = tuple(
                next((actor for actor, theirs in kept if marked and theirs == marked), None)
                for marked in ([mark], *(event[2:] for event in earlier))
            )
        return cls(
            notice_id,
            user_id,
            State(state),
            *plain,
            data=json.loads(data) if data else None,  # type: ignore[misc]
            earlier=[(clock.from_microseconds(at), payload) for at, payload, *_ in earlier],
            actors=latest,
            actor_count=actor_count,
            sticky=bool(sticky),
            event_actors=event_actors,
        )


_FIELDS = list(takewhile("earlier".__ne__, (field.name for field in fields(Notice))))
NOTICE_COLUMNS: list[Any] = [
    *notices.c[*_FIELDS, *EARLIER, "actors", "actor_count", "actor_mark"],
    STICKY.label("sticky"),
]
