"""One user's notices and their actions on them, for a host that renders its own."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, Literal

from flask import Blueprint
from pydantic import Field, field_validator
from sqlalchemy import Connection
from typing_extensions import TypedDict

from noticebar.api.access import Access
from noticebar.api.fields import Body, PageQuery, Time, as_cursor, example, fields_of
from noticebar.api.sending import Counted, counted
from noticebar.core import clock
from noticebar.core.fields import Name
from noticebar.core.runtime import runtime
from noticebar.db.feed import Stamp
from noticebar.notices import inbox, listing, models, unread
from noticebar.notices.models import State

bp = Blueprint("Inbox", __name__)


class EarlierEvent(TypedDict):
    at: datetime
    data: dict[str, Any] | None


class Actor(TypedDict):
    id: str
    name: str


class Notice(TypedDict):
    """`earlier` has up to four of a collapsed notice's events before the newest, latest first.

    `actors` has the latest three different ones. No action changes a notice that is `sticky`.
    """

    id: str
    kind: str
    category: str
    data: dict[str, Any] | None
    count: int
    state: State
    key: str | None
    group_key: str | None
    version: int
    created_at: datetime
    updated_at: datetime
    expires_at: datetime | None
    snoozed_until: datetime | None
    earlier: list[EarlierEvent]
    actors: list[Actor]
    actor_count: int
    sticky: bool


class NoticePage(TypedDict):
    """`next` is the `cursor` of the next page. `stamp` names this moment, for read-all."""

    items: list[Notice]
    unread_count: int
    next: str | None
    stamp: str


class ActionResult(TypedDict):
    changed: bool
    notice: Notice
    unread_count: int


class NoticeQuery(PageQuery):
    state: Literal["all", "unread", "read", "resolved"] = "all"
    category: Name | None = None


class Action(Body):
    seen_version: Annotated[int, Field(ge=0, le=2**53)] | None = Field(
        None, description="The `version` that the user saw. A notice with later news stays unread."
    )


class Snooze(Action):
    model_config = example(until="2099-03-04T08:00:00+01:00")

    until: Time

    @field_validator("until")
    @classmethod
    def _is_ahead(cls, until: datetime) -> datetime:
        if until <= clock.now():
            raise ValueError("must be in the future")
        return until


class ReadAll(Body):
    seen_stamp: Annotated[str, Field(pattern=r"^[0-9]{1,18}-[0-9]{1,18}$")] | None = Field(
        None, description="The `stamp` of the list that the user saw. What came later stays unread."
    )
    category: Name | None = None


_WHATEVER_THEY_SAW, _EVERYTHING = Action(), ReadAll()


@bp.get("/users/<user_id>/notices")
@Access(answer_when_off=NoticePage(items=[], unread_count=0, next=None, stamp=str(Stamp(0, 0))))
def list_notices(user_id: str, query: NoticeQuery) -> NoticePage:
    """List a user's notices, newest first.

    Dismissed, expired and snoozed notices are left out.
    """
    now = clock.now()
    with runtime().database.snapshot() as connection:
        summary = unread.summary(connection, user_id, now)
        page = listing.page(
            connection,
            user_id,
            now,
            states=listing.LISTED_STATES if query.state == "all" else [State(query.state)],
            category=query.category,
            before=query.before,
            size=query.limit,
        )
    return NoticePage(
        items=[_as_json(notice) for notice in page.notices],
        unread_count=summary.unread,
        next=as_cursor(page.next),
        stamp=str(summary.stamp),
    )


@bp.get("/users/<user_id>/notices/<notice_id>")
def get_notice(user_id: str, notice_id: str) -> Notice:
    """Get one notice, in whichever state it is."""
    with runtime().database.read() as connection:
        return _find(connection, user_id, notice_id)


@bp.post("/users/<user_id>/notices/<notice_id>/read")
def read_notice(user_id: str, notice_id: str, body: Action = _WHATEVER_THEY_SAW) -> ActionResult:
    """Mark a notice as read."""
    return _act(inbox.read, user_id, notice_id, body.seen_version)


@bp.post("/users/<user_id>/notices/<notice_id>/unread")
def unread_notice(user_id: str, notice_id: str) -> ActionResult:
    """Mark a read notice as unread."""
    return _act(inbox.mark_unread, user_id, notice_id)


@bp.post("/users/<user_id>/notices/<notice_id>/dismiss")
def dismiss_notice(user_id: str, notice_id: str, body: Action = _WHATEVER_THEY_SAW) -> ActionResult:
    """Dismiss a notice, which erases its payload."""
    return _act(inbox.dismiss, user_id, notice_id, body.seen_version)


@bp.post("/users/<user_id>/notices/<notice_id>/snooze")
def snooze_notice(user_id: str, notice_id: str, body: Snooze) -> ActionResult:
    """Keep an unread notice out of lists, counts and mail until a time."""
    return _act(inbox.snooze, user_id, notice_id, body.until, body.seen_version)


@bp.post("/users/<user_id>/notices/<notice_id>/wake")
def wake_notice(user_id: str, notice_id: str) -> ActionResult:
    """End a snooze now."""
    return _act(inbox.wake, user_id, notice_id)


@bp.post("/users/<user_id>/notices/read-all")
def read_all_notices(user_id: str, body: ReadAll = _EVERYTHING) -> Counted:
    """Mark all of a user's unread notices as read."""
    seen = Stamp(*map(int, body.seen_stamp.split("-"))) if body.seen_stamp else None
    return counted(inbox.read_all(user_id, seen, body.category))


def _act(action: Callable[..., bool], user_id: str, notice_id: str, *how: object) -> ActionResult:
    changed = action(user_id, notice_id, *how)
    with runtime().database.snapshot() as connection:
        return ActionResult(
            changed=changed,
            notice=_find(connection, user_id, notice_id),
            unread_count=unread.summary(connection, user_id, clock.now()).unread,
        )


def _find(connection: Connection, user_id: str, notice_id: str) -> Notice:
    notice = listing.find(connection, user_id, notice_id, clock.now())
    if notice is None:
        raise inbox.NoSuchNotice
    return _as_json(notice)


def _as_json(notice: models.Notice) -> Notice:
    shown = fields_of(notice, Notice)
    shown["earlier"] = [EarlierEvent(at=at, data=data) for at, data in notice.earlier]
    shown["actors"] = [fields_of(actor, Actor) for actor in notice.actors]
    return shown
