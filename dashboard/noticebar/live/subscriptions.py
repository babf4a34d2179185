"""Which tabs get the same frames of one user's state, and which of those are due one."""

import time
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from datetime import datetime

from noticebar.core import clock
from noticebar.core.recipient import Recipient
from noticebar.core.rendering import RenderContext
from noticebar.db import feed
from noticebar.live.tab import Tab

# Five frames a second, four more for the bar, and a heartbeat: never over ten.
_GAP_SECONDS = 0.2


@dataclass(eq=False, slots=True)
class Subscription:
    """The tabs of one user that have one render context."""

    context: RenderContext
    recipient: Recipient
    version: int
    tabs: set[Tab] = field(default_factory=set)
    changes_at: datetime | None = None
    quiet_until: float = 0


class Subscriptions:
    """Only the hub's thread uses this."""

    def __init__(self) -> None:
        self._by_topic: dict[int, dict[Hashable, Subscription]] = {}
        # A dict, to serve them in the order in which they changed.
        self._stale: dict[Subscription, None] = {}
        self._alarm: datetime | None = None

    def topics(self) -> Collection[int]:
        return self._by_topic.keys()

    def on(self, topic: int) -> list[Subscription]:
        return list(self._by_topic.get(topic, {}).values())

    def join(self, tab: Tab, version: int, changes_at: datetime | None) -> None:
        if tab.recipient is None:
            return
        topic, key = _place_of(tab.recipient, tab.context)
        subscriptions = self._by_topic.setdefault(topic, {})
        if key not in subscriptions:
            subscriptions[key] = Subscription(tab.context, tab.recipient, version)
        subscriptions[key].tabs.add(tab)
        self._expect(subscriptions[key], changes_at)

    def leave(self, tab: Tab) -> None:
        if tab.recipient is None:
            return
        topic, key = _place_of(tab.recipient, tab.context)
        subscriptions = self._by_topic.get(topic, {})
        if subscription := subscriptions.get(key):
            subscription.tabs.discard(tab)
            if not subscription.tabs:
                self._stale.pop(subscriptions.pop(key), None)
            if not subscriptions:
                del self._by_topic[topic]

    def changed(self, subscription: Subscription, version: int) -> None:
        # The feed may report one change twice.
        if version != subscription.version:
            subscription.version = version
            self._stale[subscription] = None

    def _expect(self, subscription: Subscription, changes_at: datetime | None) -> None:
        subscription.changes_at = _earliest(subscription.changes_at, changes_at)
        self._alarm = _earliest(self._alarm, changes_at)

    def sent(self, subscription: Subscription, version: int, changes_at: datetime | None) -> None:
        if version == subscription.version:
            del self._stale[subscription]
        subscription.quiet_until, subscription.changes_at = time.monotonic() + _GAP_SECONDS, None
        self._expect(subscription, changes_at)

    def due(self) -> list[Subscription]:
        """Those that a write or the clock has changed, unless they have only just had a frame."""
        self._ring_alarms(clock.now())
        now = time.monotonic()
        return [subscription for subscription in self._stale if subscription.quiet_until <= now]

    def seconds_until_due(self, at_most: float) -> float:
        now = time.monotonic()
        waits = [at_most, *(subscription.quiet_until - now for subscription in self._stale)]
        if self._alarm:
            waits.append((self._alarm - clock.now()).total_seconds())
        return max(0, min(waits))

    def _ring_alarms(self, now: datetime) -> None:
        if self._alarm is None or now < self._alarm:
            return
        self._alarm = None
        for subscriptions in self._by_topic.values():
            for subscription in subscriptions.values():
                if subscription.changes_at and subscription.changes_at <= now:
                    self._stale[subscription], subscription.changes_at = None, None
                self._alarm = _earliest(self._alarm, subscription.changes_at)


def _place_of(recipient: Recipient, context: RenderContext) -> tuple[int, Hashable]:
    # Two users' topics could be the same hash.
    return feed.topic_of(recipient.id), (context, recipient.id)


def _earliest(one: datetime | None, other: datetime | None) -> datetime | None:
    return min(one, other) if one and other else one or other
