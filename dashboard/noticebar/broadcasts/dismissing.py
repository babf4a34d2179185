"""Users' dismissals: one row for a user and a broadcast, written when the user dismisses it."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from noticebar.broadcasts.models import NOT_OVER, Broadcast, Dismissal
from noticebar.broadcasts.revisions import Dismissed
from noticebar.broadcasts.schedule import audience_of, lineup_for
from noticebar.broadcasts.store import NoSuchBroadcast
from noticebar.core import clock
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.dialects import Dialect, dialect_of
from noticebar.db.prepared import USER, Prepared, param


class NotDismissible(Exception):
    pass


class Dismissals(NamedTuple):
    """What one recipient has dismissed, read at one moment."""

    dismissed: Dismissed
    stamp: feed.Stamp
    broadcasts_version: int | None = None


def revision_to_dismiss(recipient: Recipient | None, broadcast_id: str, seen: int) -> int:
    """The revision that a recipient who saw `seen` dismisses: never one that is yet to come."""
    for revision in lineup_for(audience_of(recipient)).revisions:
        if revision.broadcast.id == broadcast_id:
            if not revision.broadcast.dismissible:
                raise NotDismissible
            return min(seen, revision.number)
    raise NoSuchBroadcast


def dismiss(recipient: Recipient, broadcast_id: str, seen: int) -> None:
    revision = revision_to_dismiss(recipient, broadcast_id, seen)
    with runtime().database.write() as connection:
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
    dismissed = {row.broadcast_id: row.revision for row in rows if row.broadcast_id}
    return Dismissals(dismissed, feed.Stamp.of(rows[0].user_version, now), rows[0].version)


def counts(broadcast_ids: Collection[str]) -> dict[str, int]:
    """How many users have ever dismissed each, leaving out those that nobody has."""
    query = sa.select(Dismissal.broadcast_id, sa.func.count()).group_by(Dismissal.broadcast_id)
    query = query.where(Dismissal.broadcast_id.in_(broadcast_ids))
    with runtime().database.read() as connection:
        return {row[0]: row[1] for row in connection.execute(query)}


@Prepared
def _with_versions(sql: Dialect) -> sa.Executable:
    """One query gives a page the user's dismissals, and whether the cached lineup is current."""
    everyone = feed.feed.alias()
    not_over = Dismissal.broadcast_id.in_(sa.select(Broadcast.id).where(NOT_OVER))
    return (
        sa.select(
            everyone.c.version,
            feed.version_of(param("topic", sa.BigInteger)).label("user_version"),
            Dismissal.broadcast_id,
            Dismissal.revision.label("revision"),
        )
        .select_from(everyone.outerjoin(Dismissal, (Dismissal.user_id == USER) & not_over))
        .where(everyone.c.topic == feed.BROADCASTS)
    )
