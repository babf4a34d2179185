"""The messages in the outbox, and each channel's health."""

from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.db.tables import PUBLIC_ID, Model


class State(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    REFUSED = "refused"
    #: It was deferred so often that the outbox gave up.
    FAILED = "failed"


def _partial_index(name: str, *columns: str, where: str) -> sa.Index:
    condition = sa.text(f"{where} IS NOT NULL")
    return sa.Index(name, *columns, sqlite_where=condition, postgresql_where=condition)


class OutboxRow(Model):
    __tablename__ = "noticebar_outbox"
    __table_args__ = (
        sa.Index("noticebar_outbox_by_user", "user_id", "queued_at"),
        sa.Index("noticebar_outbox_by_state", "channel", "state", "queued_at"),
        _partial_index("noticebar_outbox_by_due_at", "channel", "due_at", where="due_at"),
        _partial_index("noticebar_outbox_by_attempted_at", "attempted_at", where="attempted_at"),
        _partial_index("noticebar_outbox_by_failure", "channel", "is_own_fault", where="failure"),
    )

    id: Mapped[str] = mapped_column(PUBLIC_ID, primary_key=True)
    channel: Mapped[str] = mapped_column(server_default="email")
    user_id: Mapped[str]
    #: What the admins see it as, such as "daily digest".
    purpose: Mapped[str]
    state: Mapped[str] = mapped_column(sa.String(16))
    address: Mapped[str | None] = mapped_column(sa.String(320))
    #: What the channel needs to render it, if anything. It goes once the message is sent.
    content: Mapped[str | None] = mapped_column(sa.Text)
    queued_at: Mapped[datetime]
    #: The next attempt, or the end of a worker's lease. NULL unless it is waiting.
    due_at: Mapped[datetime | None]
    claim: Mapped[str | None] = mapped_column(PUBLIC_ID)
    attempts: Mapped[int] = mapped_column(sa.Integer)
    attempted_at: Mapped[datetime | None]
    answer: Mapped[str | None] = mapped_column(sa.Text)
    #: "Refused" or "Deferred", if its last answer did not say whose fault that was.
    failure: Mapped[str | None] = mapped_column(sa.String(16))
    #: The channel has taken another message since that failure.
    is_own_fault: Mapped[bool] = mapped_column(server_default=sa.false())


class ChannelRow(Model):
    __tablename__ = "noticebar_channels"

    name: Mapped[str] = mapped_column(primary_key=True)
    #: Why no message can go, since when, and when the next is tried.
    trouble: Mapped[str | None] = mapped_column(sa.Text)
    trouble_since: Mapped[datetime | None]
    next_try_at: Mapped[datetime | None]
    #: The trouble is a refusal that somebody has to mend.
    paused: Mapped[bool] = mapped_column(default=False)


outbox = OutboxRow.__table__
