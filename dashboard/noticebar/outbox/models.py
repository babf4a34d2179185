"""The outbox, and the one row that says how it is doing."""

from enum import StrEnum

import sqlalchemy as sa

from noticebar.db.tables import NAME, PUBLIC_ID, Instant, metadata


class MailState(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    #: The server said no for good.
    REFUSED = "refused"
    #: It was put off so often that the outbox gave up.
    FAILED = "failed"


outbox = sa.Table(
    "noticebar_outbox",
    metadata,
    # Also the first half of the Message-ID, which so stays the same over all attempts.
    sa.Column("id", PUBLIC_ID, primary_key=True),
    sa.Column("user_id", NAME, nullable=False),
    # Whose callbacks apply, and what the admins call it.
    sa.Column("purpose", NAME, nullable=False),
    sa.Column("state", sa.String(16), nullable=False),
    sa.Column("address", sa.String(320)),
    # The message as JSON, for as long as it waits.
    sa.Column("content", sa.Text),
    sa.Column("queued_at", Instant, nullable=False),
    # The next attempt, or the end of a worker's lease. NULL once the state is final.
    sa.Column("due_at", Instant),
    sa.Column("claim", PUBLIC_ID),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("attempted_at", Instant),
    sa.Column("answer", sa.Text),
    sa.Index("noticebar_outbox_by_user", "user_id", "queued_at"),
    sa.Index("noticebar_outbox_by_state", "state", "queued_at"),
)
o = outbox.c
for _time in o["due_at", "attempted_at"]:
    sa.Index(
        f"noticebar_outbox_by_{_time.name}",
        _time,
        sqlite_where=_time.is_not(None),
        postgresql_where=_time.is_not(None),
    )

UNDELIVERED = o.state.in_([MailState.REFUSED, MailState.FAILED])

outbox_state = sa.Table(
    "noticebar_outbox_state",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    # When a process with mail settings first started.
    sa.Column("set_up_at", Instant),
    # Why no mail can go, since when, and when the server is next tried.
    sa.Column("trouble", sa.Text),
    sa.Column("trouble_since", Instant),
    sa.Column("next_try_at", Instant),
    # The trouble is a refusal that somebody has to mend.
    sa.Column("paused", sa.Boolean, nullable=False),
)
