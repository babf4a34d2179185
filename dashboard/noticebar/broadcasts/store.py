"""Creating, reading, editing and deleting broadcasts, for the composer, the command and the API.

    broadcast = store.create(NewBroadcast(title="Upgrade tonight", level="warning"))
    store.update(broadcast.id, BroadcastPatch(message="From 22:00", version=broadcast.version))

Building either model raises pydantic's ValidationError for a wrong field. The functions raise
InvalidBroadcast for fields that do not go together, NoSuchBroadcast and Conflict.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.broadcasts.content import (
    TIMES,
    BroadcastPatch,
    InvalidBroadcast,
    NewBroadcast,
    check,
    content_of,
    gone_at,
    window_moved,
)
from noticebar.broadcasts.models import NOT_OVER, STATE, Broadcast, Dismissal, State
from noticebar.core import clock
from noticebar.core.ids import new_id
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.prepared import values_for

__all__ = ["Broadcast", "BroadcastPatch", "InvalidBroadcast", "NewBroadcast", "State"]
_AS_STATE = sa.Enum(State, native_enum=False, values_callable=lambda states: list(map(str, states)))
_SELECT = sa.select(Broadcast.__table__, sa.type_coerce(STATE, _AS_STATE).label("state"))


class NoSuchBroadcast(LookupError):
    def __init__(self) -> None:
        super().__init__("That broadcast is no longer there.")


class Conflict(Exception):
    """Somebody else saved it first. `current` is what they left."""

    def __init__(self, current: Broadcast) -> None:
        super().__init__(f"The broadcast has changed, and is now at version {current.version}.")
        self.current = current


class Saved(NamedTuple):
    broadcast: Broadcast
    #: In the words of a notice's outcome.
    status: Literal["created", "replaced", "duplicate"]


class Page(NamedTuple):
    broadcasts: list[Broadcast]
    #: The `before` of the next page, if there is one.
    next: int | None


def get(broadcast_id: str) -> Broadcast:
    with runtime().database.read() as connection:
        return _get(connection, broadcast_id)


def with_key(connection: Connection, key: str | None) -> Broadcast | None:
    found = _read(connection, _SELECT.where(Broadcast.key == key), clock.now()) if key else []
    return found[0] if found else None


def page(*, state: State | None = None, before: int | None = None, size: int = 25) -> Page:
    """The last created first."""
    query = _SELECT.order_by(Broadcast.serial.desc()).limit(size + 1)
    if state:
        query = query.where(sa.literal(str(state)) == STATE)
    if before is not None:
        query = query.where(Broadcast.serial < before)
    with runtime().database.read() as connection:
        found = _read(connection, query, clock.now())
    return Page(found[:size], found[size - 1].serial if len(found) > size else None)


def live_or_scheduled(connection: Connection, now: datetime) -> list[Broadcast]:
    """The latest to start first."""
    query = _SELECT.where(NOT_OVER, ~Broadcast.draft)
    order = Broadcast.starts_at.desc(), Broadcast.serial.desc()
    return _read(connection, query.order_by(*order), now)


def create(
    new: NewBroadcast, *, broadcast_id: str | None = None, timezone: str | None = None
) -> Broadcast:
    """A caller that chooses the id beforehand gets a Conflict, not a twin, if it calls twice."""
    with runtime().database.write() as connection:
        return put(connection, new, broadcast_id=broadcast_id, timezone=timezone).broadcast


def put(
    connection: Connection,
    new: NewBroadcast,
    *,
    broadcast_id: str | None = None,
    timezone: str | None = None,
) -> Saved:
    """Create it, or change the one that has its key."""
    # Before the lock, since taking that makes every process read the broadcasts again.
    if (old := with_key(connection, new.key)) and _says_the_same(new, old):
        return Saved(old, "duplicate")
    serial = feed.mark_broadcasts_changed(connection)
    if old := with_key(connection, new.key):
        if _says_the_same(new, old):
            return Saved(old, "duplicate")
        # Only when asked: a script that works out its times anew would do it each time it ran.
        content, show_again = content_of(old) | _repeated(new, old), bool(new.show_again)
        return Saved(_change(connection, old, content, show_again, timezone), "replaced")
    broadcast_id = broadcast_id or new_id()
    with suppress(NoSuchBroadcast):
        raise Conflict(_get(connection, broadcast_id))
    values = _columns(content_of(new) | new.stated(), old=None)
    values |= {"id": broadcast_id, "serial": serial, "created_at": values["updated_at"]}
    connection.execute(sa.insert(Broadcast).values(**values, key=new.key, timezone=timezone))
    return Saved(_get(connection, broadcast_id), "created")


def update(broadcast_id: str, patch: BroadcastPatch, *, timezone: str | None = None) -> Broadcast:
    with _locked(broadcast_id, patch.version) as (connection, old):
        content = content_of(old) | patch.stated()
        show_again = window_moved(old, content) if patch.show_again is None else patch.show_again
        return _change(connection, old, content, show_again, timezone)


def end(broadcast_id: str) -> Broadcast:
    """Take it down now. A draft, or one that has ended, stays as it is."""
    with _locked(broadcast_id) as (connection, old):
        return _end(connection, old)


def end_by_key(connection: Connection, key: str) -> Broadcast | None:
    """Like `end`. None if there was none to end."""
    feed.mark_broadcasts_changed(connection)
    old = with_key(connection, key)
    return old if old and _end(connection, old) is not old else None


def delete(broadcast_id: str, *, version: int | None = None) -> None:
    with _locked(broadcast_id, version) as (connection, _):
        # This one first: it waits for dismissals that are being written.
        connection.execute(sa.delete(Broadcast).where(Broadcast.id == broadcast_id))
        connection.execute(sa.delete(Dismissal).where(Dismissal.broadcast_id == broadcast_id))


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


def _says_the_same(new: NewBroadcast, old: Broadcast) -> bool:
    return not new.show_again and content_of(old) | _repeated(new, old) == content_of(old)


def _repeated(new: NewBroadcast, old: Broadcast) -> dict[str, Any]:
    """What a second call with the key changes."""
    stated = new.stated()
    if old.state is State.ENDED:
        # It keeps all that could revive it, and the level that goes with its window of work.
        fixed = {*TIMES, "draft", *(["level"] if old.work_starts_at else [])}
        return {name: value for name, value in stated.items() if name not in fixed}
    if old.state is State.LIVE and stated.get("starts_at") is None:
        stated.pop("starts_at", None)
    return stated


def _change(
    connection: Connection,
    old: Broadcast,
    content: dict[str, Any],
    show_again: bool,
    timezone: str | None,
) -> Broadcast:
    values = _columns(content, old)
    values |= {"generation": old.generation + show_again, "timezone": timezone or old.timezone}
    new = _save(connection, old, values)
    if old.gone_at <= new.updated_at < new.gone_at and not show_again:
        # Open tabs have forgotten who dismissed it, since it was over.
        dismissers = sa.select(Dismissal.user_id).where(Dismissal.broadcast_id == old.id)
        feed.mark_changed(connection, connection.scalars(dismissers).all())
    return new


def _end(connection: Connection, old: Broadcast) -> Broadcast:
    if old.state in (State.DRAFT, State.ENDED):
        return old
    now = clock.now()
    values = dict.fromkeys(["ends_at", "gone_at", "updated_at"], now)
    return _save(connection, old, values | {"starts_at": min(old.starts_at or now, now)})


def _columns(content: dict[str, Any], old: Broadcast | None) -> dict[str, Any]:
    now = clock.now()
    # A program may record one that is over, or end one by its time. A person never means that.
    check(content, old, now, may_be_over=True)
    starts_at = content["starts_at"] or (None if content["draft"] else now)
    return content | {"starts_at": starts_at, "gone_at": gone_at(content), "updated_at": now}


def _save(connection: Connection, old: Broadcast, values: dict[str, Any]) -> Broadcast:
    change = sa.update(Broadcast).where(Broadcast.id == old.id)
    connection.execute(change.values(**values, version=old.version + 1))
    return _get(connection, old.id)


def _read(connection: Connection, query: sa.Executable, now: datetime) -> list[Broadcast]:
    rows = connection.execute(query, values_for(now=now))
    return [Broadcast(**row._asdict()) for row in rows]


def _get(connection: Connection, broadcast_id: str) -> Broadcast:
    if found := _read(connection, _SELECT.where(Broadcast.id == broadcast_id), clock.now()):
        return found[0]
    raise NoSuchBroadcast
