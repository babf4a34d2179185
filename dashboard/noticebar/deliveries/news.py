"""Turns a notice's news into a delivery on each channel that its user may want."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.core import clock
from noticebar.db import feed
from noticebar.db.batches import in_batches
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import NOW, Prepared, as_rows, param
from noticebar.deliveries.channel import channels, instant_delay
from noticebar.deliveries.models import DeliveryRow, DeliveryState, deliveries
from noticebar.notices.models import NoticeRow, notices
from noticebar.preferences.availability import AvailableChannelRow, available_channels
from noticebar.preferences.effective import effective_preferences

_BATCH = 400
_WITH_NEWS = sa.select(NoticeRow.id, NoticeRow.user_id).where(NoticeRow.news_at.is_not(None))
_NEW_DELIVERY = ("notice_id", "channel", "user_id", "due_at")


def pick_up() -> None:
    in_batches(_WITH_NEWS.order_by(NoticeRow.news_at), _create_deliveries, _BATCH, NoticeRow.data)


def pick_up_theirs(connection: Connection, user_id: str) -> None:
    """Their preferences are about to change, and what came while a channel was off stays unsent."""
    theirs = _WITH_NEWS.where(NoticeRow.user_id == user_id).limit(_BATCH)
    if rows := connection.execute(theirs).all():
        _create_deliveries(connection, rows)


def _create_deliveries(connection: Connection, rows: Sequence[Any]) -> None:
    users, ids = {row.user_id for row in rows}, [row.id for row in rows]
    feed.lock_users(connection, users)
    by_category, now = defaultdict(list), clock.now()
    columns = notices.c["id", "user_id", "category", "version", "news_at"]
    for notice in connection.execute(sa.select(*columns).where(NoticeRow.id.in_(ids))):
        if notice.news_at:
            by_category[notice.category].append(notice)
    connection.execute(notices.update().where(NoticeRow.id.in_(ids)).values(news_at=None))

    # A channel that has lapsed gets them too, in case its process comes back.
    names = {
        *connection.scalars(sa.select(AvailableChannelRow.name)),
        *available_channels(connection),
    }
    # Of a channel that only another process has, all that is known is that it is instant.
    here = channels()
    waits = {name: here[name].first_wait() if name in here else instant_delay() for name in names}
    reached = {
        name: set(here[name].among(connection, users)) if name in here else users for name in names
    }
    new = []
    for category, alike in by_category.items():
        found = effective_preferences(connection, {each.user_id for each in alike}, category)
        for notice, name in ((notice, name) for notice in alike for name in names):
            # A channel that was turned off after the event may be on again when it is due.
            choice = found[notice.user_id].choice(name)
            may_be_wanted = choice.enabled or choice.version > notice.version
            if may_be_wanted and notice.user_id in reached[name]:
                due_at = clock.to_microseconds(min(notice.news_at, now) + waits[name])
                new.append((notice.id, name, notice.user_id, due_at))
    if new:
        _let_wait(connection, rows=as_rows(new), now=now)
        wanted = DeliveryRow.notice_id.in_({notice_id for notice_id, *_ in new})
        held = wanted & (DeliveryRow.state == DeliveryState.HELD)
        connection.execute(deliveries.update().where(held).values(has_news=True))


@Prepared
def _let_wait(sql: Dialect) -> sa.Executable:
    types = {name: deliveries.c[name].type for name in _NEW_DELIVERY}
    waiting = sa.literal(DeliveryState.WAITING.value)
    source = sa.select(sql.rows(param("rows", sa.Text), **types), waiting, NOW).where(sa.true())
    insert = sql.insert(deliveries).from_select([*_NEW_DELIVERY, "state", "changed_at"], source)
    old, new = deliveries.c, insert.excluded
    return insert.on_conflict_do_update(
        index_elements=deliveries.primary_key,
        set_={
            "state": new.state,
            "digest_id": sa.null(),
            "changed_at": new.changed_at,
            "due_at": sa.case((old.due_at < new.due_at, old.due_at), else_=new.due_at),
        },
        # A digest that holds the notice sends it as it is then.
        where=old.state != DeliveryState.HELD.value,
    )
