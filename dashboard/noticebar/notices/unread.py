"""What waits for one user: the bell's count and the banner's notices."""

from datetime import datetime
from functools import cache
from operator import attrgetter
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
_BANNER_ORDER = attrgetter("priority", "place")
#: The number of unread notices, with the expired and the snoozed. Null for none.
AT_MOST = sa.select(unread_counts.c.unread).where(unread_counts.c.user_id == USER).scalar_subquery()
SAVED_ZONE = sa.select(profiles.c.timezone).where(profiles.c.user_id == USER).scalar_subquery()


class Summary(NamedTuple):
    stamp: Stamp
    unread: int
    #: When a notice next expires or wakes. With the version, it identifies the user's state.
    changes_at: datetime | None
    #: The time zone that the user has saved.
    zone: str | None


def summary(connection: Connection, user_id: str, now: datetime) -> Summary:
    (row,) = _summary(connection, user_id=user_id, topic=feed.topic_of(user_id), now=now)
    return _summary_in(row, now)


def read(
    connection: Connection, user_id: str, now: datetime, *, with_newest: bool
) -> tuple[Summary, list[Notice], Notice | None]:
    """With the banner's notices and the newest. In one statement they agree with no transaction."""
    query = _with_notices(with_newest)
    rows = query(connection, user_id=user_id, topic=feed.topic_of(user_id), now=now)
    found = sorted((row for row in rows if row.id), key=_BANNER_ORDER, reverse=True)
    in_banner = [Notice.from_row(row) for row in found if not row.is_newest][:BANNER_PLACES]
    newest = next((Notice.from_row(row) for row in found if row.is_newest), None)
    return _summary_in(rows[0], now), in_banner, newest


def _summary_in(row: Any, now: datetime) -> Summary:
    unread = (row.counted or 0) - row.expired - row.snoozed
    changes_at = min(filter(None, [row.next_expiry, row.next_waking]), default=None)
    return Summary(Stamp.of(row.own_version, now), unread, changes_at, row.zone)


def count_in(connection: Connection, user_id: str, category: str, now: datetime) -> int:
    return int(_count_in(connection, user_id=user_id, category=category, now=now)[0][0])


def _select_summary() -> Any:
    # The condition is summed, not in the WHERE, so that no planner picks the index of all unread.
    def count(condition: Any) -> Any:
        return sa.func.count(sa.case((condition, 1)))

    expired = sa.select(count(COUNTED)).where(_THEIRS, EXPIRED)
    next_expiry = sa.select(sa.func.min(NoticeRow.expires_at))
    return sa.select(
        feed.version_of(param("topic", sa.BigInteger)).label("own_version"),
        AT_MOST.label("counted"),
        SAVED_ZONE.label("zone"),
        expired.correlate(None).label("expired"),
        next_expiry.where(_THEIRS, NoticeRow.expires_at > NOW).correlate(None).label("next_expiry"),
        count(COUNTED & UNEXPIRED).label("snoozed"),
        sa.func.min(NoticeRow.snoozed_until).label("next_waking"),
    ).where(_THEIRS, SNOOZED)


@Prepared
def _summary(sql: Dialect) -> sa.Executable:
    query: sa.Executable = _select_summary()
    return query


@Prepared
def _count_in(sql: Dialect) -> sa.Executable:
    return sa.select(sa.func.count()).where(
        _THEIRS, NoticeRow.category == param("category"), WAITING
    )


@cache
def _with_notices(with_newest: bool) -> Prepared:
    def build(sql: Dialect) -> sa.Executable:
        which = WAITING, NoticeRow.priority > Priority.NONE.value
        parts = [
            _first_in_banner(never_snoozed(*which)).add_columns(_is_newest(False)),
            _first_in_banner(woken(sql, *which)).add_columns(_is_newest(False)),
        ]
        if with_newest:
            columns = *NOTICE_COLUMNS, NoticeRow.priority, NoticeRow.version.label("place")
            theirs = sa.select(*columns, _is_newest(True)).where(_THEIRS, WAITING)
            parts.append(theirs.order_by(NoticeRow.version.desc()).limit(1))
        found = sa.union_all(*(part.subquery().select() for part in parts)).subquery()
        totals = _select_summary().subquery()
        return sa.select(found, totals).outerjoin_from(totals, found, sa.true())

    return Prepared(build)


def _first_in_banner(query: sa.Select[Any]) -> sa.Select[Any]:
    columns = query.selected_columns
    return query.order_by(columns.priority.desc(), columns.place.desc()).limit(BANNER_PLACES)


def _is_newest(value: bool) -> sa.Label[int]:
    return sa.literal_column(str(int(value)), sa.Integer).label("is_newest")
