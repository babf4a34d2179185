"""The change feed: a version per user, and one for the broadcasts.

Every write for a user starts at that user's row here. `lock_users` keeps the user's other writers
out until the commit. `mark_changed` does that too, numbers the change, and has it pushed.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from hashlib import blake2b
from typing import Any, NamedTuple

import sqlalchemy as sa
from blinker import Signal
from sqlalchemy import ColumnElement, Connection
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.db.database import after_commit
from noticebar.db.dialects import Dialect, dialect_of
from noticebar.db.prepared import Prepared, as_rows, param
from noticebar.db.tables import SERIAL, Model

BROADCASTS = 0


class FeedRow(Model):
    __tablename__ = "noticebar_feed"
    __table_args__ = (sa.Index("noticebar_feed_by_mark", "mark"),)

    topic: Mapped[int] = mapped_column(SERIAL, primary_key=True, autoincrement=False)
    version: Mapped[int]
    #: When the user was last disconnected, in microseconds. Their sockets close when it changes.
    disconnects: Mapped[int]
    #: Tells which transaction made the last change. Only `Dialect` knows how.
    mark: Mapped[int]


feed = FeedRow.__table__

#: Sent, with the engine as its sender, after this process has committed a change.
changed = Signal()


class Stamp(NamedTuple):
    """When a state was read. Of two states of one topic, the greater stamp is the newer."""

    version: int
    microseconds: int

    @classmethod
    def of(cls, version: int | None, now: datetime) -> "Stamp":
        return cls(version or 0, clock.to_microseconds(now))

    def __str__(self) -> str:
        return f"{self.version}-{self.microseconds}"


class TopicChange(NamedTuple):
    topic: int
    version: int
    disconnects: int


def topic_of(user_id: str) -> int:
    # A hash, so that the version can outlive the erasure of its user and never goes back.
    return int.from_bytes(blake2b(user_id.encode(), digest_size=8).digest(), signed=True) | 1


def version_of(topic: ColumnElement[int] | int) -> sa.ScalarSelect[int]:
    return sa.select(feed.c.version).where(feed.c.topic == topic).scalar_subquery()


def lock_users(connection: Connection, user_ids: Iterable[str]) -> None:
    """Keep the users' other writers out until the commit. No version changes, nothing is pushed."""
    _lock(connection, topics=_in_lock_order(map(topic_of, user_ids)))


def mark_changed(
    connection: Connection, user_ids: Iterable[str], *, disconnect: bool = False
) -> dict[str, int]:
    """Lock and mark the users, and give each one's new version. Call it before other writes."""
    topics = {user_id: topic_of(user_id) for user_id in user_ids}
    versions = _mark_topics(connection, topics.values(), disconnect)
    return {user_id: versions[topic] for user_id, topic in topics.items()}


def mark_broadcasts_changed(connection: Connection) -> int:
    return _mark_topics(connection, [BROADCASTS], disconnect=False)[BROADCASTS]


def position(connection: Connection) -> Any:
    return dialect_of(connection).feed_position(connection, feed.c.mark)


def changes_since(
    connection: Connection, old: Any, watched: Iterable[int] | None = None
) -> tuple[Sequence[TopicChange], Any]:
    """What changed after the position `old`, and the position now. A change may come twice.

    If the database has been replaced meanwhile, every `watched` topic counts as changed.
    """
    sql, new = dialect_of(connection), position(connection)
    if new == old:
        return [], new
    marked = sql.marked_between(feed.c.mark, old, new)
    if marked is None and watched is not None:
        topics = sql.rows(sa.literal(as_rows(zip(watched))), topic=sa.BigInteger())
        marked = feed.c.topic.in_(sa.select(topics))
    rows = connection.execute(
        sa.select(*feed.c[TopicChange._fields]).where(sa.true() if marked is None else marked)
    )
    return [TopicChange(*row) for row in rows], new


def _mark_topics(connection: Connection, topics: Iterable[int], disconnect: bool) -> dict[int, int]:
    now = clock.to_microseconds(clock.now())
    rows = _bump(
        connection,
        topics=_in_lock_order(topics),
        at_least=now,
        disconnects=now if disconnect else 0,
    )
    engine = runtime().database.engine
    after_commit(connection, lambda: changed.send(engine))
    return dict(rows)


def _in_lock_order(topics: Iterable[int]) -> str:
    # Everyone locks in the same order, so nobody deadlocks.
    return as_rows(zip(sorted(set(topics))))


@Prepared
def _lock(sql: Dialect) -> sa.Executable:
    given = sql.rows(param("topics", sa.Text), topic=sa.BigInteger())
    source = sa.select(given.c.topic, sa.literal(0), sa.literal(0), sa.literal(0)).where(sa.true())
    insert = sql.insert(feed).from_select(list(feed.c), source)
    # PostgreSQL locks a conflicting row even when the condition leaves it as it is.
    return insert.on_conflict_do_update(
        index_elements=[feed.c.topic], set_={"mark": feed.c.mark}, where=sa.false()
    )


@Prepared
def _bump(sql: Dialect) -> sa.Executable:
    given = sql.rows(param("topics", sa.Text), topic=sa.BigInteger())
    # A version is also a time, so that imported notices can take their place among the others.
    source = sa.select(
        given.c.topic,
        param("at_least", sa.BigInteger),
        param("disconnects", sa.BigInteger),
        sql.commit_mark(feed.c.mark),
    ).where(sa.true())
    insert = sql.insert(feed).from_select(list(feed.c), source)
    new = insert.excluded
    return insert.on_conflict_do_update(
        index_elements=[feed.c.topic],
        set_={
            "version": sql.greatest(feed.c.version + 1, new.version),
            "disconnects": sa.case(
                (new.disconnects == 0, feed.c.disconnects),
                # It must change even if the clock stands still.
                (new.disconnects == feed.c.disconnects, new.disconnects - 1),
                else_=new.disconnects,
            ),
            "mark": new.mark,
        },
    ).returning(feed.c.topic, feed.c.version)
