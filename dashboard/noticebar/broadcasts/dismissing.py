"""Users' dismissals: one row for a user and a broadcast, written when the user dismisses it."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from noticebar.broadcasts.models import NOT_OVER, b, d, dismissals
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
    def __init__(self) -> None:
        super().__init__("This broadcast cannot be dismissed.")


class Dismissals(NamedTuple):
    """What one reader has dismissed, read at one moment."""

    dismissed: Dismissed
    stamp: feed.Stamp
    broadcasts_version: int | None = None


def showing_to_dismiss(recipient: Recipient | None, broadcast_id: str, seen: int) -> int:
    """The showing that a reader who saw `seen` dismisses: never one that is yet to come."""
    for showing in lineup_for(audience_of(recipient)).showings:
        if showing.broadcast.id == broadcast_id:
            if not showing.broadcast.dismissible:
                raise NotDismissible
            return min(seen, showing.number)
    raise NoSuchBroadcast


def dismiss(recipient: Recipient, broadcast_id: str, seen: int) -> None:
    showing = showing_to_dismiss(recipient, broadcast_id, seen)
    with runtime().database.write() as connection:
        feed.mark_changed(connection, [recipient.id])
        sql = dialect_of(connection)
        # The lock keeps a deletion from leaving this row behind.
        source = sa.select(sa.literal(recipient.id), b.id, sa.literal(showing))
        source = source.where(b.id == broadcast_id).with_for_update(read=True, key_share=True)
        insert = sql.insert(dismissals).from_select(list(d), source)
        latest = {"showing": sql.greatest(d.showing, insert.excluded.showing)}
        key = [d.user_id, d.broadcast_id]
        connection.execute(insert.on_conflict_do_update(index_elements=key, set_=latest))


def dismissals_of(user_id: str) -> Dismissals:
    now = clock.now()
    with runtime().database.read() as connection:
        rows = _with_versions(connection, user_id=user_id, topic=feed.topic_of(user_id), now=now)
    dismissed = {row.broadcast_id: row.showing for row in rows if row.broadcast_id}
    return Dismissals(dismissed, feed.Stamp.of(rows[0].user_version, now), rows[0].version)


def counts(broadcast_ids: Collection[str]) -> dict[str, int]:
    """How many users have ever dismissed each, leaving out those that nobody has."""
    query = sa.select(d.broadcast_id, sa.func.count()).where(d.broadcast_id.in_(broadcast_ids))
    with runtime().database.read() as connection:
        return {row[0]: row[1] for row in connection.execute(query.group_by(d.broadcast_id))}


@Prepared
def _with_versions(sql: Dialect) -> sa.Executable:
    everyone = feed.feed.alias()
    theirs = (d.user_id == USER) & d.broadcast_id.in_(sa.select(b.id).where(NOT_OVER))
    user_version = feed.version_of(param("topic", sa.BigInteger)).label("user_version")
    return (
        sa.select(everyone.c.version, user_version, d.broadcast_id, d.showing)
        .select_from(everyone.outerjoin(dismissals, theirs))
        .where(everyone.c.topic == feed.BROADCASTS)
    )
