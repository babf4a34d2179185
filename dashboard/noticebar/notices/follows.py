"""The user followed a notice: its link, its button, or its notification on a device."""

import sqlalchemy as sa

from noticebar.db import turns
from noticebar.notices import history, inbox
from noticebar.notices.history import HistoryRow
from noticebar.notices.models import NoticeRow

FOLLOWED = "followed"


def follow(
    user_id: str, notice_id: str, seen_version: int | None = None, *, in_app: bool = True
) -> bool:
    """Log it, and mark it as read. It answers and raises as `inbox.read` does."""
    record_follow(user_id, notice_id)
    return inbox.read(user_id, notice_id, seen_version, in_app=in_app)


def record_follow(user_id: str, notice_id: str) -> None:
    """A second click is logged only if the notice has had news since the first."""
    latest = sa.select(HistoryRow.outcome).where(
        HistoryRow.user_id == user_id,
        HistoryRow.notice_id == notice_id,
        HistoryRow.outcome.in_([FOLLOWED, "created", "collapsed", "replaced"]),
    )
    theirs = sa.select(*history.SUBJECT).where(
        NoticeRow.id == notice_id, NoticeRow.user_id == user_id
    )
    with turns.locked(user_id) as connection:
        if connection.scalar(latest.order_by(HistoryRow.serial.desc()).limit(1)) != FOLLOWED:
            history.record(connection, connection.execute(theirs).all(), FOLLOWED)
