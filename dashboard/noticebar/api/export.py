"""Every row that is held on a user, streamed as JSON."""

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_json

from noticebar.core import jobs
from noticebar.db.database import Database
from noticebar.db.privacy import personal_tables
from noticebar.db.tables import TABLE_PREFIX
from noticebar.notices.actors import ActorRow
from noticebar.notices.models import EARLIER, notices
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
            records = to_json([_record(table, row) for row in rows], bytes_mode="base64")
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
    keys, reads = _keys(database, table, user_id), 0
    while some := list(islice(keys, _ROWS_IN_A_READ)):
        yield _rows(database, table, user_id, some)
        if (reads := reads + 1) % _READS_BETWEEN_PAUSES == 0:
            jobs.pause_between_batches()


def _keys(database: Database, table: sa.Table, user_id: str) -> Iterator[tuple[Any, ...]]:
    # Many at a time, since not every table has an index that keeps one user's rows in this order.
    key = table.primary_key
    listing = (
        sa.select(*key).where(table.c.user_id == user_id).order_by(*key).limit(_KEYS_IN_A_READ)
    )
    page = listing
    while True:
        with database.read() as connection:
            keys = [*map(tuple, connection.execute(page))]
        yield from keys
        if len(keys) < _KEYS_IN_A_READ:
            return
        page = listing.where(sa.tuple_(*key) > keys[-1])


def _rows(
    database: Database, table: sa.Table, user_id: str, keys: list[tuple[Any, ...]]
) -> list[sa.Row[Any]]:
    # A list for each column, since SQLite scans the table for a list of tuples.
    lists = zip(table.primary_key, zip(*keys, strict=True), strict=True)
    query = table.select().where(*(column.in_(set(values)) for column, values in lists))
    with database.read() as connection:
        rows = connection.execute(query).all()
    by_key = {tuple(row._mapping[column] for column in table.primary_key): row for row in rows}
    # A row may have gone since the listing, and SQLite may have given its number to another.
    return [row for key in keys if (row := by_key.get(key)) and row.user_id == user_id]


def _record(table: sa.Table, row: sa.Row[Any]) -> dict[str, Any]:
    record = row._asdict()
    as_json = _JSON_COLUMNS.get(table, ())
    return record | {name: json.loads(record[name] or "null") for name in as_json}
