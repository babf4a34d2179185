"""Messages that wait to be sent. Each is held by one worker at a time, for a lease."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.core.ids import new_id
from noticebar.core.runtime import runtime
from noticebar.db.batches import in_batches
from noticebar.outbox import health
from noticebar.outbox.channel import TEST, Channel, Item
from noticebar.outbox.models import OutboxRow, State, outbox

LEASE = timedelta(minutes=5)
#: No row is due later than this from now, so one that is shows that the clock was set back.
LONGEST_WAIT = timedelta(hours=1)
# The longest due goes first, so an urgent message is queued as if it had waited this long.
_HEAD_START = timedelta(days=1)
_CLAIM_BATCH = 100


def queue(
    connection: Connection,
    channel: str,
    user_id: str,
    purpose: str,
    *,
    item_id: str | None = None,
    address: str | None = None,
    content: str | None = None,
    urgent: bool = False,
    due_at: datetime | None = None,
) -> str:
    """It is sent once the transaction commits. An `urgent` message goes ahead of a backlog."""
    now, item_id = clock.now(), item_id or new_id()
    values = {
        "id": item_id,
        "channel": channel,
        "user_id": user_id,
        "purpose": purpose,
        "state": State.WAITING,
        "address": address,
        "content": content,
        "queued_at": now,
        "due_at": now - _HEAD_START if urgent else min(due_at or now, now + LONGEST_WAIT),
        "attempts": 0,
    }
    connection.execute(outbox.insert(), values)
    return item_id


def queue_test(connection: Connection, channel: str, admin_id: str, address: str) -> None:
    health.try_now(connection)
    queue(connection, channel, admin_id, TEST, address=address, urgent=True)


def has_due(connection: Connection, channel: str) -> bool:
    return connection.scalar(_due(channel).limit(1)) is not None


def has_leased(connection: Connection, channel: str) -> bool:
    waiting = (OutboxRow.channel == channel) & OutboxRow.due_at.is_not(None)
    leased = sa.select(OutboxRow.id).where(waiting, OutboxRow.claim.is_not(None))
    return connection.scalar(leased.limit(1)) is not None


def is_under_the_cap(connection: Connection, channel: Channel[Any]) -> bool:
    if (cap := channel.per_minute()) is None:
        return True
    # The upper bound keeps a clock that was set back from stopping the channel.
    now, minute = clock.now(), timedelta(minutes=1)
    recent = (OutboxRow.attempted_at > now - minute) & (OutboxRow.attempted_at < now + minute)
    # Counted by a filter, so that no planner prefers an index of the channel's every row.
    count = sa.func.count().filter(OutboxRow.channel == channel.name)
    return connection.execute(sa.select(count).where(recent)).scalar_one() < cap


def sent_or_waiting(
    connection: Connection, channel: str, user_ids: Collection[str], within: timedelta
) -> dict[str, dict[str, datetime]]:
    """For each user, when each recent message was sent, by its id. One that waits counts as now."""
    now, found = clock.now(), {user_id: dict[str, datetime]() for user_id in user_ids}
    is_recent = OutboxRow.due_at.is_not(None) | (OutboxRow.attempted_at > now - within)
    columns = outbox.c["id", "user_id", "channel", "purpose", "state", "attempted_at"]
    query = sa.select(*columns).where(OutboxRow.user_id.in_(found), is_recent)
    # The rest is asked here, so that no planner prefers an index of the channel's every row.
    for row in connection.execute(query):
        if row.channel != channel or row.purpose == TEST:
            continue
        if row.state in (State.WAITING, State.SENT):
            at = min(row.attempted_at, now) if row.state == State.SENT else now
            found[row.user_id][row.id] = at
    return found


def claim(
    channel: Channel[Any],
    just_failed: Sequence[str] = (),
    room: int = 1,
    busy_users: Sequence[str] = (),
) -> list[Item]:
    """At most one for each user, so that theirs keep their order and cannot take all the room."""
    with runtime().database.write() as connection:
        # Claims take turns, so that the cap holds for all workers together.
        state = health.lock(connection, channel.name)
        if state.trouble and busy_users:
            return []
        due = _due(channel.name).add_columns(OutboxRow.user_id)
        due = due.where(OutboxRow.user_id.not_in(busy_users))
        due = _probes(due, state.paused, just_failed) if state.trouble else due.order_by("due_at")
        size = 1 if state.trouble or channel.per_minute() else min(room, _CLAIM_BATCH)
        rows = connection.execute(due.limit(size).with_for_update(skip_locked=True)).all()
        if not rows or not is_under_the_cap(connection, channel):
            return []
        firsts = {row.user_id: row.id for row in reversed(rows)}
        now, attempts = clock.now(), OutboxRow.attempts + 1
        claimed = (
            outbox.update()
            .where(OutboxRow.id.in_(firsts.values()))
            .values(claim=new_id(), due_at=now + LEASE, attempted_at=now, attempts=attempts)
            .returning(*(outbox.c[each.name] for each in fields(Item) if each.name in outbox.c))
        )
        return [
            Item(**row._mapping, is_probe=bool(state.trouble), paused_since=health.pause_of(state))
            for row in connection.execute(claimed)
        ]


def _probes(
    due: "sa.Select[*tuple[Any, ...]]", paused: bool, just_failed: Sequence[str]
) -> "sa.Select[*tuple[Any, ...]]":
    """The order in which a channel in trouble tries its messages: each in turn, newest first."""
    due = due.where(OutboxRow.id.not_in(just_failed))
    if paused and len(just_failed) < health.RUN:
        # If the account is mended, one of these goes first and clears the others of blame.
        due = due.order_by(OutboxRow.failure.is_(None))
    elif paused:
        due = due.where(OutboxRow.failure.is_(None))
    return due.order_by(OutboxRow.attempted_at.nulls_first(), OutboxRow.queued_at.desc())


def change(connection: Connection, item: Item, **values: Any) -> bool:
    """False if the claim is lost: the lease ran out and another took it, or its user was erased."""
    return connection.execute(outbox.update().where(_held(item)), values).rowcount == 1


def release(connection: Connection, item: Item, until: datetime, **values: Any) -> None:
    """Put it back without counting the attempt."""
    due_at = min(until, clock.now() + LONGEST_WAIT)
    change(connection, item, due_at=due_at, claim=None, attempts=item.attempts - 1, **values)


def remove(connection: Connection, item: Item) -> bool:
    return connection.execute(outbox.delete().where(_held(item))).rowcount == 1


def cancel(connection: Connection, item_ids: Sequence[str]) -> None:
    connection.execute(outbox.delete().where(OutboxRow.id.in_(item_ids)))


def cancel_waiting(connection: Connection, channels: Sequence[str]) -> None:
    waiting = OutboxRow.channel.in_(channels) & (OutboxRow.state == State.WAITING)
    connection.execute(outbox.delete().where(waiting))


def retry(connection: Connection, item_id: str | None = None) -> int:
    """Queue refused or failed messages again, all of them or one, and say how many."""
    health.try_now(connection)
    again = (
        outbox.update()
        .where(OutboxRow.state.in_([State.REFUSED, State.FAILED]))
        .values(state=State.WAITING, due_at=clock.now(), attempts=0)
    )
    return connection.execute(again.where(OutboxRow.id == item_id) if item_id else again).rowcount


def recover_from_a_wrong_clock(channel: str) -> None:
    """What was put off while the clock was ahead is due now."""
    now, database = clock.now(), runtime().database
    too_late = (OutboxRow.channel == channel) & (OutboxRow.due_at > now + LONGEST_WAIT + LEASE)
    with database.read() as connection:
        found = connection.scalar(sa.select(OutboxRow.id).where(too_late).limit(1))
    if found:
        with database.write() as connection:
            # A worker may have one in hand, and gets the rest of a lease.
            due_at = sa.case(
                (OutboxRow.claim.is_(None), clock.to_microseconds(now)),
                else_=clock.to_microseconds(now + LEASE),
            )
            connection.execute(outbox.update().where(too_late).values(due_at=due_at))


def purge() -> None:
    now = clock.now()
    too_old = OutboxRow.attempted_at <= now - runtime().settings.retention
    _in_batches(outbox.delete(), too_old & OutboxRow.due_at.is_(None))
    # Dated by a clock that was ahead, these would outstay the retention time.
    ahead = OutboxRow.attempted_at > now + LONGEST_WAIT
    _in_batches(outbox.update().values(attempted_at=now - LEASE, queued_at=now - LEASE), ahead)


def _in_batches(statement: sa.Update | sa.Delete, which: ColumnElement[bool]) -> None:
    def apply_to(connection: Connection, rows: Sequence[Any]) -> None:
        connection.execute(statement.where(which, OutboxRow.id.in_([row.id for row in rows])))

    in_batches(sa.select(OutboxRow.id).where(which), apply_to)


def _due(channel: str) -> sa.Select[Any]:
    is_due = (OutboxRow.channel == channel) & (OutboxRow.due_at <= clock.now())
    return sa.select(OutboxRow.id).where(is_due)


def _held(item: Item) -> ColumnElement[bool]:
    return (OutboxRow.id == item.id) & (OutboxRow.claim == item.claim)
