"""Users' dismissals: one row for a user and a broadcast, written when the user dismisses it."""

from collections.abc import Collection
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
        rows = _with_versions(connection, user_id=user_id, topic=feed.topic_of(user_id), now=now)
    found: dict[str, dict[str, int]] = {"version": {}, "dismissal": {}, "tag": {}}
    for row in rows:
        found[row.what][row.name] = row.number or 0
    versions, stamp = found["version"], feed.Stamp.of(found["version"]["user"], now)
    return Dismissals(found["dismissal"], stamp, versions["broadcasts"], frozenset(found["tag"]))


def counts(broadcast_ids: Collection[str]) -> dict[str, int]:
    """How many users have ever dismissed each, leaving out those that nobody has."""
    query = sa.select(Dismissal.broadcast_id, sa.func.count()).group_by(Dismissal.broadcast_id)
    query = query.where(Dismissal.broadcast_id.in_(broadcast_ids))
    with runtime().database.read() as connection:
        return {row[0]: row[1] for row in connection.execute(query)}


@Prepared
def _with_versions(sql: Dialect) -> sa.Executable:
    """One query gives a page the user's dismissals and tags, and if the schedule is current."""

    def rows(what: str, name: Any, number: Any) -> sa.Select[Any]:
        kind = sa.literal_column(f"'{what}'", sa.Text).label("what")
        return sa.select(kind, sa.cast(name, NAME).label("name"), number.label("number"))

    # A look-up for each dismissal. A join might start from the live broadcasts, which can be many.
    not_over = sa.select(NOT_OVER).where(Broadcast.id == Dismissal.broadcast_id).scalar_subquery()
    theirs = (Dismissal.user_id == USER) & not_over
    return sa.union_all(
        rows("version", "broadcasts", feed.version_of(feed.BROADCASTS)),
        rows("version", "user", feed.version_of(param("topic", sa.BigInteger))),
        rows("dismissal", Dismissal.broadcast_id, Dismissal.revision).where(theirs),
        rows("tag", UserTag.tag, sa.null()).where(UserTag.user_id == USER),
    )
