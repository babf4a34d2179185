"""Creating, reading, editing and deleting broadcasts, for the composer, the command and the API.

    broadcast = store.create(NewBroadcast(title="Upgrade tonight", level="warning"))
    store.update(broadcast.id, BroadcastPatch(message="From 22:00", version=broadcast.version))

Building either model raises pydantic's ValidationError for a wrong field. The functions raise
InvalidBroadcast for fields that do not go together, NoSuchBroadcast and Conflict.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.broadcasts.content import (
    BroadcastPatch,
    InvalidBroadcast,
    NewBroadcast,
    check,
    content_of,
    gone_at,
    window_moved,
)
from noticebar.broadcasts.models import (
    SELECT_BROADCASTS,
    STATE,
    Broadcast,
    State,
    b,
    broadcasts,
    d,
    dismissals,
)
from noticebar.core import clock
from noticebar.core.ids import new_id
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.prepared import values_for

__all__ = [
    "Broadcast",
    "BroadcastPatch",
    "Conflict",
    "InvalidBroadcast",
    "NewBroadcast",
    "NoSuchBroadcast",
    "Page",
    "State",
    "create",
    "delete",
    "end",
    "get",
    "page",
    "update",
]


class NoSuchBroadcast(LookupError):
    def __init__(self) -> None:
        super().__init__("That broadcast is no longer there.")


class Conflict(Exception):
    """Somebody else saved it first. `current` is what they left."""

    def __init__(self, current: Broadcast) -> None:
        super().__init__(f"The broadcast has changed, and is now at version {current.version}.")
        self.current = current


class Page(NamedTuple):
    broadcasts: list[Broadcast]
    #: The `before` of the next page, if there is one.
    next: int | None


def get(broadcast_id: str) -> Broadcast:
    with runtime().database.read() as connection:
        return _get(connection, broadcast_id)


def page(*, state: State | None = None, before: int | None = None, size: int = 25) -> Page:
    """The last created first."""
    query = SELECT_BROADCASTS.order_by(b.serial.desc()).limit(size + 1)
    if state:
        query = query.where(sa.literal(str(state)) == STATE)
    if before is not None:
        query = query.where(b.serial < before)
    with runtime().database.read() as connection:
        rows = connection.execute(query, values_for(now=clock.now())).all()
    found = [Broadcast.from_row(row) for row in rows[:size]]
    return Page(found, found[-1].serial if len(rows) > size else None)


def create(
    new: NewBroadcast, *, broadcast_id: str | None = None, timezone: str | None = None
) -> Broadcast:
    """A caller that chooses the id beforehand gets a Conflict, not a twin, if it calls twice."""
    broadcast_id = broadcast_id or new_id()
    with runtime().database.write() as connection:
        serial = feed.mark_broadcasts_changed(connection)
        if existing := _find(connection, broadcast_id):
            raise Conflict(existing)
        values = _columns(content_of(new) | new.stated(), old=None)
        values |= {"id": broadcast_id, "serial": serial, "created_at": values["updated_at"]}
        connection.execute(
            broadcasts.insert().values(**values, timezone=timezone, generation=0, version=1)
        )
        return _get(connection, broadcast_id)


def update(broadcast_id: str, patch: BroadcastPatch, *, timezone: str | None = None) -> Broadcast:
    with _locked(broadcast_id, patch.version) as (connection, old):
        content = content_of(old) | patch.stated()
        show_again = window_moved(old, content) if patch.show_again is None else patch.show_again
        values = _columns(content, old)
        values |= {"generation": old.generation + show_again, "timezone": timezone or old.timezone}
        new = _save(connection, old, values)
        if old.gone_at <= new.updated_at < new.gone_at and not show_again:
            # Open tabs have forgotten who dismissed it, since it was over.
            dismissers = sa.select(d.user_id).where(d.broadcast_id == old.id)
            feed.mark_changed(connection, connection.scalars(dismissers).all())
        return new


def end(broadcast_id: str) -> Broadcast:
    """Take it down now. A draft, or one that has ended, stays as it is."""
    with _locked(broadcast_id) as (connection, old):
        if old.state in (State.DRAFT, State.ENDED):
            return old
        now = clock.now()
        values = dict.fromkeys(["ends_at", "gone_at", "updated_at"], now)
        return _save(connection, old, values | {"starts_at": min(old.starts_at or now, now)})


def delete(broadcast_id: str, *, version: int | None = None) -> None:
    with _locked(broadcast_id, version) as (connection, _):
        # This one first: it waits for dismissals that are being written.
        connection.execute(broadcasts.delete().where(b.id == broadcast_id))
        connection.execute(dismissals.delete().where(d.broadcast_id == broadcast_id))


@contextmanager
def _locked(
    broadcast_id: str, version: int | None = None
) -> Iterator[tuple[Connection, Broadcast]]:
    with runtime().database.write() as connection:
        feed.mark_broadcasts_changed(connection)
        current = _get(connection, broadcast_id)
        if version not in (None, current.version):
            raise Conflict(current)
        yield connection, current


def _columns(content: dict[str, Any], old: Broadcast | None) -> dict[str, Any]:
    now = clock.now()
    check(content, old, now)
    starts_at = content["starts_at"] or (None if content["draft"] else now)
    return content | {"starts_at": starts_at, "gone_at": gone_at(content), "updated_at": now}


def _save(connection: Connection, old: Broadcast, values: dict[str, Any]) -> Broadcast:
    change = broadcasts.update().where(b.id == old.id).values(**values, version=old.version + 1)
    connection.execute(change)
    return _get(connection, old.id)


def _find(connection: Connection, broadcast_id: str) -> Broadcast | None:
    query = SELECT_BROADCASTS.where(b.id == broadcast_id)
    row = connection.execute(query, values_for(now=clock.now())).first()
    return Broadcast.from_row(row) if row else None


def _get(connection: Connection, broadcast_id: str) -> Broadcast:
    if found := _find(connection, broadcast_id):
        return found
    raise NoSuchBroadcast
