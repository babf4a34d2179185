"""Whether a channel takes messages, as all workers know it.

Most answers do not say whether the message or the whole account is at fault, so the pattern
decides. A run of like failures for different addresses is the channel's fault, and its messages
wait. Once it takes another message, one that fails in the same way again has only itself to blame.
"""

import logging
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from noticebar.core import clock
from noticebar.db.dialects import dialect_of
from noticebar.outbox.channel import Fault, Item, NotTaken, Refused
from noticebar.outbox.models import ChannelRow, OutboxRow, State

log = logging.getLogger("noticebar")
#: So many different addresses make a run.
RUN = 3
_SHORTEST_WAIT, _LONGEST_WAIT = timedelta(seconds=30), timedelta(minutes=5)
_NO_FAILURE = {"failure": None, "is_own_fault": False}


def read(connection: Connection, channel: str) -> Row[Any] | None:
    return connection.execute(sa.select(ChannelRow).where(ChannelRow.name == channel)).first()


def lock(connection: Connection, channel: str) -> Row[Any]:
    query = sa.select(ChannelRow).where(ChannelRow.name == channel).with_for_update()
    if row := connection.execute(query).first():
        return row
    insert = dialect_of(connection).insert(ChannelRow.__table__)
    connection.execute(insert.values(name=channel).on_conflict_do_nothing())
    return connection.execute(query).one()


def pause_of(health: Row[Any] | None) -> datetime | None:
    """Its start, which tells one pause from the next."""
    return health.trouble_since if health and health.paused else None


def is_time_to_try(health: Row[Any]) -> bool:
    # A longer wait was set by a clock that has been corrected since.
    return not timedelta(0) < health.next_try_at - clock.now() <= 2 * _LONGEST_WAIT


def try_now(connection: Connection) -> None:
    troubled = sa.update(ChannelRow).where(ChannelRow.trouble.is_not(None))
    connection.execute(troubled.values(next_try_at=clock.now()))


def try_later(connection: Connection, channel: str) -> None:
    _update(connection, channel, next_try_at=clock.now() + _SHORTEST_WAIT)


def report_trouble(connection: Connection, channel: str, trouble: str, *, paused: bool) -> None:
    before, now = lock(connection, channel), clock.now()
    since = min(before.trouble_since or now, now)
    wait = min(max(now - since, _SHORTEST_WAIT), _LONGEST_WAIT)
    _update(
        connection,
        channel,
        trouble=trouble,
        trouble_since=since,
        next_try_at=now + wait,
        paused=paused,
    )
    if not before.trouble or before.paused != paused:
        log.error("Messages wait in the outbox of the channel %r. %s", channel, trouble)


def report_recovery(
    connection: Connection, channel: str, begun_in: Collection[datetime | None]
) -> bool:
    """Say whether the channel is well now. `begun_in` has the pauses in which the attempts began.

    An attempt that began before a pause may have been let through just before the refusal.
    """
    before = lock(connection, channel)
    if before.paused and before.trouble_since not in begun_in:
        return False
    if before.trouble:
        well = dict.fromkeys(["trouble", "trouble_since", "next_try_at"])
        _update(connection, channel, **well, paused=False)
        log.info("The channel %r takes messages again", channel)
    return True


def note_success(connection: Connection, channel: str, items: Collection[Item]) -> None:
    is_well = report_recovery(connection, channel, [item.paused_since for item in items])
    failures = sa.update(OutboxRow).where(_has_failure(channel))
    # A sent message that kept its failure would be revived with the next run of failures.
    these = OutboxRow.id.in_([item.id for item in items])
    had_failed = connection.execute(failures.where(these).values(_NO_FAILURE)).rowcount
    if not is_well:
        return
    if had_failed:
        # It failed through no fault of its own, and so may the others have.
        connection.execute(failures.values(_NO_FAILURE))
        return
    # A message that was already on its way proves nothing about a later failure.
    latest = max(item.attempted_at for item in items)
    earlier = failures.where(~OutboxRow.is_own_fault, OutboxRow.attempted_at <= latest)
    connection.execute(earlier.where(OutboxRow.state != State.WAITING).values(_NO_FAILURE))
    connection.execute(earlier.values(is_own_fault=True))


def note_failure(connection: Connection, channel: str, item: Item, error: NotTaken) -> bool:
    """Say whether the channel is at fault. If so, the messages of the run wait for it."""
    failure, this = type(error).__name__, OutboxRow.id == item.id
    if error.fault is Fault.MESSAGE:
        connection.execute(sa.update(OutboxRow).where(this).values(_NO_FAILURE))
        return False
    is_alike = OutboxRow.failure == failure
    is_repeat = bool(connection.scalar(sa.select(OutboxRow.is_own_fault).where(this, is_alike)))
    connection.execute(
        sa.update(OutboxRow).where(this).values(failure=failure, is_own_fault=is_repeat)
    )
    run = _has_failure(channel) & ~OutboxRow.is_own_fault & is_alike
    addresses = connection.execute(sa.select(OutboxRow.address).where(run).distinct().limit(RUN))
    if len(addresses.all()) < RUN and (is_repeat or error.fault is Fault.UNKNOWN):
        return False
    # Those that came first in the run were taken for single failures.
    revived = sa.update(OutboxRow).where(run, OutboxRow.claim.is_(None), OutboxRow.attempts > 0)
    connection.execute(revived.values(state=State.WAITING, due_at=clock.now(), attempts=0))
    if isinstance(error, Refused):
        trouble = f"The server refuses every message: {error}. Check the account with its provider."
    else:
        trouble = f"The server is not taking messages: {error}."
    report_trouble(connection, channel, trouble, paused=isinstance(error, Refused))
    return True


def _has_failure(channel: str) -> sa.ColumnElement[bool]:
    return (OutboxRow.channel == channel) & OutboxRow.failure.is_not(None)


def _update(connection: Connection, channel: str, **values: Any) -> None:
    connection.execute(sa.update(ChannelRow).where(ChannelRow.name == channel).values(values))
