"""What is live, and for whom. A process keeps it until a write or the clock changes it."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, get_args

import sqlalchemy as sa

from noticebar.broadcasts import store
from noticebar.broadcasts.models import NEVER, Audience, Broadcast, Level, State
from noticebar.broadcasts.revisions import Revision
from noticebar.core import clock
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import Runtime
from noticebar.db import feed
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared

_REACHES: dict[Audience, list[Audience]] = {
    "everyone": ["everyone", "users", "admins"],
    "users": ["users", "admins"],
    "admins": ["admins"],
}


class Membership(NamedTuple):
    """All that decides which broadcasts somebody gets."""

    #: The narrowest that they are in.
    audience: Audience
    tags: frozenset[str] = frozenset()

    @classmethod
    def of(cls, recipient: Recipient | None, stored: frozenset[str] = frozenset()) -> "Membership":
        if recipient is None:
            return cls("everyone")
        tags = stored if recipient.tags is None else recipient.tags
        return cls("admins" if recipient.is_admin else "users", tags)


@dataclass(frozen=True)
class Lineup:
    """The live broadcasts for one membership, in the order of the bar."""

    membership: Membership
    revisions: list[Revision]
    #: That of all the broadcasts.
    version: int
    #: The next start, end or start of work.
    changes_at: datetime | None

    @cached_property
    def contents(self) -> tuple[str, ...]:
        """Lineups with equal contents make the same bar."""
        return tuple(each.edition for each in self.revisions)


class Schedule:
    """The live and scheduled broadcasts, indexed so that other people's cost a lineup nothing."""

    def __init__(self, published: Iterable[Broadcast], version: int, now: datetime) -> None:
        self.version, self.read_at = version, now
        in_order = sorted(published, key=lambda each: get_args(Level).index(each.level))
        self._revisions = [Revision.at(each, now) for each in in_order]
        self._changes_at = [_next_change(each, now) for each in in_order]
        self._current_until = min(self._changes_at, default=NEVER)
        self._places: dict[tuple[Audience, str | None], list[int]] = defaultdict(list)
        for place, each in enumerate(in_order):
            for audience in _REACHES[each.audience]:
                for tag in [None] if each.tags is None else each.tags:
                    self._places[audience, tag].append(place)
        self._tags = frozenset(tag for _audience, tag in self._places)

    def is_current(self, version: int, now: datetime) -> bool:
        return version == self.version and self.read_at <= now < self._current_until

    def narrowed(self, membership: Membership) -> Membership:
        """Without the tags that no broadcast has, so that more people have the same."""
        return Membership(membership.audience, membership.tags & self._tags)

    def lineup(self, membership: Membership) -> Lineup:
        audience, tags = membership
        places = {place for tag in (None, *tags) for place in self._places.get((audience, tag), ())}
        theirs = (self._revisions[place] for place in sorted(places))
        live = [each for each in theirs if each.broadcast.state is State.LIVE]
        changes_at = min((self._changes_at[place] for place in places), default=NEVER)
        return Lineup(membership, live, self.version, changes_at if changes_at < NEVER else None)


class ScheduleCache:
    def __init__(self, current: Runtime) -> None:
        self._runtime = current
        self._schedule: Schedule | None = None
        # After a write, one request reads it again and the others wait for that.
        self._reading = threading.Lock()

    def get(self, version: int | None = None) -> Schedule:
        """A caller that has just read the broadcasts' `version` saves a query by giving it."""
        database = self._runtime.database
        if version is None:
            with database.read() as connection:
                version = _version(connection)[0][0] or 0
        if schedule := self._if_current(version):
            return schedule
        has_turn = self._reading.acquire(timeout=database.wait)
        try:
            return self._if_current(version) or self._read()
        finally:
            if has_turn:
                self._reading.release()

    def _if_current(self, version: int) -> Schedule | None:
        schedule = self._schedule
        return schedule if schedule and schedule.is_current(version, clock.now()) else None

    def _read(self) -> Schedule:
        with self._runtime.database.snapshot() as connection:
            version, now = _version(connection)[0][0] or 0, clock.now()
            published = store.live_or_scheduled(connection, now)
        schedule = self._schedule = Schedule(published, version, now)
        return schedule


def _next_change(broadcast: Broadcast, now: datetime) -> datetime:
    moments = broadcast.starts_at, broadcast.work_starts_at, broadcast.gone_at
    return min((moment for moment in moments if moment and moment > now), default=NEVER)


@Prepared
def _version(sql: Dialect) -> sa.Executable:
    return sa.select(feed.version_of(feed.BROADCASTS))
