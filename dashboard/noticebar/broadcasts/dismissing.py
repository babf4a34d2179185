"""Users' dismissals: one row for a user and a broadcast, written when the user dismisses it."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from noticebar.broadcasts import suggestions
from noticebar.broadcasts.models import NOT_OVER, Broadcast, Dismissal, UserTag
from noticebar.broadcasts.revisions import Dismissed
from noticebar.broadcasts.schedule import Lineup, Membership, ScheduleCache
from noticebar.broadcasts.store import NoSuchBroadcast
from noticebar.core import clock
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import runtime
from noticebar.db import feed, turns
from noticebar.db.dialects import Dialect, dialect_of
from noticebar.db.prepared import USER, Prepared, param
from noticebar.db.tables import NAME


class NotDismissible(Exception):
    pass


class Dismissals(NamedTuple):
    """What one recipient has dismissed, and what else their bar needs, read at one moment."""

    dismissed: Dismissed
    stamp: feed.Stamp
    broadcasts_version: int | None = None
    stored_tags: frozenset[str] = frozenset()

    @classmethod
    def from_rows(cls, rows: Sequence[Any], now: datetime) -> "Dismissals":
        """From those of `select_dismissals`."""
        dismissed = {row.name: row.revision for row in rows if row.revision is not None}
        tags = frozenset(row.name for row in rows if row.name and row.revision is None)
        stamp = feed.Stamp.of(rows[0].own_version, now)
        return cls(dismissed, stamp, rows[0].broadcasts_version or 0, tags)


def lineup_of(recipient: Recipient | None, read: Dismissals | None = None) -> Lineup:
    """A caller that has `read` the recipient's dismissals saves a query by giving them."""
    if recipient and recipient.tags:
        suggestions.remember(recipient.tags)
    read = read or (dismissals_of(recipient.id) if recipient else None)
    schedule = runtime().service(ScheduleCache).get(read.broadcasts_version if read else None)
    return schedule.lineup(Membership.of(recipient, read.stored_tags if read else frozenset()))


def revision_to_dismiss(recipient: Recipient | None, broadcast_id: str, seen: int) -> int:
    """The revision that a recipient who saw `seen` dismisses: never one that is yet to come."""
    for revision in lineup_of(recipient).revisions:
        if revision.broadcast.id == broadcast_id:
            if not revision.broadcast.dismissible:
                raise NotDismissible
            return min(seen, revision.number)
    raise NoSuchBroadcast


def dismiss(recipient: Recipient, broadcast_id: str, seen: int) -> None:
    revision = revision_to_dismiss(recipient, broadcast_id, seen)
    with turns.locked(recipient.id) as connection:
        feed.mark_changed(connection, [recipient.id])
        sql, table = dialect_of(connection), Dismissal.__table__
        # The lock keeps a deletion from leaving this row behind.
        source = sa.select(sa.literal(recipient.id), Broadcast.id, sa.literal(revision))
        source = source.where(Broadcast.id == broadcast_id)
        source = source.with_for_update(read=True, key_share=True)
        insert = sql.insert(table).from_select(list(table.c), source)
        latest = {Dismissal.revision: sql.greatest(Dismissal.revision, revision)}
        connection.execute(
            insert.on_conflict_do_update(index_elements=table.primary_key, set_=latest)
        )


def dismissals_of(user_id: str) -> Dismissals:
    now = clock.now()
    with runtime().database.read() as connection:
        rows = _dismissals(connection, user_id=user_id, topic=feed.topic_of(user_id), now=now)
    return Dismissals.from_rows(rows, now)


def counts(broadcast_ids: Collection[str]) -> dict[str, int]:
    """How many users have ever dismissed each, leaving out those that nobody has."""
    query = sa.select(Dismissal.broadcast_id, sa.func.count()).group_by(Dismissal.broadcast_id)
    query = query.where(Dismissal.broadcast_id.in_(broadcast_ids))
    with runtime().database.read() as connection:
        return {row[0]: row[1] for row in connection.execute(query)}


def select_dismissals(*more: sa.Label[Any]) -> sa.Select[Any]:
    """A row for each dismissal and each tag, and at least one. All have the versions and `more`."""
    # A look-up for each dismissal. A join might start from the live broadcasts, which can be many.
    not_over = sa.select(NOT_OVER).where(Broadcast.id == Dismissal.broadcast_id).scalar_subquery()
    dismissal = (
        sa.cast(Dismissal.broadcast_id, NAME).label("name"),
        Dismissal.revision.label("revision"),
    )
    listed = sa.union_all(
        sa.select(*dismissal).where(Dismissal.user_id == USER, not_over),
        sa.select(UserTag.tag, sa.null()).where(UserTag.user_id == USER),
    ).subquery()
    single = sa.select(
        feed.version_of(feed.BROADCASTS).label("broadcasts_version"),
        feed.version_of(param("topic", sa.BigInteger)).label("own_version"),
        *more,
    ).subquery()
    return sa.select(single, listed).outerjoin_from(single, listed, sa.true())


@Prepared
def _dismissals(sql: Dialect) -> sa.Executable:
    return select_dismissals()
