"""From a delivery to the outbox: its digest, and that digest's time.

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
from noticebar.core.ids import new_ids
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.batches import in_batches
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import NOW, Prepared, as_rows, param
from noticebar.db.tables import NAME, Instant
from noticebar.deliveries import digest, news, upkeep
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
from noticebar.deliveries.recipients import profiles_of
from noticebar.notices.models import NoticeRow
from noticebar.outbox import sending
from noticebar.outbox import store as outbox
from noticebar.preferences import availability
from noticebar.preferences.models import EMAIL

# Read for each batch, so that a clock that is corrected meanwhile cannot make a loop endless.
_NOW = sa.bindparam("now", callable_=clock.now, type_=Instant)
_PAYLOAD = sa.select(NoticeRow.data).where(NoticeRow.id == DeliveryRow.notice_id).scalar_subquery()
_NEW_DIGEST = ("id", "user_id", "cadence", "period", "scheduled_at", "waiting_since", "due_at")


def queue_digests() -> None:
    """The job. It leaves a channel whose settings this process lacks to one that has them."""
    ours = [channel for channel in channels().values() if channel.is_set_up()]
    if not ours:
        return
    availability.announce()
    upkeep.recover_from_a_wrong_clock()
    news.pick_up()
    for channel in ours:
        digest.finish_leftovers(channel)
        waiting = sa.select(DeliveryRow.notice_id, DeliveryRow.user_id).where(
            DeliveryRow.due_at <= _NOW, DeliveryRow.channel == channel.name
        )
        in_batches(waiting.order_by(DeliveryRow.due_at), partial(_plan, channel), BATCH, _PAYLOAD)
        due = sa.select(DigestRow.id).where(
            DigestRow.due_at <= _NOW,
            DigestRow.stage == Stage.PLANNED,
            DigestRow.channel == channel.name,
        )
        in_batches(due.order_by(DigestRow.due_at), partial(_queue_due, channel), BATCH)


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
    if lacking := {key: by_digest[key] for key in by_digest.keys() - ids.keys()}:
        ids |= _open_digests(connection, channel, lacking)
    batch.hold((each.candidate, ids[key]) for key, joining in by_digest.items() for each in joining)


def _open_digests(
    connection: Connection,
    channel: DigestChannel[Any],
    by_digest: dict[tuple[str, str], list[Sendable]],
) -> dict[tuple[str, str], str]:
    """One for each user and cadence. It gives their ids."""
    ids = dict(zip(by_digest, new_ids(len(by_digest)), strict=True))
    profiles = profiles_of(connection, {user_id for user_id, _ in ids})
    last = {
        (row.user_id, row.cadence): Slot(row.period, row.scheduled_at)
        for row in _last_periods(connection, rows=as_rows(ids), channel=channel.name)
        if row.period
    }
    rows = []
    for (user_id, cadence), digest_id in ids.items():
        joining, profile = by_digest[user_id, cadence], profiles[user_id]
        since = min(max(filter(None, [each.candidate.due_at, each.free_since])) for each in joining)
        slot = channel.next_slot(cadence, since, profile, last.get((user_id, cadence)))
        earliest = max(slot.at, channel.not_before(connection, user_id, digest_id) or slot.at)
        # A new hour takes effect from its next turn, while a delay does not start again.
        waiting_since = slot.at if slot.period else since
        times = slot.at, waiting_since, profile.after_quiet_hours(earliest)
        rows.append((digest_id, user_id, cadence, slot.period, *map(clock.to_microseconds, times)))
    _insert_digests(connection, rows=as_rows(rows), channel=channel.name, now=clock.now())
    return ids


@Prepared
def _last_periods(sql: Dialect) -> sa.Executable:
    given = sql.rows(param("rows", sa.Text), user_id=NAME, cadence=NAME)
    last = (
        digests.select()
        .filter_by(user_id=given.c.user_id, channel=param("channel"), cadence=given.c.cadence)
        .where(DigestRow.period.is_not(None))
        .order_by(DigestRow.period.desc())
        .limit(1)
        .correlate(given)
    )
    columns = digests.c["period", "scheduled_at"]
    return sa.select(given, *(last.with_only_columns(each).label(each.name) for each in columns))


@Prepared
def _insert_digests(sql: Dialect) -> sa.Executable:
    given = sql.rows(param("rows", sa.Text), **{name: digests.c[name].type for name in _NEW_DIGEST})
    source = sa.select(given, param("channel"), sa.literal(Stage.PLANNED.value), NOW)
    return digests.insert().from_select([*_NEW_DIGEST, "channel", "stage", "changed_at"], source)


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
