"""Broadcasts, through the store that the composer uses."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Literal

from pydantic import Field, field_validator
from typing_extensions import TypedDict

from noticebar.api.fields import PageQuery, as_cursor, example, written_out
from noticebar.api.problems import Problem, wrong_field
from noticebar.api.routes import Routes, fields_of
from noticebar.broadcasts import store
from noticebar.broadcasts.content import TIMES
from noticebar.broadcasts.models import Audience, Level

routes = Routes("Broadcasts")
BroadcastState = Literal["draft", "scheduled", "live", "ended"]


class NewBroadcast(store.NewBroadcast):
    """A broadcast to publish, or to keep as a draft."""

    model_config = example(title="Compiles are slow", level="warning")

    @field_validator(*TIMES, mode="before")
    @classmethod
    def _is_written_out(cls, time: Any) -> object:
        return time if time is None else written_out(time)


class BroadcastPatch(store.BroadcastPatch, NewBroadcast):
    """The fields to change. One that is left out stays as it is; a time of null is cleared."""

    model_config = store.BroadcastPatch.model_config
    version: int | None = Field(
        None, strict=True, description="The version that was read. A later one answers 409."
    )


class Broadcast(TypedDict):
    id: str
    title: str
    message: str
    level: Level
    audience: Audience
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


@routes.add("GET /broadcasts", {200: BroadcastPage})
def list_broadcasts(query: BroadcastQuery) -> BroadcastPage:
    """List the broadcasts, the last created first."""
    state = store.State(query.state) if query.state else None
    page = store.page(state=state, before=query.before, size=query.limit)
    return BroadcastPage(
        items=[fields_of(each, Broadcast) for each in page.broadcasts],
        next=as_cursor(page.next),
    )


@routes.add("POST /broadcasts", {201: Broadcast})
def create_broadcast(body: NewBroadcast) -> Broadcast:
    """Publish a broadcast, unless it is a draft."""
    with _as_problems():
        return fields_of(store.create(body), Broadcast)


@routes.add("GET /broadcasts/{broadcast_id}", {200: Broadcast})
def get_broadcast(broadcast_id: str) -> Broadcast:
    """Get a broadcast."""
    with _as_problems():
        return fields_of(store.get(broadcast_id), Broadcast)


@routes.add("PATCH /broadcasts/{broadcast_id}", {200: Broadcast})
def update_broadcast(broadcast_id: str, body: BroadcastPatch) -> Broadcast:
    """Change a broadcast."""
    with _as_problems():
        return fields_of(store.update(broadcast_id, body), Broadcast)


@routes.add("POST /broadcasts/{broadcast_id}/end", {200: Broadcast})
def end_broadcast(broadcast_id: str) -> Broadcast:
    """Take a broadcast down now, and keep it."""
    with _as_problems():
        return fields_of(store.end(broadcast_id), Broadcast)


@routes.add("DELETE /broadcasts/{broadcast_id}", {204: None})
def delete_broadcast(broadcast_id: str) -> None:
    """Delete a broadcast and its dismissals."""
    with _as_problems():
        store.delete(broadcast_id)


@contextmanager
def _as_problems() -> Iterator[None]:
    try:
        yield
    except store.InvalidBroadcast as error:
        raise wrong_field(error.field, str(error)) from None
    except store.NoSuchBroadcast:
        raise Problem(404, "There is no broadcast with that broadcast_id.") from None
    except store.Conflict as error:
        raise Problem(409, str(error)) from None
