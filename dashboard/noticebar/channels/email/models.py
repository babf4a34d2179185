"""A digest gathers notices until its time comes. What it says is decided when it is sent."""

from datetime import UTC, datetime
from enum import StrEnum

import sqlalchemy as sa

from noticebar.db.tables import NAME, PUBLIC_ID, Instant, metadata

#: The `mail_due_at` of a notice that a digest holds. Further events leave it so, and reading
#: clears it, which is how a digest knows what its reader has seen.
HELD = datetime(9000, 1, 1, tzinfo=UTC)
#: What the outbox and the delivery log call a digest of each cadence.
PURPOSES = {"immediate": "immediate mail", "daily": "daily digest", "weekly": "weekly digest"}


class Stage(StrEnum):
    PLANNED = "planned"
    QUEUED = "queued"
    SENT = "sent"
    REFUSED = "refused"
    FAILED = "failed"
    #: It was empty, or its reader's preferences changed. Its notices are planned anew.
    DROPPED = "dropped"


digests = sa.Table(
    "noticebar_digests",
    metadata,
    # Also the id of its mail in the outbox.
    sa.Column("id", PUBLIC_ID, primary_key=True),
    sa.Column("user_id", NAME, nullable=False),
    sa.Column("cadence", sa.String(16), nullable=False),
    # The reader's own date, as 2031-03-04, for a daily or weekly digest.
    sa.Column("period", sa.String(10)),
    sa.Column("stage", sa.String(16), nullable=False),
    sa.Column("scheduled_at", Instant, nullable=False),
    # When the job next has to act: to queue it, or to settle its notices once it is closed.
    sa.Column("due_at", Instant),
    sa.Column("closed_at", Instant),
    # What the delivery log is to say of its notices.
    sa.Column("report", sa.Text),
    sa.Index("noticebar_digests_by_period", "user_id", "cadence", "period", unique=True),
)
d = digests.c
IS_OPEN = d.closed_at.is_(None)
for _name, _columns, _where, _unique in [
    ("open", (d.user_id, d.cadence), IS_OPEN, True),
    ("by_due", (d.due_at,), d.due_at.is_not(None), False),
    ("by_closing", (d.closed_at,), ~IS_OPEN, False),
]:
    sa.Index(
        f"noticebar_digests_{_name}",
        *_columns,
        unique=_unique,
        sqlite_where=_where,
        postgresql_where=_where,
    )

items = sa.Table(
    "noticebar_digest_items",
    metadata,
    sa.Column("user_id", NAME, primary_key=True),
    sa.Column("digest_id", PUBLIC_ID, primary_key=True),
    # Its digest did not arrive, and has let go of it. It is kept in case an admin retries.
    sa.Column("undelivered", sa.Boolean, primary_key=True),
    sa.Column("notice_id", PUBLIC_ID, primary_key=True),
    # What the notice said when the mail was last written. NULL: it came after that.
    sa.Column("fingerprint", sa.String(64)),
    sqlite_with_rowid=False,
)
i = items.c
