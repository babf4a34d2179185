"""Every row that is held on a user, streamed as JSON."""

import json
from array import array
from collections.abc import Callable, Iterator, Mapping
from itertools import islice, product
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_json

from noticebar.core import jobs
from noticebar.db import feed
from noticebar.db.database import Database
from noticebar.db.privacy import personal_tables
from noticebar.db.tables import TABLE_PREFIX
from noticebar.notices.actors import ActorRow
from noticebar.notices.models import EARLIER, NoticeRow, State, in_state, notices
from noticebar.notices.scheduled import ScheduledRow, scheduled

_ROWS_IN_A_READ = 100
_READS_BETWEEN_PAUSES = 5
_KEYS_IN_A_READ = 4_000
_JSON_COLUMNS = {notices: ("data", *EARLIER, "actors"), scheduled: ("event",)}


def stream(database: Database, user_id: str, head: Mapping[str, object]) -> Iterator[bytes]:
    """The fields of `head`, then `records`. No connection is held while the client reads."""
    yield to_json(head).removesuffix(b"}") + b',"records":{'
    for place, table in enumerate(personal_tables()):
        yield (b"," if place else b"") + to_json(table.name.removeprefix(TABLE_PREFIX)) + b":["
        for number, rows in enumerate(filter(None, _batches(database, table, user_id))):
            records = to_json(_records(table, rows), bytes_mode="base64")
            yield (b"," if number else b"") + records[1:-1]
        yield b"]"
    yield b',"as_actor":' + to_json(_as_actor(database, user_id)) + b"}}"


def _as_actor(database: Database, user_id: str) -> list[dict[str, Any]]:
    """Each name that other people's notices have for the user, and in how many. Not whose."""
    names = sa.union_all(
        sa.select(ActorRow.name).where(ActorRow.actor_id == user_id),
        sa.select(ScheduledRow.actor_name).where(ScheduledRow.actor_id == user_id),
    ).subquery()
    counts = sa.select(names.c.name, sa.func.count().label("notices")).group_by(names.c.name)
    with database.read() as connection:
        return [row._asdict() for row in connection.execute(counts.order_by(names.c.name))]


def _batches(database: Database, table: sa.Table, user_id: str) -> Iterator[list[sa.Row[Any]]]:
    keys = _notice_keys(database, user_id) if table is notices else _keys(database, table, user_id)
    reads = 0
    while some := list(islice(keys, _ROWS_IN_A_READ)):
        yield _rows(database, table, user_id, some)
        if (reads := reads + 1) % _READS_BETWEEN_PAUSES == 0:
            jobs.pause_between_batches()


def _keys(database: Database, table: sa.Table, user_id: str) -> Iterator[tuple[Any, ...]]:
    # With `=`, or a list of one, PostgreSQL would drop `user_id` from the order, and might walk the
    # whole table.
    key, is_theirs = table.primary_key, table.c.user_id.in_([user_id, user_id])
    order = dict.fromkeys([table.c.user_id, *key])
    theirs = sa.select(*key).where(is_theirs).order_by(*order)

    def page(last: sa.Row[Any] | None) -> Any:
        return theirs if last is None else theirs.where(sa.tuple_(*key) > tuple(last))

    return map(tuple, _in_pages(database, page))


def _notice_keys(database: Database, user_id: str) -> Iterator[tuple[Any, ...]]:
    """By version, which never falls, so that a notice which changes meanwhile is not missed."""
    order = NoticeRow.version, NoticeRow.serial

    def page(last: sa.Row[Any] | None) -> Any:
        theirs = sa.select(*order).where(NoticeRow.user_id == user_id)
        if last is not None:
            theirs = theirs.where(order[0] >= last.version, sa.tuple_(*order) > tuple(last))
        first = theirs.order_by(*order).limit(_KEYS_IN_A_READ)
        # The index has each of these parts in order.
        parts = (
            first.where(in_state(state), NoticeRow.in_app == in_app).subquery().select()
            for state, in_app in product(State, (True, False))
        )
        return sa.union_all(*parts).order_by("version", "serial")

    with database.read() as connection:
        at_the_start = connection.scalar(sa.select(feed.version_of(feed.topic_of(user_id)))) or 0
    # One that has had a new event since then may come again. A set would take eight times the room.
    listed = array("q")
    for row in _in_pages(database, page):
        if row.version <= at_the_start or row.serial not in listed:
            listed.append(row.serial)
            yield (row.serial,)


def _in_pages(
    database: Database, page: Callable[[sa.Row[Any] | None], Any]
) -> Iterator[sa.Row[Any]]:
    # Many at a time, since not every table has an index that keeps one user's rows in order.
    last = None
    while True:
        with database.read() as connection:
            rows = connection.execute(page(last).limit(_KEYS_IN_A_READ)).all()
        yield from rows
        if len(rows) < _KEYS_IN_A_READ:
            return
        last = rows[-1]


def _rows(
    database: Database, table: sa.Table, user_id: str, keys: list[tuple[Any, ...]]
) -> list[sa.Row[Any]]:
    # A list for each column, since SQLite scans the table for a list of tuples.
    lists = zip(table.primary_key, zip(*keys, strict=True), strict=True)
    query = table.select().where(*(column.in_(set(values)) for column, values in lists))
    with database.read() as connection:
        rows = connection.execute(query).all()
    places = [table.c.keys().index(column.key) for column in table.primary_key]
    by_key = {tuple(row[place] for place in places): row for row in rows}
    # A row may have gone since the listing, and SQLite may have given its number to another.
    return [row for key in keys if (row := by_key.get(key)) and row.user_id == user_id]


def _records(table: sa.Table, rows: list[sa.Row[Any]]) -> list[dict[str, Any]]:
    names = table.c.keys()
    records = [dict(zip(names, row, strict=True)) for row in rows]
    for record, name in product(records, _JSON_COLUMNS.get(table, ())):
        record[name] = json.loads(record[name]) if record[name] else None
    return records
