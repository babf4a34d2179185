"""The delivery log: why did this user get this, or not?"""

from datetime import datetime

from flask import Blueprint
from pydantic import Field
from typing_extensions import TypedDict

from noticebar.api.fields import PageQuery, as_cursor, fields_of
from noticebar.core.fields import Name
from noticebar.core.runtime import runtime
from noticebar.notices import history_search

bp = Blueprint("Delivery log", __name__)


class LogEntry(TypedDict):
    at: datetime
    user_id: str
    notice_id: str | None
    kind: str | None
    key: str | None
    group_key: str | None
    dedupe_key: str | None
    outcome: str
    reason: str | None
    channel: str | None


class LogPage(TypedDict):
    items: list[LogEntry]
    next: str | None


class LogQuery(PageQuery):
    user_id: Name | None = None
    key: Name | None = Field(None, description="A key, a group key or a dedupe key.")


@bp.get("/log")
def search_log(query: LogQuery) -> LogPage:
    """List what became of each event, and why, newest first."""
    with runtime().database.read() as connection:
        found = history_search.search(
            connection, user_id=query.user_id, key=query.key, before=query.before, size=query.limit
        )
    return LogPage(
        items=[fields_of(entry, LogEntry) for entry in found.entries],
        next=as_cursor(found.next),
    )
