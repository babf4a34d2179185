"""Deletes what has expired or outlived the retention time, a little in each transaction."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.batches import in_batches
from noticebar.notices import history
from noticebar.notices.models import HOLDS_KEY, UNREAD, NoticeRow, State, events, notices
from noticebar.notices.transitions import NO_PAYLOAD

_BATCH = 500


def purge() -> None:
    now = clock.now()
    too_old = now - runtime().settings.retention
    _purge_notices(NoticeRow.expires_at <= now, _delete_expired)
    # `deliveries` knows when an unread notice that only a channel can show has had its chance.
    forget((NoticeRow.settled_at <= too_old) & ~UNREAD)
    _purge_events(too_old)
    _purge_history(too_old, now)


def forget(which: ColumnElement[bool]) -> None:
    """Delete notices. One that holds a key stays as a tombstone, with no payload."""
    _purge_notices(which, _forget)


def _purge_notices(
    which: ColumnElement[bool], remove: Callable[[Connection, ColumnElement[bool]], None]
) -> None:
    def remove_batch(connection: Connection, rows: Sequence[Any]) -> None:
        feed.mark_changed(connection, {row.user_id for row in rows})
        remove(connection, which & NoticeRow.serial.in_([row.serial for row in rows]))

    found = sa.select(NoticeRow.serial, NoticeRow.user_id).where(which)
    in_batches(found, remove_batch, payload=NoticeRow.data)


def _delete_expired(connection: Connection, which: ColumnElement[bool]) -> None:
    delete = notices.delete().where(which).returning(*history.SUBJECT, UNREAD.label("unread"))
    history.record(connection, [row for row in connection.execute(delete) if row.unread], "expired")


def _forget(connection: Connection, which: ColumnElement[bool]) -> None:
    tombstone = NO_PAYLOAD | {"state": State.DISMISSED, "settled_at": None, "news_at": None}
    connection.execute(notices.update().where(which, HOLDS_KEY).values(tombstone))
    connection.execute(notices.delete().where(which))


def _purge_events(too_old: datetime) -> None:
    old = sa.select(*events.primary_key).where(events.c.at <= too_old)
    delete = events.delete().where(
        events.c.at <= too_old, sa.tuple_(*events.primary_key).in_(old.limit(_BATCH))
    )
    in_batches(old, lambda connection, _: connection.execute(delete), _BATCH)


def _purge_history(too_old: datetime, now: datetime) -> None:
    # Serials follow time, which saves an index on the busiest table. A line from the future was
    # written by a wrong clock: it is passed over, and goes when a later line does.
    serial, at = history.HistoryRow.serial, history.HistoryRow.at
    is_from_the_future = at > now + timedelta(days=1)
    front = (
        sa.select(serial, at).where(~is_from_the_future).order_by(serial).limit(_BATCH).subquery()
    )
    last = sa.select(sa.func.max(front.c.serial)).where(front.c.at <= too_old).scalar_subquery()
    old = sa.select(serial).where(serial <= last, (at <= too_old) | is_from_the_future)

    def delete(connection: Connection, rows: Sequence[Any]) -> None:
        connection.execute(history.history.delete().where(serial.in_([row.serial for row in rows])))

    with runtime().database.read() as connection:
        if connection.execute(old.order_by(serial).limit(1)).first() is None:
            return
    history.purging.send()
    in_batches(old.order_by(serial), delete, _BATCH)
