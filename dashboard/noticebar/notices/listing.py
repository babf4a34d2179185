"""One user's notices, a page at a time. A page costs the same wherever it starts."""

from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.db.dialects import Dialect
from noticebar.db.prepared import USER, Prepared, param
from noticebar.notices.models import (
    NOTICE_COLUMNS,
    SNOOZED,
    UNEXPIRED,
    WOKEN,
    Notice,
    NoticeRow,
    State,
    in_state,
)

LISTED_STATES = (State.UNREAD, State.READ, State.RESOLVED)
_FROM_THE_TOP = 2**63 - 1
_NO_LIMIT = sa.literal_column(str(_FROM_THE_TOP), sa.BigInteger)


class Page(NamedTuple):
    notices: list[Notice]
    #: The `before` of the next page, if there is one.
    next: int | None


def page(
    connection: Connection,
    user_id: str,
    now: datetime,
    *,
    states: Collection[State] = LISTED_STATES,
    snoozed: bool = False,
    category: str | None = None,
    before: int | None = None,
    size: int = 25,
) -> Page:
    """Newest first. No two notices of a user share a place, so it serves as the keyset.

    A snoozed notice, which is always unread, is listed only when `snoozed` asks for those alone.
    """
    query = _snoozed if snoozed else _page(frozenset(states), category is not None)
    rows = query(
        connection,
        user_id=user_id,
        now=now,
        category=category,
        before=_FROM_THE_TOP if before is None else before,
        limit=size + 1,
    )
    notices = [Notice.from_row(row) for row in rows[:size]]
    return Page(notices, rows[size - 1].place if len(rows) > size else None)


def find(connection: Connection, user_id: str, notice_id: str, now: datetime) -> Notice | None:
    rows = _find(connection, user_id=user_id, notice_id=notice_id, now=now)
    return Notice.from_row(rows[0]) if rows else None


_SHOWN = (NoticeRow.user_id == USER) & NoticeRow.in_app & UNEXPIRED


def woken(sql: Dialect, *which: ColumnElement[bool]) -> sa.Select[Any]:
    """The user's notices that are back from a snooze, each in the `place` of one sent then."""
    place = sql.greatest(NoticeRow.version, sa.type_coerce(NoticeRow.snoozed_until, sa.BigInteger))
    # They are few. Set apart first, they cannot be sought among all the others.
    few = sa.select(
        *NOTICE_COLUMNS, NoticeRow.priority, place.label("place"), sa.and_(*which).label("fits")
    )
    found = few.where(NoticeRow.user_id == USER, WOKEN).limit(_NO_LIMIT).subquery()
    return sa.select(*list(found.c)[:-1]).where(found.c.fits)


def never_snoozed(*which: ColumnElement[bool]) -> sa.Select[Any]:
    """The counterpart of `woken`, with the same columns."""
    query = sa.select(*NOTICE_COLUMNS, NoticeRow.priority, NoticeRow.version.label("place"))
    return query.where(NoticeRow.user_id == USER, NoticeRow.snoozed_until.is_(None), *which)


@cache
def _page(states: frozenset[State], of_one_category: bool) -> Prepared:
    limit, before = param("limit", sa.Integer), param("before", sa.BigInteger)
    which = [_SHOWN, NoticeRow.category == param("category")] if of_one_category else [_SHOWN]

    # One range of an index for each state, merged: a single query would sort the whole inbox.
    def newest_in(state: State) -> Any:
        query = never_snoozed(*which, in_state(state), NoticeRow.version < before)
        return query.order_by(NoticeRow.version.desc()).limit(limit).subquery().select()

    def build(sql: Dialect) -> sa.Executable:
        parts = [newest_in(state) for state in sorted(states)]
        if State.UNREAD in states:
            parts.append(woken(sql, *which))
        merged = sa.union_all(*parts).subquery()
        query = merged.select().where(merged.c.place < before)
        return query.order_by(merged.c.place.desc()).limit(limit)

    return Prepared(build)


@Prepared
def _snoozed(sql: Dialect) -> sa.Executable:
    # Snoozed notices are few. Set apart first, they cannot be sought among all the others.
    few = sa.select(*NOTICE_COLUMNS).where(NoticeRow.user_id == USER, SNOOZED, UNEXPIRED)
    snoozed = few.add_columns(NoticeRow.version.label("place")).limit(_NO_LIMIT).subquery()
    return (
        snoozed.select()
        .where(snoozed.c.category == sa.func.coalesce(param("category"), snoozed.c.category))
        .where(snoozed.c.version < param("before", sa.BigInteger))
        .order_by(snoozed.c.version.desc())
        .limit(param("limit", sa.Integer))
    )


@Prepared
def _find(sql: Dialect) -> sa.Executable:
    return sa.select(*NOTICE_COLUMNS).where(_SHOWN, NoticeRow.id == param("notice_id"))
