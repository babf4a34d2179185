"""Which bar each tab has, and which tabs are due another.

A change is looked at once for each cohort, not for each tab. Tabs whose bar stays the same are sent
nothing, and those that need the same bar in the same render context share one frame.
"""

import time
from collections import deque
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from itertools import chain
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


@dataclass(eq=False, slots=True)
class _Cohort:
    """Tabs that have the same bar, and will be due the same next one."""

    context: RenderContext
    membership: Membership
    contents: tuple[str, ...]
    #: A dict, to serve them in the order in which they came.
    tabs: dict[Tab, None] = field(default_factory=dict)


class Bars:
    """Only the hub's thread uses this."""

    def __init__(self) -> None:
        #: Counts the changes that may alter a bar.
        self.changes = 0
        self.due: deque[Group] = deque()
        self._cohorts: dict[tuple[RenderContext, Membership], list[_Cohort]] = {}
        self._cohort_of: dict[Tab, _Cohort] = {}
        #: Tabs whose user's stored tags may have changed, with that user's id.
        self._unsure: dict[Tab, str] = {}
        self._planned_changes = 0
        self._planned_at: datetime = clock.now()
        self._changes_at = NEVER
        self._quiet_until = 0.0

    def __len__(self) -> int:
        return len(self._cohort_of)

    def join(self, tab: Tab, has: Lineup) -> None:
        self._place(tab, has.membership, has.contents)
        self._changes_at = min(self._changes_at, has.changes_at or NEVER)
        self._planned_at = max(self._planned_at, clock.now())

    def leave(self, tab: Tab) -> None:
        self._unsure.pop(tab, None)
        self._remove(tab)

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
            if membership != (cohort := self._cohort_of[tab]).membership:
                self.changes += 1
                self._place(tab, membership, cohort.contents)

    def needs_planning(self) -> bool:
        return not self.due and self._is_stale() and self._quiet_until <= time.monotonic()

    def plan(self, schedule: Schedule, changes: int) -> None:
        """Make groups due. `changes` is the count from before the schedule was read."""
        lineup_for = cache(schedule.lineup)
        groups: dict[Hashable, Group] = {}
        self._changes_at = NEVER
        for cohort in chain.from_iterable(self._cohorts.values()):
            lineup = lineup_for(schedule.narrowed(cohort.membership))
            self._changes_at = min(self._changes_at, lineup.changes_at or NEVER)
            if lineup.contents != cohort.contents:
                cohort.contents = lineup.contents
                if (group := groups.get(key := (cohort.context, lineup.contents))) is None:
                    group = groups[key] = Group(cohort.context, lineup, [])
                group.tabs.extend(cohort.tabs)
        self.due.extend(groups.values())
        self._planned_changes, self._planned_at = changes, schedule.read_at
        self._quiet_until = time.monotonic() + _GAP_SECONDS

    def seconds_until_due(self, at_most: float) -> float:
        if not self._cohort_of:
            return at_most
        if self.due:
            return 0
        until_stale = 0 if self._is_stale() else (self._changes_at - clock.now()).total_seconds()
        return min(at_most, max(0, until_stale, self._quiet_until - time.monotonic()))

    def _place(self, tab: Tab, membership: Membership, contents: tuple[str, ...]) -> None:
        self._remove(tab)
        alike = self._cohorts.setdefault((tab.context, membership), [])
        cohort = next((each for each in alike if each.contents == contents), None)
        if cohort is None:
            alike.append(cohort := _Cohort(tab.context, membership, contents))
        cohort.tabs[tab] = None
        self._cohort_of[tab] = cohort

    def _remove(self, tab: Tab) -> None:
        if cohort := self._cohort_of.pop(tab, None):
            del cohort.tabs[tab]
            key = cohort.context, cohort.membership
            if not cohort.tabs:
                self._cohorts[key].remove(cohort)
            if not self._cohorts[key]:
                del self._cohorts[key]

    def _is_stale(self) -> bool:
        # The clock may also have been put back.
        is_current = self._planned_at <= clock.now() < self._changes_at
        return self.changes != self._planned_changes or not is_current
