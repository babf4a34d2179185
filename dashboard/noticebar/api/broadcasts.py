"""Broadcasts, through the store that the composer uses."""

from datetime import datetime
from typing import Any, Literal

from flask import Blueprint
from pydantic import Field, field_validator
from typing_extensions import TypedDict

from noticebar.api.fields import PageQuery, as_cursor, example, fields_of, written_out
from noticebar.broadcasts import calls, store
from noticebar.broadcasts.content import TIMES, Content, Translation
from noticebar.broadcasts.models import Audience, Level

bp = Blueprint("Broadcasts", __name__)
BroadcastState = Literal["draft", "scheduled", "live", "ended"]


class _TimesWrittenOut(Content):
    @field_validator(*TIMES, mode="before")
    @classmethod
    def _is_written_out(cls, time: Any) -> object:
        return time if time is None else written_out(time)


class NewBroadcast(store.NewBroadcast, _TimesWrittenOut):
    """A broadcast to publish, or to keep as a draft."""

    model_config = example(title="Compiles are slow", level="warning")


class BroadcastPatch(store.BroadcastPatch, _TimesWrittenOut):
    """The fields to change. One that is left out stays as it is; null clears one."""

    model_config = store.BroadcastPatch.model_config
    version: int | None = Field(
        None, strict=True, description="The version that was read. A later one answers 409."
    )


class Broadcast(TypedDict):
    id: str
    key: str | None
    title: str
    message: str
    level: Level
    audience: Audience
    tags: list[str] | None
    paths: list[str] | None
    translations: dict[str, Translation] | None
    dismissible: bool
    draft: bool
    state: BroadcastState
    starts_at: datetime | None
    ends_at: datetime | None
    work_starts_at: datetime | None
    work_ends_at: datetime | None
    version: int
    created_at: datetime
    updated_at: datetime


class BroadcastPage(TypedDict):
    items: list[Broadcast]
    next: str | None


class BroadcastQuery(PageQuery):
    state: BroadcastState | None = None


@bp.get("/broadcasts")
def list_broadcasts(query: BroadcastQuery) -> BroadcastPage:
    """List the broadcasts, the last created first."""
    state = store.State(query.state) if query.state else None
    page = store.page(state=state, before=query.before, size=query.limit)
    return BroadcastPage(
        items=[fields_of(each, Broadcast) for each in page.broadcasts],
        next=as_cursor(page.next),
    )


@bp.post("/broadcasts")
def create_broadcast(body: NewBroadcast) -> tuple[Broadcast, Literal[201, 200]]:
    """Publish a broadcast, unless it is a draft.

    If one has this `key` already, the fields given are changed and the answer is 200.
    """
    saved = calls.put_now(body)
    return fields_of(saved.broadcast, Broadcast), 201 if saved.status == "created" else 200


@bp.get("/broadcasts/<broadcast_id>")
def get_broadcast(broadcast_id: str) -> Broadcast:
    """Get a broadcast."""
    return fields_of(store.get(broadcast_id), Broadcast)


@bp.patch("/broadcasts/<broadcast_id>")
def update_broadcast(broadcast_id: str, body: BroadcastPatch) -> Broadcast:
    """Change a broadcast."""
    return fields_of(store.update(broadcast_id, body), Broadcast)


@bp.post("/broadcasts/<broadcast_id>/end")
def end_broadcast(broadcast_id: str) -> Broadcast:
    """Take a broadcast down now, and keep it."""
    return fields_of(store.end(broadcast_id), Broadcast)


@bp.delete("/broadcasts/<broadcast_id>")
def delete_broadcast(broadcast_id: str) -> tuple[str, Literal[204]]:
    """Delete a broadcast and its dismissals."""
    store.delete(broadcast_id)
    return "", 204
