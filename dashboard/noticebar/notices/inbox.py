"""What a user does with their own notices.

Each action says whether it changed the notice. It does not if it already had, if the notice has
news that the user has not seen, or if it is sticky.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import cast

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.db import feed, turns
from noticebar.db.feed import Stamp
from noticebar.notices import pending, submit, transitions, undo
from noticebar.notices.models import STICKY, UNREAD, NoticeRow
from noticebar.notices.outcomes import Tally
from noticebar.notices.read_all import ReadAll


class NoSuchNotice(LookupError):
    """It never existed, it is gone, or it is somebody else's."""


def read(
    user_id: str, notice_id: str, seen_version: int | None = None, *, in_app: bool = True
) -> bool:
    """With `in_app` false it was seen on a channel, which may be all that shows it."""
    with _locked(user_id, notice_id, in_app) as (connection, notice, _):
        return bool(transitions.READ.apply(connection, notice, _may_be_put_away(seen_version)))


def mark_unread(user_id: str, notice_id: str) -> bool:
    with _locked(user_id, notice_id) as (connection, notice, _):
        return bool(transitions.MARK_UNREAD.apply(connection, notice))


def dismiss(
    user_id: str, notice_id: str, seen_version: int | None = None, *, undoable: bool = False
) -> bool:
    with _locked(user_id, notice_id) as (connection, notice, _):
        changes = undo.set_aside(connection, notice) if undoable else {}
        if transitions.DISMISS.apply(connection, notice, _may_be_put_away(seen_version), **changes):
            return True
        if not undoable:
            undo.cancel(connection, notice)
        return False


def undo_dismiss(user_id: str, notice_id: str) -> bool:
    """It fails once the offer has lapsed, or the producer has changed the notice."""
    with _locked(user_id, notice_id) as (connection, notice, _):
        as_it_was = undo.take_back(connection, notice)
        return bool(transitions.UNDO_DISMISSAL.apply(connection, notice, **as_it_was))


def snooze(user_id: str, notice_id: str, until: datetime, seen_version: int | None = None) -> bool:
    with _locked(user_id, notice_id) as (connection, notice, _):
        # The time of waking orders the list, so no two of a user's notices may share it.
        same_second = NoticeRow.snoozed_until.between(until - timedelta(seconds=1), until)
        others = sa.select(sa.func.min(NoticeRow.snoozed_until)).where(
            NoticeRow.user_id == user_id, ~notice
        )
        if taken := connection.scalar(others.where(same_second)):
            until = taken - timedelta(microseconds=1)
        seen = _may_be_put_away(seen_version)
        return bool(transitions.SNOOZE.apply(connection, notice, seen, snoozed_until=until))


def wake(user_id: str, notice_id: str) -> bool:
    with _locked(user_id, notice_id) as (connection, notice, version):
        return bool(transitions.WAKE.apply(connection, notice, version=version))


def read_all(user_id: str, seen: Stamp | None = None, category: str | None = None) -> Tally:
    """Mark as read all that was waiting when the user looked, and spare what came later."""
    version, at = seen or _present_state(user_id)
    seen_at = clock.from_microseconds(min(at, clock.to_microseconds(clock.now())))
    command = ReadAll(user_id=user_id, seen_version=version, seen_at=seen_at, category=category)
    return cast(Tally, submit.apply_directly(command))


def _present_state(user_id: str) -> Stamp:
    _catch_up(user_id)
    with runtime().database.read() as connection:
        version = connection.scalar(sa.select(feed.version_of(feed.topic_of(user_id))))
    return Stamp.of(version, clock.now())


@contextmanager
def _locked(
    user_id: str, notice_id: str, in_app: bool = True
) -> Iterator[tuple[Connection, ColumnElement[bool], int]]:
    """Give a transaction, the condition that names the notice, and the user's new version."""
    theirs = sa.and_(NoticeRow.id == notice_id, NoticeRow.user_id == user_id)
    if in_app:
        theirs &= NoticeRow.in_app
    _catch_up(user_id)
    with turns.locked(user_id) as connection:
        version = feed.mark_changed(connection, [user_id])[user_id]
        if not connection.scalar(sa.select(sa.exists().where(theirs))):
            raise NoSuchNotice(notice_id)
        yield connection, theirs, version


def _catch_up(user_id: str) -> None:
    # A queued call may keep failing for an hour, and the user's clicks must work meanwhile.
    with suppress(pending.HeldUp):
        pending.catch_up([user_id])


def _may_be_put_away(seen_version: int | None) -> ColumnElement[bool]:
    if seen_version is None:
        return ~STICKY
    return ~STICKY & (~UNREAD | (NoticeRow.version <= seen_version))
