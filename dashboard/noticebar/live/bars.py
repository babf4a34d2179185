"""Which bar each tab has, and which tabs are due another.

A change is looked at once for each membership. Tabs whose bar stays the same are sent nothing, and
those that need the same bar in the same render context share one frame.
"""

import time
from collections import deque
from collections.abc import Hashable, Iterable, Mapping
from datetime import datetime
from functools import cache
from typing import NamedTuple

from noticebar.broadcasts.models import NEVER
from noticebar.broadcasts.schedule import Lineup, Membership, Schedule
from noticebar.core import clock
from noticebar.core.rendering import RenderContext
from noticebar.live.tab import Tab

_GAP_SECONDS = 0.25


class Group(NamedTuple):
    context: RenderContext
    lineup: Lineup
    tabs: list[Tab]


class Bars:
    """Only the hub's thread uses this."""

    def __init__(self) -> None:
        #: Counts the changes that may alter a bar.
        self.changes = 0
        self.due: deque[Group] = deque()
        self._memberships: dict[Tab, Membership] = {}
        self._contents: dict[Tab, tuple[str, ...]] = {}
        #: Tabs whose user's stored tags may have changed, with that user's id.
        self._unsure: dict[Tab, str] = {}
        self._planned_changes = 0
        self._planned_at: datetime = clock.now()
        self._changes_at = NEVER
        self._quiet_until = 0.0

    def __len__(self) -> int:
        return len(self._memberships)

    def join(self, tab: Tab, has: Lineup) -> None:
        self._memberships[tab], self._contents[tab] = has.membership, has.contents
        self._changes_at = min(self._changes_at, has.changes_at or NEVER)
        self._planned_at = max(self._planned_at, clock.now())

    def leave(self, tab: Tab) -> None:
        for known in (self._memberships, self._contents, self._unsure):
            known.pop(tab, None)

    def user_changed(self, tabs: Iterable[Tab]) -> None:
        for tab in tabs:
            if tab.recipient and tab.recipient.tags is None:
                self._unsure[tab] = tab.recipient.id

    def changed_users(self) -> set[str]:
        return set(self._unsure.values())

    def take_tags(self, stored: Mapping[str, frozenset[str]]) -> None:
        """The stored tags of `changed_users`."""
        while self._unsure:
            tab, user_id = self._unsure.popitem()
            membership = Membership.of(tab.recipient, stored[user_id])
            self.changes += membership != self._memberships[tab]
            self._memberships[tab] = membership

    def needs_planning(self) -> bool:
        return not self.due and self._is_stale() and self._quiet_until <= time.monotonic()

    def plan(self, schedule: Schedule, changes: int) -> None:
        """Make groups due. `changes` is the count from before the schedule was read."""
        lineup_for = cache(schedule.lineup)
        groups: dict[Hashable, Group] = {}
        self._changes_at = NEVER
        for tab, membership in self._memberships.items():
            lineup = lineup_for(membership)
            self._changes_at = min(self._changes_at, lineup.changes_at or NEVER)
            if lineup.contents != self._contents[tab]:
                self._contents[tab] = lineup.contents
                if (key := (tab.context, lineup.contents)) not in groups:
                    groups[key] = Group(tab.context, lineup, [])
                groups[key].tabs.append(tab)
        self.due.extend(groups.values())
        self._planned_changes, self._planned_at = changes, schedule.read_at
        self._quiet_until = time.monotonic() + _GAP_SECONDS

    def seconds_until_due(self, at_most: float) -> float:
        if not self._memberships:
            return at_most
        if self.due:
            return 0
        until_stale = 0 if self._is_stale() else (self._changes_at - clock.now()).total_seconds()
        return min(at_most, max(0, until_stale, self._quiet_until - time.monotonic()))

    def _is_stale(self) -> bool:
        # The clock may also have been put back.
        is_current = self._planned_at <= clock.now() < self._changes_at
        return self.changes != self._planned_changes or not is_current
