"""Deletes what has expired or outlived the retention time, a little in each transaction."""

from collections.abc import Callable
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock, jobs
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.notices import history
from noticebar.notices.models import HOLDS_KEY, UNREAD, NoticeRow, State, events, notices
from noticebar.notices.transitions import NO_PAYLOAD

_BATCH = 500


def purge() -> None:
    now = clock.now()
    too_old = now - runtime().settings.retention
    _purge_notices(NoticeRow.expires_at <= now, _delete_expired)
    # A notice that only mail can show is kept while it waits for its digest.
    needs_no_mail = NoticeRow.in_app | (
        sa.func.coalesce(NoticeRow.mail_due_at, NoticeRow.settled_at) <= too_old
    )
    _purge_notices((NoticeRow.settled_at <= too_old) & needs_no_mail, _forget)
    _purge_events(too_old)
    _purge_history(too_old)


def _purge_notices(
    due: ColumnElement[bool], remove: Callable[[Connection, ColumnElement[bool]], None]
) -> None:
    database = runtime().database
    while True:
        with database.read() as connection:
            batch = connection.execute(
                sa.select(NoticeRow.serial, NoticeRow.user_id).where(due).limit(_BATCH)
            ).all()
        if not batch:
            return
        with database.write() as connection:
            feed.mark_changed(connection, {row.user_id for row in batch})
            remove(connection, due & NoticeRow.serial.in_([row.serial for row in batch]))
        jobs.pause_between_batches()


def _delete_expired(connection: Connection, which: ColumnElement[bool]) -> None:
    delete = notices.delete().where(which).returning(*history.SUBJECT, UNREAD.label("unread"))
    history.record(connection, [row for row in connection.execute(delete) if row.unread], "expired")


def _forget(connection: Connection, which: ColumnElement[bool]) -> None:
    tombstone = NO_PAYLOAD | {"state": State.DISMISSED, "settled_at": None, "mail_due_at": None}
    connection.execute(notices.update().where(which, HOLDS_KEY).values(tombstone))
    connection.execute(notices.delete().where(which))


def _purge_events(too_old: datetime) -> None:
    old = events.c.at <= too_old
    batch = sa.select(*events.primary_key).where(old).limit(_BATCH)
    delete = events.delete().where(old, sa.tuple_(*events.primary_key).in_(batch))
    _delete_while_any(batch, delete)


def _purge_history(too_old: datetime) -> None:
    # Serials follow time, which saves an index on the busiest table.
    entries = history.history
    oldest = sa.select(entries.c.serial, entries.c.at).order_by(entries.c.serial).limit(_BATCH)
    front = oldest.subquery()
    batch = sa.select(front.c.serial).where(front.c.at <= too_old)
    _delete_while_any(batch, entries.delete().where(entries.c.serial.in_(batch)))


def _delete_while_any(batch: sa.SelectBase, delete: sa.Delete) -> None:
    database = runtime().database
    while True:
        # Look first, so that an idle site takes no write lock.
        with database.read() as connection:
            if not connection.scalar(sa.select(batch.exists())):
                return
        with database.write() as connection:
            connection.execute(delete)
        jobs.pause_between_batches()
