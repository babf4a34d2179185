"""What is live for each audience. A process keeps it until a write or the clock changes it."""

from dataclasses import dataclass
from datetime import datetime
from typing import get_args

import sqlalchemy as sa

from noticebar.broadcasts import store
from noticebar.broadcasts.models import NEVER, Audience, Level, State
from noticebar.broadcasts.revisions import Revision
from noticebar.core import clock
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import Runtime, runtime
from noticebar.db import feed

_RECEIVES: dict[Audience, set[Audience]] = {
    "everyone": {"everyone"},
    "users": {"everyone", "users"},
    "admins": {"everyone", "users", "admins"},
}
_VERSION = sa.select(feed.version_of(feed.BROADCASTS))


@dataclass(frozen=True)
class Lineup:
    """The live broadcasts of an audience, in the order of the bar."""

    revisions: list[Revision]
    stamp: feed.Stamp
    read_at: datetime
    #: The next start, end or start of work.
    changes_at: datetime | None

    def is_current(self, version: int | None, now: datetime) -> bool:
        return version == self.stamp.version and self.read_at <= now < (self.changes_at or NEVER)


def audience_of(recipient: Recipient | None) -> Audience:
    """The narrowest audience that the recipient is in. All who share it get the same bar."""
    if recipient is None:
        return "everyone"
    return "admins" if recipient.is_admin else "users"


def lineup_for(audience: Audience, version: int | None = None) -> Lineup:
    """A caller that has just read the broadcasts' `version` saves a query by giving it."""
    if version is None:
        with runtime().database.read() as connection:
            version = connection.scalar(_VERSION)
    cached = runtime().service(_cached_lineups)
    lineup = cached.get(audience)
    if lineup is None or not lineup.is_current(version, clock.now()):
        lineup = cached[audience] = _read_lineup(audience)
    return lineup


def _cached_lineups(_runtime: Runtime) -> dict[Audience, Lineup]:
    return {}


def _read_lineup(audience: Audience) -> Lineup:
    with runtime().database.snapshot() as connection:
        version, now = connection.scalar(_VERSION), clock.now()
        published = store.live_or_scheduled(connection, _RECEIVES[audience], now)
    live = [Revision.at(each, now) for each in published if each.state is State.LIVE]
    live.sort(key=lambda each: get_args(Level).index(each.broadcast.level))
    moments = [
        moment
        for each in published
        for moment in (each.starts_at, each.work_starts_at, each.gone_at)
        if moment and now < moment < NEVER
    ]
    return Lineup(live, feed.Stamp.of(version, now), now, min(moments, default=None))
