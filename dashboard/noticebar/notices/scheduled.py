"""Notices that wait for their `send_at`, apart from all that pages and counts read."""

import json
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.core.ids import new_id
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared, among_users, as_users, given_users, param
from noticebar.db.tables import PUBLIC_ID, SERIAL, Instant, Model
from noticebar.notices import history
from noticebar.notices.event import Event
from noticebar.notices.models import events


class ScheduledRow(Model):
    __tablename__ = "noticebar_scheduled"

    serial: Mapped[int] = mapped_column(SERIAL, primary_key=True)
    user_id: Mapped[str]
    #: The rows of one call share it, and are sent together.
    call_id: Mapped[str] = mapped_column(PUBLIC_ID)
    #: Its `send_at`, or after a failure the time of the next attempt.
    due_at: Mapped[datetime]
    kind: Mapped[str]
    key: Mapped[str | None]
    group_key: Mapped[str | None]
    dedupe_key: Mapped[str | None]
    actor_id: Mapped[str | None]
    actor_name: Mapped[str | None]
    #: The event as JSON, without its users and its actor.
    event: Mapped[str] = mapped_column(sa.Text)


scheduled = ScheduledRow.__table__
#: As `history.SUBJECT`. There is no notice yet, and so no id.
SUBJECT = (ScheduledRow.user_id, sa.null(), *scheduled.c["kind", "key", "group_key"])


def _index(name: str, columns: str, where: Any = None, unique: bool = False) -> None:
    name, named = f"noticebar_scheduled_{name}", scheduled.c[tuple(columns.split())]
    sa.Index(name, *named, unique=unique, sqlite_where=where, postgresql_where=where)


_index("by_time", "due_at serial")
_index("by_user", "user_id group_key")
_index("by_key", "key user_id", ScheduledRow.key.is_not(None), unique=True)
_index("by_actor", "actor_id", ScheduledRow.actor_id.is_not(None))


def add(connection: Connection, event: Event, user_ids: Iterable[str]) -> set[str]:
    """Schedule an event, and give the users for whom its key was not scheduled already."""
    rest = event.model_dump(mode="json", exclude={"user_ids", "actor"})
    added = _insert(
        connection,
        users=as_users(user_ids),
        call_id=new_id(),
        due_at=event.send_at,
        kind=event.kind,
        key=event.key,
        group_key=event.group_key,
        dedupe_key=event.dedupe_key,
        actor_id=event.actor and event.actor.id,
        actor_name=event.actor and event.actor.name,
        event=json.dumps(rest, ensure_ascii=False),
    )
    return {row.user_id for row in added}


def remove_by_key(connection: Connection, key: str, user_ids: Iterable[str]) -> None:
    """For a forced event, which takes their place."""
    _remove_by_key(connection, key=key, users=as_users(user_ids))


def remove_by_dedupe_key(connection: Connection, event: Event) -> None:
    """For a forced event with another time. With the same time it is only a retry."""
    if event.dedupe_key is not None:
        moved = _remove_moved(connection, users=as_users(event.user_ids), **vars(event))
        free_dedupe_key(connection, event.dedupe_key, [row.user_id for row in moved])


def free_dedupe_key(connection: Connection, dedupe_key: str, user_ids: Collection[str]) -> None:
    """So that the event which was scheduled with it can claim it again, in this transaction."""
    if user_ids:
        _free(connection, users=as_users(user_ids), dedupe_key=dedupe_key)


def cancel(connection: Connection, *which: ColumnElement[bool]) -> int:
    """Callers hold the users' locks."""
    cancelled = connection.execute(scheduled.delete().where(*which).returning(*SUBJECT)).all()
    history.record(connection, cancelled, "cancelled")
    return len(cancelled)


def count(connection: Connection, which: ColumnElement[bool]) -> int:
    return int(connection.execute(sa.select(sa.func.count()).where(which)).scalar_one())


def erase_actor(connection: Connection, actor_id: str, limit: int) -> int:
    theirs = sa.select(ScheduledRow.serial).where(ScheduledRow.actor_id == actor_id).limit(limit)
    # Counted before the update, which passes over a row that is sent or cancelled meanwhile.
    if serials := connection.scalars(theirs).all():
        some = scheduled.update().where(ScheduledRow.serial.in_(serials))
        connection.execute(some.values(actor_id=None, actor_name=None))
    return len(serials)


@Prepared
def _insert(sql: Dialect) -> Any:
    names = ["call_id", "kind", "key", "group_key", "dedupe_key", "actor_id", "actor_name"]
    users = given_users(sql)
    values = [*map(param, names), param("due_at", Instant), param("event", sa.Text)]
    # SQLite needs a WHERE to tell ON CONFLICT from a join's ON.
    source = sa.select(users.c.user_id, *values).where(sa.true())
    insert = sql.insert(scheduled).from_select(["user_id", *names, "due_at", "event"], source)
    return insert.on_conflict_do_nothing(
        index_elements=[ScheduledRow.key, ScheduledRow.user_id],
        index_where=ScheduledRow.key.is_not(None),
    ).returning(ScheduledRow.user_id)


@Prepared
def _free(sql: Dialect) -> sa.Executable:
    theirs = among_users(sql, events.c.user_id)
    return events.delete().where(theirs, events.c.dedupe_key == param("dedupe_key"))


@Prepared
def _remove_by_key(sql: Dialect) -> sa.Executable:
    keyed = sa.select(ScheduledRow.serial).where(ScheduledRow.key == param("key"))
    theirs = sql.look_up(keyed, ScheduledRow.user_id, given_users(sql))
    return scheduled.delete().where(sql.among(ScheduledRow.serial, theirs.select()))


@Prepared
def _remove_moved(sql: Dialect) -> sa.Executable:
    theirs = among_users(sql, ScheduledRow.user_id)
    return (
        scheduled.delete()
        .where(theirs, ScheduledRow.dedupe_key == param("dedupe_key"))
        .where(ScheduledRow.due_at != param("send_at", Instant))
        .returning(ScheduledRow.user_id)
    )
