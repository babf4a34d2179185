"""Carries out a plan. The caller holds the lock of each user in it."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.core import clock
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared, among_users, as_rows, as_users, param
from noticebar.notices import history, transitions, used_kinds
from noticebar.notices.kinds import Kind, kind_named
from noticebar.notices.models import EXPIRED, NoticeRow, Priority, State, notices
from noticebar.overleaf.importer.plan import Planned, Step, has_a_given_id, holds_a_given_key
from noticebar.overleaf.importer.staging import Staged
from noticebar.preferences.effective import effective_preferences

#: Overleaf forgets the kind of what was dismissed.
_TOMBSTONE_KIND = "unknown"
_GIVEN_COLUMNS = (
    *("id", "user_id", "key", "state", "kind", "category", "priority", "in_app", "data"),
    *("expires_at", "created_at", "version"),
)


def apply(connection: Connection, planned: list[Planned], feed_versions: dict[str, int]) -> None:
    def notices_to(*steps: Step) -> list[Staged]:
        return [each.notice for each in planned if each.step in steps]

    if new := notices_to(Step.ADD, Step.ADD_TOMBSTONE):
        _add(connection, new, feed_versions)
    for name in {each.kind for each in notices_to(Step.ADD, Step.REFRESH)}:
        used_kinds.record_use(connection, _kind(name))
    if dismissed := notices_to(Step.DISMISS):
        transitions.DISMISS.apply(connection, NoticeRow.id.in_([each.id for each in dismissed]))
    for each in notices_to(Step.REFRESH):
        _refresh(connection, each)


def _refresh(connection: Connection, staged: Staged) -> None:
    expires_at = clock.from_microseconds(staged.expires_at) if staged.expires_at else None
    changes = _content(staged, _kind(staged.kind)) | {"expires_at": expires_at}
    update = (
        notices.update()
        .where(NoticeRow.id == staged.id)
        .values(changes)
        .returning(*history.SUBJECT)
    )
    history.record(connection, connection.execute(update), "imported", "Overleaf had rewritten it")


def _content(staged: Staged, kind: Kind) -> dict[str, Any]:
    return {
        "state": State.UNREAD if staged.kind else State.DISMISSED,
        "kind": kind.name,
        "category": kind.category,
        "priority": Priority.STICKY if kind.sticky else kind.priority(staged.data or "null"),
        "data": staged.data,
    }


def _kind(name: str | None) -> Kind:
    return kind_named(name or _TOMBSTONE_KIND)


def _add(connection: Connection, batch: list[Staged], feed_versions: dict[str, int]) -> None:
    named = as_rows((each.id, each.user_id, each.key) for each in batch)
    for release in (_release_expired_keys, _release_expired_ids):
        release(connection, rows=named, now=clock.now())
    kinds = {name: _kind(name) for name in {each.kind for each in batch}}
    rows = [each._asdict() | _content(each, kinds[each.kind]) for each in batch]
    _follow_preferences(connection, rows)
    _give_versions(connection, rows, feed_versions)
    _insert(connection, rows=as_rows([row[name] for name in _GIVEN_COLUMNS] for row in rows))
    unread = [(each.user_id, each.id, each.kind, each.key, None) for each in batch if each.kind]
    history.record(connection, unread, "imported")


def _follow_preferences(connection: Connection, rows: list[dict[str, Any]]) -> None:
    by_category = defaultdict(list)
    for row in rows:
        by_category[row["category"]].append(row)
    for category, some in by_category.items():
        chosen = effective_preferences(connection, {row["user_id"] for row in some}, category, None)
        for row in some:
            row["in_app"] = chosen[row["user_id"]].in_app


def _give_versions(
    connection: Connection, rows: list[dict[str, Any]], feed_versions: dict[str, int]
) -> None:
    """A version is a time, and the centre pages by it: no two of one user's may be equal."""
    for row in rows:
        row["version"] = min(row["created_at"], feed_versions[row["user_id"]])
    taken: set[tuple[str, int]] = set()
    step = 1
    while rows:
        users = as_users({row["user_id"] for row in rows})
        versions = as_rows((row["version"],) for row in rows)
        taken.update((*row,) for row in _taken_versions(connection, users=users, rows=versions))
        clashing = []
        for row in rows:
            if (wanted := (row["user_id"], row["version"])) in taken:
                row["version"] -= step
                clashing.append(row)
            taken.add(wanted)
        rows, step = clashing, step * 2


@Prepared
def _taken_versions(sql: Dialect) -> sa.Executable:
    versions = sa.select(sql.rows(param("rows", sa.Text), version=sa.BigInteger()))
    return sa.select(NoticeRow.user_id, NoticeRow.version).where(
        among_users(sql, NoticeRow.user_id), NoticeRow.version.in_(versions)
    )


@Prepared
def _release_expired_keys(sql: Dialect) -> sa.Executable:
    return notices.delete().where(holds_a_given_key(sql), EXPIRED)


@Prepared
def _release_expired_ids(sql: Dialect) -> sa.Executable:
    return notices.delete().where(has_a_given_id(sql), EXPIRED)


@Prepared
def _insert(sql: Dialect) -> sa.Executable:
    given = sql.rows(
        param("rows", sa.Text), **{name: notices.c[name].type for name in _GIVEN_COLUMNS}
    )
    # With no news_at, no channel ever sends it.
    source = sa.select(
        given, given.c.created_at.label("updated_at"), sa.literal("overleaf"), sa.literal(1)
    )
    return notices.insert().from_select([*_GIVEN_COLUMNS, "updated_at", "origin", "count"], source)
