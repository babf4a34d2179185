"""How the outbox is doing, for the admins' page and for metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from noticebar.outbox.models import MailState, o, outbox, outbox_state


@dataclass(frozen=True)
class OutboxStatus:
    waiting: int
    refused: int
    failed: int
    oldest_waiting_at: datetime | None
    #: The server refused the sign-in or the sender, or its certificate is not trusted.
    paused: bool
    #: Why no mail can go, whether the outbox is paused or the server is out of reach.
    trouble: str | None
    next_try_at: datetime | None


def outbox_status(connection: Connection) -> OutboxStatus:
    counts = (
        sa.select(sa.func.count()).where(o.state == state).scalar_subquery()
        for state in (MailState.WAITING, MailState.REFUSED, MailState.FAILED)
    )
    oldest = sa.select(sa.func.min(o.queued_at)).where(o.state == MailState.WAITING)
    health = outbox_state.c["paused", "trouble", "next_try_at"]
    query = sa.select(*counts, oldest.scalar_subquery(), *health)
    row: Sequence[Any] = connection.execute(query).one()
    return OutboxStatus(*row)


def latest_mail(connection: Connection, user_id: str | None, size: int) -> Sequence[Row[Any]]:
    """One user's or the whole site's, with what has not arrived first, and the newest first."""
    columns = [column for column in outbox.c if column is not o.content]
    query = sa.select(*columns).order_by(o.queued_at.desc()).limit(size)
    if user_id is not None:
        query = query.where(o.user_id == user_id)
    states = (MailState.REFUSED, MailState.FAILED, MailState.WAITING, MailState.SENT)
    return [row for state in states for row in connection.execute(query.where(o.state == state))]
