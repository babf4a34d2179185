"""One user's notices, a page at a time. A page costs the same wherever it starts."""

from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.db.dialects import Dialect
from noticebar.db.prepared import USER, Prepared, param
from noticebar.notices.models import (
    AWAKE,
    NOTICE_COLUMNS,
    SNOOZED,
    UNEXPIRED,
    Notice,
    State,
    in_state,
    n,
)

LISTED_STATES = (State.UNREAD, State.READ, State.RESOLVED)
_FROM_THE_TOP = 2**63 - 1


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
    """Newest first. No two notices of a user share a version, so it serves as the keyset.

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
    return Page(notices, notices[-1].version if len(rows) > size else None)


def find(connection: Connection, user_id: str, notice_id: str, now: datetime) -> Notice | None:
    rows = _find(connection, user_id=user_id, notice_id=notice_id, now=now)
    return Notice.from_row(rows[0]) if rows else None


_SHOWN = (n.user_id == USER) & n.in_app & UNEXPIRED


@cache
def _page(states: frozenset[State], of_one_category: bool) -> Prepared:
    limit = param("limit", sa.Integer)

    # One range of an index for each state, merged: a single query would sort the whole inbox.
    def newest_in(state: State) -> Any:
        query = sa.select(*NOTICE_COLUMNS).where(_SHOWN, AWAKE, in_state(state))
        if of_one_category:
            query = query.where(n.category == param("category"))
        query = query.where(n.version < param("before", sa.BigInteger))
        return query.order_by(n.version.desc()).limit(limit).subquery().select()

    def build(sql: Dialect) -> sa.Executable:
        merged = sa.union_all(*map(newest_in, sorted(states))).subquery()
        return merged.select().order_by(merged.c.version.desc()).limit(limit)

    return Prepared(build)


@Prepared
def _snoozed(sql: Dialect) -> sa.Executable:
    # Snoozed notices are few. Set apart first, they cannot be sought among all the others.
    few = sa.select(*NOTICE_COLUMNS).where(n.user_id == USER, SNOOZED, UNEXPIRED)
    snoozed = few.limit(sa.literal_column(str(_FROM_THE_TOP))).subquery()
    return (
        snoozed.select()
        .where(snoozed.c.category == sa.func.coalesce(param("category"), snoozed.c.category))
        .where(snoozed.c.version < param("before", sa.BigInteger))
        .order_by(snoozed.c.version.desc())
        .limit(param("limit", sa.Integer))
    )


@Prepared
def _find(sql: Dialect) -> sa.Executable:
    return sa.select(*NOTICE_COLUMNS).where(_SHOWN, n.id == param("notice_id"))
