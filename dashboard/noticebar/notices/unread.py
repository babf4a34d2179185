"""What waits for one user: the bell's count and the banner's notices."""

from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.db import feed
from noticebar.db.dialects import Dialect
from noticebar.db.feed import Stamp
from noticebar.db.prepared import NOW, USER, Prepared, param
from noticebar.notices.listing import never_snoozed, woken
from noticebar.notices.models import (
    COUNTED,
    EXPIRED,
    NOTICE_COLUMNS,
    SNOOZED,
    UNEXPIRED,
    WAITING,
    Notice,
    NoticeRow,
    Priority,
    unread_counts,
)
from noticebar.preferences.models import profiles

BANNER_PLACES = 3
_THEIRS = NoticeRow.user_id == USER


class Summary(NamedTuple):
    stamp: Stamp
    unread: int
    #: When a notice next expires or wakes. With the version, it identifies the user's state.
    changes_at: datetime | None
    #: The time zone that the user has saved.
    zone: str | None


def summary(connection: Connection, user_id: str, now: datetime) -> Summary:
    ((version, counted, expired, snoozed, zone, *moments),) = _summary(
        connection, user_id=user_id, topic=feed.topic_of(user_id), now=now
    )
    unread = (counted or 0) - expired - snoozed
    return Summary(Stamp.of(version, now), unread, min(filter(None, moments), default=None), zone)


def count_in(connection: Connection, user_id: str, category: str, now: datetime) -> int:
    return int(_count_in(connection, user_id=user_id, category=category, now=now)[0][0])


def for_banner(connection: Connection, user_id: str, now: datetime) -> list[Notice]:
    return [Notice.from_row(row) for row in _for_banner(connection, user_id=user_id, now=now)]


def newest(connection: Connection, user_id: str, now: datetime) -> Notice | None:
    rows = _newest(connection, user_id=user_id, now=now)
    return Notice.from_row(rows[0]) if rows else None


@Prepared
def _summary(sql: Dialect) -> sa.Executable:
    def of_theirs(value: Any, *where: Any) -> Any:
        return sa.select(value).where(_THEIRS, *where).scalar_subquery()

    # The condition is summed, not in the WHERE, so that no planner picks the index of all unread.
    def count(condition: Any) -> Any:
        return sa.func.count(sa.case((condition, 1)))

    return sa.select(
        feed.version_of(param("topic", sa.BigInteger)),
        sa.select(unread_counts.c.unread).where(unread_counts.c.user_id == USER).scalar_subquery(),
        of_theirs(count(COUNTED), EXPIRED),
        of_theirs(count(COUNTED & UNEXPIRED), SNOOZED),
        sa.select(profiles.c.timezone).where(profiles.c.user_id == USER).scalar_subquery(),
        of_theirs(sa.func.min(NoticeRow.expires_at), NoticeRow.expires_at > NOW),
        of_theirs(sa.func.min(NoticeRow.snoozed_until), SNOOZED),
    )


@Prepared
def _count_in(sql: Dialect) -> sa.Executable:
    return sa.select(sa.func.count()).where(
        _THEIRS, NoticeRow.category == param("category"), WAITING
    )


@Prepared
def _for_banner(sql: Dialect) -> sa.Executable:
    which = WAITING, NoticeRow.priority > Priority.NONE.value
    first = (
        never_snoozed(*which)
        .order_by(NoticeRow.priority.desc(), NoticeRow.version.desc())
        .limit(BANNER_PLACES)
    )
    merged = sa.union_all(first.subquery().select(), woken(sql, *which)).subquery()
    query = merged.select().order_by(merged.c.priority.desc(), merged.c.place.desc())
    return query.limit(BANNER_PLACES)


@Prepared
def _newest(sql: Dialect) -> sa.Executable:
    return (
        sa.select(*NOTICE_COLUMNS)
        .where(_THEIRS, WAITING)
        .order_by(NoticeRow.version.desc())
        .limit(1)
    )
