"""Each notice's actors. Callers hold the locks of the notices' users.

The notice keeps their number and the latest few, so that showing it takes no join.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.core import clock
from noticebar.db import feed
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared, as_rows, param, values_for
from noticebar.db.tables import NAME, PUBLIC_ID, Model
from noticebar.notices import history
from noticebar.notices.actor import CheckedActor
from noticebar.notices.models import EARLIER, UNEXPIRED, NoticeRow, notices

#: As many as a notice has payloads, so that each of those can be worded with its own actor.
KEPT = 1 + len(EARLIER)


class ActorRow(Model):
    """Triggers delete these with their notice, and when its `actor_count` is set to 0."""

    __tablename__ = "noticebar_actors"
    __table_args__ = (
        sa.Index("noticebar_actors_by_actor", "actor_id"),
        sa.Index("noticebar_actors_by_user", "user_id"),
    )

    notice_id: Mapped[str] = mapped_column(PUBLIC_ID, primary_key=True)
    actor_id: Mapped[str] = mapped_column(primary_key=True)
    #: Whose notice it is.
    user_id: Mapped[str]
    name: Mapped[str]
    events: Mapped[int]
    #: The notice's version at their first event. It marks their payloads without naming them.
    first_version: Mapped[int]
    last_version: Mapped[int]


actors = ActorRow.__table__


def add(connection: Connection, actor: CheckedActor, notice_ids: Sequence[str]) -> None:
    """The newest event of each of these notices is this actor's."""
    ids = as_rows(zip(notice_ids))
    acted = _count_event(connection, ids=ids, actor_id=actor.id, name=actor.name)
    theirs = {row.notice_id: row for row in acted}
    rows = []
    for notice_id, shown, count in _summaries(connection, ids=ids):
        others = [each for each in json.loads(shown or "[]") if each[0] != actor.id]
        row = theirs[notice_id]
        latest = json.dumps([[actor.id, actor.name, row.first_version], *others][:KEPT])
        rows.append((notice_id, latest, count + (row.events == 1), row.first_version))
    _save_summaries(connection, rows=as_rows(rows))


def has_acted(actor_id: str) -> ColumnElement[bool]:
    """Whether a notice has an event of this actor's."""
    return sa.exists().where(ActorRow.notice_id == NoticeRow.id, ActorRow.actor_id == actor_id)


def retract(connection: Connection, actor_id: str, which: ColumnElement[bool]) -> int:
    """Take an actor's events out of some notices, and say how many notices had any."""
    # Subqueries, since a join might start from all the notices that this actor is in.
    theirs = (ActorRow.notice_id == NoticeRow.id) & (ActorRow.actor_id == actor_id)
    shares = (
        sa.select(each).where(theirs).label(each.name)
        for each in actors.c["events", "first_version"]
    )
    query = sa.select(notices, *shares).where(which, UNEXPIRED)
    found = connection.execute(query, values_for(now=clock.now())).mappings()
    rows = [row for row in found if row["events"]]
    for row in rows:
        this = NoticeRow.id == row["id"]
        if changes := _without_their_events(dict(row)):
            write: Any = notices.update().where(this).values(changes)
        else:
            write = notices.delete().where(this)
        subjects = connection.execute(write.returning(*history.SUBJECT)).all()
        history.record(connection, subjects, "actor_retracted" if changes else "retracted")
    _remove(connection, actor_id, [row["id"] for row in rows])
    return len(rows)


def erase(connection: Connection, actor_id: str, limit: int) -> int:
    """Take a person out of up to `limit` notices' actors. Their events stay, as nobody's."""
    theirs = sa.select(ActorRow.user_id, ActorRow.notice_id).where(ActorRow.actor_id == actor_id)
    if rows := connection.execute(theirs.limit(limit)).all():
        feed.mark_changed(connection, {row.user_id for row in rows})
        _remove(connection, actor_id, [row.notice_id for row in rows])
    return len(rows)


def _without_their_events(row: Mapping[str, Any]) -> dict[str, Any] | None:
    """The changes to a notice, or None if nothing of it is left."""
    mark = row["first_version"]
    earlier = [row[name] for name in EARLIER if row[name] and json.loads(row[name])[2:] != [mark]]
    changes = {"count": row["count"] - row["events"]}
    if row["actor_mark"] == mark:
        if not earlier:
            return None
        _, data, *marked = json.loads(earlier.pop(0))
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        changes |= {"data": text, "actor_mark": marked[0] if marked else None}
    return changes | dict.fromkeys(EARLIER) | dict(zip(EARLIER, earlier, strict=False))


def _remove(connection: Connection, actor_id: str, notice_ids: Sequence[str]) -> None:
    # A plain list: PostgreSQL takes a JSON one for a hundred notices, and may scan the table.
    of_these = ActorRow.notice_id.in_(notice_ids)
    connection.execute(actors.delete().where(of_these, ActorRow.actor_id == actor_id))
    latest, counts = defaultdict(list), {}
    for row in connection.execute(_latest(of_these)):
        latest[row.notice_id].append([row.actor_id, row.name, row.first_version])
        counts[row.notice_id] = row.total
    rows = (
        (each, json.dumps(latest[each]) if each in counts else None, counts.get(each, 0), None)
        for each in notice_ids
    )
    _save_summaries(connection, rows=as_rows(rows))


def _among_ids(sql: Dialect, column: sa.SQLColumnExpression[str]) -> ColumnElement[bool]:
    return sql.among(column, sa.select(sql.rows(param("ids", sa.Text), id=NAME)))


@Prepared
def _count_event(sql: Dialect) -> Any:
    columns: dict[str, Any] = {
        "notice_id": NoticeRow.id,
        "actor_id": param("actor_id"),
        "user_id": NoticeRow.user_id,
        "name": param("name"),
        "events": sa.literal(1),
        "first_version": NoticeRow.version,
        "last_version": NoticeRow.version,
    }
    source = sa.select(*(value.label(name) for name, value in columns.items()))
    insert = sql.insert(actors).from_select(
        list(columns), source.where(_among_ids(sql, NoticeRow.id))
    )
    new = insert.excluded
    return insert.on_conflict_do_update(
        index_elements=actors.primary_key,
        set_={"name": new.name, "last_version": new.last_version, "events": ActorRow.events + 1},
    ).returning(ActorRow.notice_id, ActorRow.events, ActorRow.first_version)


@Prepared
def _summaries(sql: Dialect) -> sa.Executable:
    columns = notices.c["id", "actors", "actor_count"]
    return sa.select(*columns).where(_among_ids(sql, NoticeRow.id))


@Prepared
def _save_summaries(sql: Dialect) -> sa.Executable:
    number = sa.BigInteger()
    rows = sql.rows(param("rows", sa.Text), id=NAME, actors=sa.Text(), total=number, mark=number)
    return (
        notices.update()
        .where(NoticeRow.id == rows.c.id)
        .values(
            actors=rows.c.actors,
            actor_count=rows.c.total,
            actor_mark=sa.func.coalesce(rows.c.mark, NoticeRow.actor_mark),
        )
    )


def _latest(which: ColumnElement[bool]) -> sa.Executable:
    each_notice, latest_first = ActorRow.notice_id, ActorRow.last_version.desc()
    ranked = (
        sa.select(
            *actors.c["notice_id", "actor_id", "name", "first_version"],
            sa.func.count().over(partition_by=each_notice).label("total"),
            sa.func.row_number()
            .over(partition_by=each_notice, order_by=latest_first)
            .label("place"),
        )
        .where(which)
        .subquery()
    )
    return ranked.select().where(ranked.c.place <= KEPT).order_by(ranked.c.place)
