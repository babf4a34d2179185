"""How the outbox is doing, for the admins' page, `doctor` and metrics."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from noticebar.outbox import health
from noticebar.outbox.models import OutboxRow, State, outbox


@dataclass(frozen=True)
class ChannelStatus:
    waiting: int
    refused: int
    failed: int
    oldest_waiting_at: datetime | None
    #: The account or the settings are refused, and somebody has to mend them.
    paused: bool = False
    #: Why no message can go, whether the channel is paused or out of reach.
    trouble: str | None = None
    next_try_at: datetime | None = None


def channel_status(connection: Connection, channel: str) -> ChannelStatus:
    def of(state: State, figure: Any) -> sa.ScalarSelect[Any]:
        which = (OutboxRow.channel == channel) & (OutboxRow.state == state)
        return sa.select(figure).where(which).scalar_subquery()

    counts = (of(state, sa.func.count()) for state in (State.WAITING, State.REFUSED, State.FAILED))
    query = sa.select(*counts, of(State.WAITING, sa.func.min(OutboxRow.queued_at)))
    figures: list[Any] = [*connection.execute(query).one()]
    if state := health.read(connection, channel):
        figures += [state.paused, state.trouble, state.next_try_at]
    return ChannelStatus(*figures)


def latest(connection: Connection, channel: str, user_id: str | None, size: int) -> list[Row[Any]]:
    """One user's or the whole site's, with what has not arrived first, and the newest first."""
    query = (
        sa.select(*(column for column in outbox.c if column.name != "content"))
        .where(OutboxRow.channel == channel)
        .order_by(OutboxRow.queued_at.desc())
        .limit(size)
    )
    if user_id is not None:
        query = query.where(OutboxRow.user_id == user_id)
    return [
        row
        for state in (State.REFUSED, State.FAILED, State.WAITING, State.SENT)
        for row in connection.execute(query.where(OutboxRow.state == state))
    ]
