"""Deletes what has outlived the retention time, and mends what a wrong clock wrote."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.batches import in_batches
from noticebar.db.tables import Instant
from noticebar.deliveries.digest import dropped
from noticebar.deliveries.models import (
    DeliveryRow,
    DeliveryState,
    DigestRow,
    Stage,
    deliveries,
    digests,
)
from noticebar.notices.models import UNREAD, NoticeRow
from noticebar.notices.purge import forget
from noticebar.outbox import store as outbox
from noticebar.preferences.availability import AvailableChannelRow, available_channels

# Clocks differ a little, and one that is set back by hours must bring no second digest.
_SURELY_WRONG = timedelta(days=1)
_ON_ITS_WAY = DeliveryRow.state.in_([DeliveryState.WAITING, DeliveryState.HELD])

_ANY_CHANGED_AFTER = sa.select(
    *(sa.exists().where(row.changed_at > sa.bindparam("at")) for row in (DigestRow, DeliveryRow))
)


def purge() -> None:
    now = clock.now()
    too_old = now - runtime().settings.retention
    with runtime().database.read() as connection:
        available = list(available_channels(connection))

    # A notice that only a channel can show is kept for as long as one may still send it.
    awaited = sa.exists().where(
        DeliveryRow.notice_id == NoticeRow.id, DeliveryRow.channel.in_(available), _ON_ITS_WAY
    )
    is_picked_up = NoticeRow.news_at.is_(None) if available else sa.true()
    forget(UNREAD & (NoticeRow.settled_at <= too_old) & is_picked_up & ~awaited)

    old, abandoned = DeliveryRow.changed_at <= too_old, DeliveryRow.channel.not_in(available)
    has_notice = sa.exists().where(NoticeRow.id == DeliveryRow.notice_id)
    is_of_no_use = abandoned | ~has_notice | (~_ON_ITS_WAY & DeliveryRow.sent_at.is_(None))

    def delete_or_keep(connection: Connection, rows: Sequence[Any]) -> None:
        feed.lock_users(connection, {row.user_id for row in rows})
        these = old & DeliveryRow.notice_id.in_([row.notice_id for row in rows])
        connection.execute(deliveries.delete().where(these, is_of_no_use))
        # What was sent is remembered for as long as its notice lasts. This puts off the next look.
        connection.execute(deliveries.update().where(these, ~_ON_ITS_WAY).values(changed_at=now))

    # One pass for both, since a search for either would read all the rows of the other at once.
    found = sa.select(DeliveryRow.notice_id, DeliveryRow.user_id)
    in_batches(found.where(old, is_of_no_use | ~_ON_ITS_WAY), delete_or_keep)
    _apply(deliveries.delete(), (DeliveryRow.due_at <= too_old) & abandoned)

    is_empty = ~sa.exists().where(DeliveryRow.digest_id == DigestRow.id, _ON_ITS_WAY)
    _apply(digests.delete(), (DigestRow.changed_at <= too_old) & is_empty)
    _forget_channels(AvailableChannelRow.name.not_in(available), too_old)


def _forget_channels(which: ColumnElement[bool], too_old: datetime) -> None:
    gone = which & (AvailableChannelRow.announced_at <= too_old)

    def forget_them(connection: Connection, rows: Sequence[Any]) -> None:
        delete = AvailableChannelRow.__table__.delete().where(gone)
        names = connection.scalars(delete.returning(AvailableChannelRow.name)).all()
        outbox.cancel_waiting(connection, names)

    in_batches(sa.select(AvailableChannelRow.name).where(gone), forget_them)


def recover_from_a_wrong_clock() -> None:
    """What was dated by a clock that was far ahead counts as having happened now."""
    now = clock.now()
    with runtime().database.read() as connection:
        if not any(connection.execute(_ANY_CHANGED_AFTER, {"at": now + _SURELY_WRONG}).one()):
            return

    def at_latest_now(column: Any) -> ColumnElement[Any]:
        return sa.case((column > now, sa.literal(now, Instant)), else_=column)

    ahead = DigestRow.changed_at > now + _SURELY_WRONG
    _apply(digests.update().values(dropped(now)), ahead & (DigestRow.stage == Stage.PLANNED))
    mended = digests.update().values(
        changed_at=now,
        due_at=at_latest_now(DigestRow.due_at),
        period=sa.case((DigestRow.scheduled_at <= now, DigestRow.period)),
    )
    _apply(mended, ahead)
    times = {
        name: at_latest_now(deliveries.c[name]) for name in ("due_at", "sent_at", "changed_at")
    }
    _apply(deliveries.update().values(times), DeliveryRow.changed_at > now + _SURELY_WRONG)


def _apply(statement: sa.Update | sa.Delete, which: ColumnElement[bool]) -> None:
    table = statement.table
    key = table.c.id if table is digests else table.c.notice_id

    def apply_to(connection: Connection, rows: Sequence[Any]) -> None:
        feed.lock_users(connection, {user_id for _, user_id in rows})
        chosen = statement.where(which, key.in_([name for name, _ in rows]))
        changed = connection.scalars(chosen.returning(key)).all()
        if table is digests and statement.is_delete:
            outbox.cancel(connection, changed)

    in_batches(sa.select(key, table.c.user_id).where(which), apply_to)
