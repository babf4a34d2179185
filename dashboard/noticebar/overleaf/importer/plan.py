"""Decides what an exported notice means for a store that may have moved on since."""

from enum import Enum, auto
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from noticebar.core import clock
from noticebar.core.ids import new_id
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared, among_users, as_rows, as_users, param
from noticebar.db.tables import NAME
from noticebar.notices.history import history
from noticebar.notices.models import HOLDS_KEY, UNEXPIRED, NoticeRow, State, notices
from noticebar.overleaf.importer.staging import Staged

#: After one of these, a notice that is missing from the store is missing on purpose.
_LATER_NEWS = ("replaced", "dismissed", "resolved", "retracted")


class Step(Enum):
    ADD = auto()
    ADD_TOMBSTONE = auto()
    DISMISS = auto()
    REFRESH = auto()
    KEEP = auto()


class Planned(NamedTuple):
    step: Step
    #: With the id that it has, or will have, in the store.
    notice: Staged


def plan(connection: Connection, batch: list[Staged]) -> list[Planned]:
    rows = as_rows((each.id, each.user_id, each.key) for each in batch)
    found = _holders(connection, rows=rows, now=clock.now())
    holders = {(row.user_id, row.key): row for row in found}
    planned = [
        Planned(_step_for_holder(each, holder), each._replace(id=holder.id))
        for each in batch
        if (holder := holders.get((each.user_id, each.key)))
    ]
    if unheld := [each for each in batch if (each.user_id, each.key) not in holders]:
        planned += _plan_unheld(connection, unheld)
    return planned


def _step_for_holder(exported: Staged, holder: Row[Any]) -> Step:
    # Overleaf writes to one side at a time, so a rewrite here is newer than anything in an export.
    if holder.state == State.DISMISSED or holder.rewritten:
        return Step.KEEP
    if exported.kind is None:
        return Step.DISMISS
    is_stale = (holder.kind, holder.data, holder.expires_at) != (
        exported.kind,
        exported.data,
        exported.expires_at,
    )
    is_its_copy = holder.id == exported.id and holder.state == State.UNREAD
    return Step.REFRESH if is_stale and is_its_copy else Step.KEEP


def _plan_unheld(connection: Connection, batch: list[Staged]) -> list[Planned]:
    ids = as_rows((each.id,) for each in batch)
    with_id = {row.id: row for row in _with_ids(connection, rows=ids, now=clock.now())}
    news = _later_news(connection, users=as_users({each.user_id for each in batch}))
    last_news = {(row.user_id, row.key): row.at for row in news}
    overtaken_ids = {(row.user_id, row.key, row.notice_id) for row in news}
    planned, new_ids = [], set()
    for each in batch:
        row = with_id.get(each.id)
        is_its_copy = row and row.user_id == each.user_id and row.key in (each.key, None)
        # It has let go of its key, so it was resolved.
        is_resolved = row and is_its_copy and row.unexpired
        is_overtaken = (each.user_id, each.key, each.id) in overtaken_ids or (
            last_news.get((each.user_id, each.key), -1) >= each.created_at
        )
        if is_resolved or is_overtaken:
            planned.append(Planned(Step.KEEP, each))
            continue
        if each.id in new_ids or (row and not is_its_copy):
            each = each._replace(id=new_id())
        new_ids.add(each.id)
        planned.append(Planned(Step.ADD if each.kind else Step.ADD_TOMBSTONE, each))
    return planned


def _microseconds(column: sa.SQLColumnExpression[Any], name: str) -> sa.Label[int]:
    return sa.type_coerce(column, sa.BigInteger).label(name)


def holds_a_given_key(sql: Dialect) -> sa.ColumnElement[bool]:
    """For the parameter `rows`, each of which starts with an id, a user and a key."""
    given = sql.rows(param("rows", sa.Text), id=NAME, user_id=NAME, key=NAME)
    # One look-up in the key's index for each, whatever the planner believes of the table.
    holder = sa.select(NoticeRow.serial).where(
        HOLDS_KEY, NoticeRow.key == given.c.key, NoticeRow.user_id == given.c.user_id
    )
    return NoticeRow.serial.in_(
        sa.select(holder.correlate(given).scalar_subquery()).select_from(given)
    )


@Prepared
def _holders(sql: Dialect) -> sa.Executable:
    return sa.select(
        *notices.c["id", "user_id", "key", "state", "kind", "data"],
        _microseconds(NoticeRow.expires_at, "expires_at"),
        (NoticeRow.updated_at > NoticeRow.created_at).label("rewritten"),
    ).where(holds_a_given_key(sql), UNEXPIRED)


def has_a_given_id(sql: Dialect) -> sa.ColumnElement[bool]:
    """For the parameter `rows`, each of which starts with an id."""
    return NoticeRow.id.in_(sa.select(sql.rows(param("rows", sa.Text), id=NAME)))


@Prepared
def _with_ids(sql: Dialect) -> sa.Executable:
    columns = NoticeRow.id, NoticeRow.user_id, NoticeRow.key, UNEXPIRED.label("unexpired")
    return sa.select(*columns).where(has_a_given_id(sql))


@Prepared
def _later_news(sql: Dialect) -> sa.Executable:
    subject = history.c["user_id", "key", "notice_id"]
    latest = _microseconds(sa.func.max(history.c.at), "at")
    is_news = sa.or_(*(history.c.outcome == outcome for outcome in _LATER_NEWS))
    return (
        sa.select(*subject, latest)
        .where(among_users(sql, history.c.user_id), is_news)
        .group_by(*subject)
        .order_by(latest)
    )
