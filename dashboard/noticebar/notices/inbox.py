"""What a user does with their own notices."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa

from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.feed import Stamp
from noticebar.notices import transitions
from noticebar.notices.models import COUNTED, UNREAD, n


class NoSuchNotice(LookupError):
    """It never existed, it is gone, or it is somebody else's."""


def read(user_id: str, notice_id: str, seen_version: int | None = None) -> bool:
    return _change(transitions.READ, user_id, notice_id, seen_version)


def mark_unread(user_id: str, notice_id: str) -> bool:
    return _change(transitions.MARK_UNREAD, user_id, notice_id, None)


def dismiss(user_id: str, notice_id: str, seen_version: int | None = None) -> bool:
    return _change(transitions.DISMISS, user_id, notice_id, seen_version)


def snooze(user_id: str, notice_id: str, until: datetime, seen_version: int | None = None) -> bool:
    return _change(transitions.SNOOZE, user_id, notice_id, seen_version, snoozed_until=until)


def wake(user_id: str, notice_id: str) -> bool:
    return _change(transitions.WAKE, user_id, notice_id, None)


def read_all(user_id: str, seen: Stamp | None = None, category: str | None = None) -> int:
    """Mark as read all that was waiting when the user looked, and spare what came later."""
    now = clock.to_microseconds(clock.now())
    looked_at = clock.from_microseconds(min(seen.microseconds, now) if seen else now)
    which = [
        n.user_id == user_id,
        COUNTED,
        n.snoozed_until.is_(None) | (n.snoozed_until <= looked_at),
    ]
    if seen:
        which.append(n.version <= seen.version)
    if category is not None:
        which.append(n.category == category)
    with runtime().database.write() as connection:
        feed.mark_changed(connection, [user_id])
        return len(transitions.READ.apply(connection, *which))


def _change(
    transition: transitions.Transition,
    user_id: str,
    notice_id: str,
    seen_version: int | None,
    **changes: Any,
) -> bool:
    """Say whether it changed. It does not if it already had, or has news the user has not seen."""
    theirs = sa.and_(n.id == notice_id, n.user_id == user_id, n.in_app)
    seen = sa.true() if seen_version is None else ~UNREAD | (n.version <= seen_version)
    with runtime().database.write() as connection:
        feed.mark_changed(connection, [user_id])
        if transition.apply(connection, theirs, seen, **changes):
            return True
        if not connection.scalar(sa.select(sa.exists().where(theirs))):
            raise NoSuchNotice(notice_id)
        return False
