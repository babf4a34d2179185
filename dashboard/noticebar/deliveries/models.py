"""A delivery is one notice on one channel. A digest gathers deliveries into one message."""

from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.db.tables import PUBLIC_ID, Model
from noticebar.notices.history import ReasonText

_CHANNEL, _WORD, _FINGERPRINT = sa.String(64), sa.String(16), sa.String(64)


class DeliveryState(StrEnum):
    #: It is planned when `due_at` comes.
    WAITING = "waiting"
    #: It is in a digest.
    HELD = "held"
    #: Its digest did not arrive. It goes back in if the outbox tries that again.
    UNDELIVERED = "undelivered"
    #: It is kept so that the same content is not sent twice.
    SENT = "sent"


class DeliveryRow(Model):
    __tablename__ = "noticebar_deliveries"

    notice_id: Mapped[str] = mapped_column(PUBLIC_ID, primary_key=True)
    channel: Mapped[str] = mapped_column(_CHANNEL, primary_key=True)
    user_id: Mapped[str]
    state: Mapped[str] = mapped_column(_WORD)
    due_at: Mapped[datetime | None]
    #: Its message in the outbox. An instant channel's single notice has no digest of that id.
    digest_id: Mapped[str | None] = mapped_column(PUBLIC_ID)
    #: What the notice said when its digest was last rendered. NULL: it joined after that.
    rendered_fingerprint: Mapped[str | None] = mapped_column(_FINGERPRINT)
    #: The notice has had an event since that rendering. A quiet update is none.
    has_news: Mapped[bool] = mapped_column(server_default=sa.false())
    sent_at: Mapped[datetime | None]
    sent_fingerprint: Mapped[str | None] = mapped_column(_FINGERPRINT)
    changed_at: Mapped[datetime]


class Stage(StrEnum):
    PLANNED = "planned"
    QUEUED = "queued"
    SENT = "sent"
    REFUSED = "refused"
    FAILED = "failed"
    #: It was empty, or its user's preferences changed. Its deliveries are planned again.
    DROPPED = "dropped"


class DigestRow(Model):
    __tablename__ = "noticebar_digests"

    #: Also the id of its message in the outbox.
    id: Mapped[str] = mapped_column(PUBLIC_ID, primary_key=True)
    user_id: Mapped[str]
    channel: Mapped[str] = mapped_column(_CHANNEL)
    cadence: Mapped[str] = mapped_column(_WORD)
    #: The user's own date, as 2031-03-04, if there is at most one such digest a day.
    period: Mapped[str | None] = mapped_column(sa.String(10))
    stage: Mapped[str] = mapped_column(_WORD)
    scheduled_at: Mapped[datetime]
    #: If it is dropped, its deliveries count as waiting since then.
    waiting_since: Mapped[datetime]
    #: When the job next acts: to queue it, or to update its deliveries once it is closed.
    due_at: Mapped[datetime | None]
    #: What the delivery log is to say of its notices.
    report: Mapped[str | None] = mapped_column(ReasonText)
    changed_at: Mapped[datetime]


deliveries, digests = DeliveryRow.__table__, DigestRow.__table__

# Literals, because a planner cannot match a parameter to a partial index.
IS_OPEN = DigestRow.stage.in_([sa.literal_column("'planned'"), sa.literal_column("'queued'")])
IS_PLANNED = IS_OPEN & (DigestRow.stage == Stage.PLANNED)


def _index(
    table: sa.Table, name: str, columns: str, where: Any = None, unique: bool = False
) -> None:
    options = {"unique": unique, "sqlite_where": where, "postgresql_where": where}
    sa.Index(f"{table.name}_{name}", *(table.c[column] for column in columns.split()), **options)


_index(deliveries, "by_user", "user_id")
_index(deliveries, "by_due", "due_at", DeliveryRow.due_at.is_not(None))
_index(deliveries, "by_digest", "digest_id state notice_id", DeliveryRow.digest_id.is_not(None))
_index(deliveries, "by_change", "changed_at")
_index(digests, "by_period", "user_id channel cadence period", unique=True)
_index(digests, "open", "user_id channel cadence", IS_OPEN, unique=True)
_index(digests, "by_due", "due_at", DigestRow.due_at.is_not(None))
_index(digests, "by_change", "changed_at")
