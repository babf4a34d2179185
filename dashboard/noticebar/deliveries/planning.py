"""From a notice with news to the outbox: its deliveries, their digest, and that digest's time.

A user has one open digest for each channel and cadence, which gathers notices until it is sent.
So the periods that were missed while Noticebar or the channel was down make one message.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.core.ids import new_id
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.batches import in_batches
from noticebar.db.dialects import Dialect, dialect_of
from noticebar.db.prepared import Prepared, param
from noticebar.db.tables import Instant
from noticebar.deliveries import digest, upkeep
from noticebar.deliveries.candidates import BATCH, Deliveries, Sendable
from noticebar.deliveries.channel import DigestChannel, Slot, channels, instant_delay
from noticebar.deliveries.models import (
    IS_OPEN,
    IS_PLANNED,
    DeliveryRow,
    DeliveryState,
    DigestRow,
    Stage,
    deliveries,
    digests,
)
from noticebar.notices.models import NoticeRow, notices
from noticebar.outbox import sending
from noticebar.outbox import store as outbox
from noticebar.preferences import availability
from noticebar.preferences.availability import AvailableChannelRow, available_channels
from noticebar.preferences.effective import effective_preferences
from noticebar.preferences.models import EMAIL
from noticebar.preferences.store import profile_of

# Read for each batch, so that a clock that is corrected meanwhile cannot make a loop endless.
_NOW = sa.bindparam("now", callable_=clock.now, type_=Instant)
_WITH_NEWS = sa.select(NoticeRow.id, NoticeRow.user_id).where(NoticeRow.news_at.is_not(None))


def queue_digests() -> None:
    """The job. It leaves a channel whose settings this process lacks to one that has them."""
    ours = [channel for channel in channels().values() if channel.is_set_up()]
    if not ours:
        return
    availability.announce()
    upkeep.recover_from_a_wrong_clock()
    in_batches(_WITH_NEWS.order_by(NoticeRow.news_at), _create_deliveries, BATCH)
    for channel in ours:
        digest.finish_leftovers(channel)
        waiting = sa.select(DeliveryRow.notice_id, DeliveryRow.user_id).where(
            DeliveryRow.due_at <= _NOW, DeliveryRow.channel == channel.name
        )
        in_batches(waiting.order_by(DeliveryRow.due_at), partial(_plan, channel), BATCH)
        due = sa.select(DigestRow.id).where(
            DigestRow.due_at <= _NOW,
            DigestRow.stage == Stage.PLANNED,
            DigestRow.channel == channel.name,
        )
        in_batches(due.order_by(DigestRow.due_at), partial(_queue_due, channel), BATCH)


def pick_up_news_of(connection: Connection, user_id: str) -> None:
    """Their preferences are about to change, and what came while a channel was off stays unsent."""
    theirs = _WITH_NEWS.where(NoticeRow.user_id == user_id).limit(BATCH)
    if rows := connection.execute(theirs).all():
        _create_deliveries(connection, rows)


def _create_deliveries(connection: Connection, rows: Sequence[Any]) -> None:
    feed.lock_users(connection, {row.user_id for row in rows})
    these, now = NoticeRow.id.in_([row.id for row in rows]), clock.now()
    by_category = defaultdict(list)
    columns = notices.c["id", "user_id", "category", "version", "news_at"]
    for notice in connection.execute(sa.select(*columns).where(these)):
        if notice.news_at:
            by_category[notice.category].append(notice)
    connection.execute(notices.update().where(these).values(news_at=None))

    # A channel that has lapsed gets them too, in case its process comes back.
    names = {
        *connection.scalars(sa.select(AvailableChannelRow.name)),
        *available_channels(connection),
    }
    # Of a channel that only another process has, all that is known is that it is instant.
    here, users = channels(), {row.user_id for row in rows}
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
                key = {"notice_id": notice.id, "channel": name, "user_id": notice.user_id}
                new.append(key | {"due_at": min(notice.news_at, now) + waits[name]})
    if new:
        waiting = {"state": DeliveryState.WAITING, "digest_id": None, "changed_at": now}
        insert = dialect_of(connection).insert(deliveries).values(waiting)
        old_time, new_time = DeliveryRow.due_at, insert.excluded.due_at
        upsert = insert.on_conflict_do_update(
            index_elements=deliveries.primary_key,
            set_=waiting | {"due_at": sa.case((old_time < new_time, old_time), else_=new_time)},
            # A digest that holds the notice sends it as it is then.
            where=DeliveryRow.state != DeliveryState.HELD,
        )
        connection.execute(upsert, new)
        held = DeliveryRow.notice_id.in_({each["notice_id"] for each in new}) & (
            DeliveryRow.state == DeliveryState.HELD
        )
        connection.execute(deliveries.update().where(held).values(has_news=True))


def _plan(channel: DigestChannel[Any], connection: Connection, rows: Sequence[Any]) -> None:
    users, now = {row.user_id for row in rows}, clock.now()
    feed.lock_users(connection, users)
    batch = Deliveries(connection, channel)
    found, _ = batch.load(DeliveryRow.notice_id.in_([row.notice_id for row in rows]))
    due = batch.filter_sendable([each for each in found if each.due_at and each.due_at <= now])
    theirs = IS_OPEN & DigestRow.user_id.in_(users) & (DigestRow.channel == channel.name)
    query = sa.select(DigestRow.user_id, DigestRow.cadence, DigestRow.id).where(theirs)
    ids = {(row.user_id, row.cadence): row.id for row in connection.execute(query)}

    by_digest: dict[tuple[str, str], list[Sendable]] = defaultdict(list)
    for each in channel.queue_singly(batch, due, {user_id for user_id, _ in ids}):
        cadence = each.preferences.choice(channel.name).cadence
        by_digest[each.candidate.notice.user_id, cadence].append(each)
    if new := [
        _new_digest(connection, channel, *key, by_digest[key])
        for key in by_digest.keys() - ids.keys()
    ]:
        connection.execute(digests.insert(), new)
        ids |= {(each["user_id"], each["cadence"]): each["id"] for each in new}
    batch.hold((each.candidate, ids[key]) for key, joining in by_digest.items() for each in joining)


def _new_digest(
    connection: Connection,
    channel: DigestChannel[Any],
    user_id: str,
    cadence: str,
    joining: list[Sendable],
) -> dict[str, Any]:
    since = min(max(filter(None, [each.candidate.due_at, each.free_since])) for each in joining)
    profile = profile_of(connection, user_id)
    key = {"user_id": user_id, "channel": channel.name, "cadence": cadence}
    last = _last_period(connection, **key)
    slot = channel.next_slot(cadence, since, profile, Slot(*last[0]) if last else None)
    digest_id = new_id()
    earliest = max(slot.at, channel.not_before(connection, user_id, digest_id) or slot.at)
    return key | {
        "id": digest_id,
        "period": slot.period,
        "stage": Stage.PLANNED,
        "scheduled_at": slot.at,
        # A new hour takes effect from its next turn, while a delay does not start again.
        "waiting_since": slot.at if slot.period else since,
        "due_at": profile.after_quiet_hours(earliest),
        "changed_at": clock.now(),
    }


@Prepared
def _last_period(sql: Dialect) -> sa.Executable:
    return (
        sa.select(DigestRow.period, DigestRow.scheduled_at)
        .filter_by(**{name: param(name) for name in ("user_id", "channel", "cadence")})
        .where(DigestRow.period.is_not(None))
        .order_by(DigestRow.period.desc())
        .limit(1)
    )


def _queue_due(channel: DigestChannel[Any], connection: Connection, rows: Sequence[Any]) -> None:
    _queue(connection, channel, DigestRow.id.in_([row.id for row in rows]))


def _queue(
    connection: Connection, channel: DigestChannel[Any], which: ColumnElement[bool], **changes: Any
) -> None:
    planned = sa.select(DigestRow.id).where(DigestRow.stage == Stage.PLANNED, which)
    claim = (
        digests.update()
        .where(DigestRow.id.in_(planned.with_for_update(skip_locked=True)))
        .values(stage=Stage.QUEUED, due_at=None, changed_at=clock.now(), **changes)
        .returning(DigestRow.id, DigestRow.user_id, DigestRow.cadence)
    )
    for digest_id, user_id, cadence in connection.execute(claim).all():
        purpose, urgent = channel.purpose(cadence), cadence == "immediate"
        outbox.queue(connection, channel.name, user_id, purpose, item_id=digest_id, urgent=urgent)


def send_now(user_id: str, channel_name: str = "email") -> int:
    """Send a user's digests ahead of their time, and say how many messages this call sent.

    Their periods stay free for the regular ones.
    """
    queue_digests()
    channel = channels()[channel_name]
    theirs = IS_OPEN & (DigestRow.user_id == user_id) & (DigestRow.channel == channel_name)
    with runtime().database.write() as connection:
        _queue(connection, channel, theirs, period=None)
    return sending.send_due(channel)


def planned_digests(connection: Connection, user_id: str) -> list[tuple[str, datetime]]:
    """The name and time of each digest that is gathering the user's notices."""
    theirs = digests.select().where(IS_PLANNED, DigestRow.user_id == user_id)
    return [
        (channel.purpose(row.cadence), row.due_at)
        for row in connection.execute(theirs.order_by(DigestRow.due_at))
        if (channel := channels().get(row.channel))
    ]


def replan_user(connection: Connection, user_id: str) -> None:
    """Their preferences changed, so drop their planned digests for the job to plan again."""
    theirs = IS_PLANNED & (DigestRow.user_id == user_id)
    connection.execute(digests.update().where(theirs).values(digest.dropped(clock.now())))
    # An instant channel's deliveries may be waiting for quiet hours that have just gone.
    soon = clock.now() + instant_delay()
    put_off = (DeliveryRow.user_id == user_id) & (DeliveryRow.channel != EMAIL)
    # Not `due_at` itself, whose index has every user's rows.
    put_off &= sa.func.coalesce(DeliveryRow.due_at, None) > soon
    connection.execute(deliveries.update().where(put_off).values(due_at=soon))


def replan_notices(connection: Connection, notice_ids: Sequence[str]) -> None:
    """Their snooze changed, which is what their deliveries may be waiting for."""
    waiting = DeliveryRow.notice_id.in_(notice_ids) & (DeliveryRow.state == DeliveryState.WAITING)
    now = clock.now()
    connection.execute(deliveries.update().where(waiting).values(due_at=now, changed_at=now))
