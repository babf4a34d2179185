"""What is live for each audience. A process keeps it until a write or the clock changes it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

import sqlalchemy as sa

from noticebar.broadcasts.models import (
    NEVER,
    NOT_OVER,
    SELECT_BROADCASTS,
    Audience,
    Broadcast,
    Level,
    State,
    b,
)
from noticebar.broadcasts.revisions import Showing
from noticebar.core import clock
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import Runtime, runtime
from noticebar.db import feed
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared

Readers = Literal["visitors", "users", "admins"]
_RECEIVES: dict[Readers, set[Audience]] = {
    "visitors": {"everyone"},
    "users": {"everyone", "users"},
    "admins": {"everyone", "users", "admins"},
}


@dataclass(frozen=True, eq=False)
class Lineup:
    """The live broadcasts of some readers, in the order of the bar."""

    showings: tuple[Showing, ...]
    stamp: feed.Stamp
    read_at: datetime
    #: The next start, end or start of work.
    changes_at: datetime | None

    def holds(self, version: int, now: datetime) -> bool:
        return version == self.stamp.version and self.read_at <= now < (self.changes_at or NEVER)


def audience_of(recipient: Recipient | None) -> Readers:
    """All readers with the same value get the same bar."""
    if recipient is None:
        return "visitors"
    return "admins" if recipient.is_admin else "users"


def lineup_for(readers: Readers, version: int | None = None) -> Lineup:
    """A caller that has just read the broadcasts' `version` saves a query by giving it."""
    current = runtime()
    if version is None:
        with current.database.read() as connection:
            version = _version(connection)[0].version
    kept = current.service(_kept_lineups)
    lineup = kept.get(readers)
    if lineup is None or not lineup.holds(version, clock.now()):
        lineup = kept[readers] = _read_lineup(readers)
    return lineup


def _kept_lineups(_runtime: Runtime) -> dict[Readers, Lineup]:
    return {}


def _read_lineup(readers: Readers) -> Lineup:
    with runtime().database.snapshot() as connection:
        version = _version(connection)[0].version
        now = clock.now()
        published = [Broadcast.from_row(row) for row in _published(connection, now=now)]
    theirs = [each for each in published if each.audience in _RECEIVES[readers]]
    live = [each for each in theirs if each.state is State.LIVE]
    live.sort(key=lambda each: get_args(Level).index(each.level))
    moments = [
        moment
        for each in theirs
        for moment in (each.starts_at, each.work_starts_at, each.gone_at)
        if moment and now < moment < NEVER
    ]
    showings = tuple(Showing.at(each, now) for each in live)
    return Lineup(showings, feed.Stamp.of(version, now), now, min(moments, default=None))


@Prepared
def _version(sql: Dialect) -> sa.Executable:
    return sa.select(feed.version_of(feed.BROADCASTS).label("version"))


@Prepared
def _published(sql: Dialect) -> sa.Executable:
    query = SELECT_BROADCASTS.where(NOT_OVER, ~b.draft)
    return query.order_by(b.starts_at.desc(), b.serial.desc())
