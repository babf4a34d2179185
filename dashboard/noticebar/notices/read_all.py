"""Mark all as read. It is a command, so that the queue finishes one that a kill has cut short."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.db import feed
from noticebar.notices import transitions
from noticebar.notices.command_base import ForOneUser, Unfinished
from noticebar.notices.models import COUNTED, STICKY, UNEXPIRED, NoticeRow

NOTICES_PER_SLICE = 500


class ReadAll(ForOneUser):
    command: Literal["read_all"] = "read_all"
    # A queued call may keep failing for an hour, and the user's clicks must work meanwhile.
    urgent = True

    #: The state that the user saw. What came or woke later stays unread, however long this takes.
    seen_version: int
    seen_at: datetime
    category: str | None

    def which(self) -> ColumnElement[bool]:
        return sa.and_(
            NoticeRow.user_id == self.user_id,
            sa.true() if self.category is None else NoticeRow.category == self.category,
            COUNTED,
            ~STICKY,
            NoticeRow.version <= self.seen_version,
            NoticeRow.snoozed_until.is_(None) | (NoticeRow.snoozed_until <= self.seen_at),
        )

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        feed.mark_changed(connection, user_ids)
        # The newest first, since those are the ones on the user's screen.
        newest = (
            sa.select(NoticeRow.serial)
            .where(self.which(), UNEXPIRED)
            .order_by(NoticeRow.version.desc())
            .limit(NOTICES_PER_SLICE)
            .correlate(None)
        )
        count = len(transitions.READ.apply(connection, NoticeRow.serial.in_(newest)))
        return Unfinished(count) if count == NOTICES_PER_SLICE else count
