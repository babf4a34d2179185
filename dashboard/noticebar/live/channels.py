"""Which tabs get the same frames, and which of those are due one."""

import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from noticebar.broadcasts.bar import audience_of
from noticebar.core import clock
from noticebar.core.recipient import Recipient
from noticebar.db import feed
from noticebar.live.state import Versions
from noticebar.live.tab import Tab

# Five frames a second, four more for the bar, and a heartbeat: never over ten.
_OWN_GAP_SECONDS, _BAR_GAP_SECONDS = 0.2, 0.25


@dataclass(eq=False, slots=True)
class Channel:
    """The tabs of one user, or of one audience, that reach the site by one address."""

    topic: int
    base_url: str
    #: The user, or any one of the audience.
    recipient: Recipient | None
    version: int
    tabs: set[Tab] = field(default_factory=set)
    changes_at: datetime | None = None
    quiet_until: float = 0

    @property
    def is_bar(self) -> bool:
        return self.topic == feed.BROADCASTS


class Channels:
    """Only the hub's thread uses this."""

    def __init__(self) -> None:
        self._by_topic: dict[int, dict[Hashable, Channel]] = {}
        # A dict, to serve them in the order in which they changed.
        self._stale: dict[Channel, None] = {}
        self._alarm: datetime | None = None

    def __bool__(self) -> bool:
        return bool(self._by_topic)

    def on(self, topic: int) -> list[Channel]:
        return list(self._by_topic.get(topic, {}).values())

    def join(self, tab: Tab, has: Versions) -> Iterator[Channel]:
        for topic, key in _addresses(tab):
            channels = self._by_topic.setdefault(topic, {})
            if key not in channels:
                version = has.broadcasts if topic == feed.BROADCASTS else has.own
                channels[key] = Channel(topic, tab.base_url, tab.recipient, version)
            channels[key].tabs.add(tab)
            yield channels[key]

    def leave(self, tab: Tab) -> None:
        for topic, key in _addresses(tab):
            channels = self._by_topic.get(topic, {})
            if channel := channels.get(key):
                channel.tabs.discard(tab)
                if not channel.tabs:
                    self._stale.pop(channels.pop(key), None)
                if not channels:
                    del self._by_topic[topic]

    def changed(self, channel: Channel, version: int) -> None:
        # The feed may report one change twice.
        if version != channel.version:
            channel.version = version
            self._stale[channel] = None

    def expect(self, channel: Channel, changes_at: datetime | None) -> None:
        channel.changes_at = _earliest(channel.changes_at, changes_at)
        self._alarm = _earliest(self._alarm, changes_at)

    def sent(self, channel: Channel, changes_at: datetime | None) -> None:
        del self._stale[channel]
        gap = _BAR_GAP_SECONDS if channel.is_bar else _OWN_GAP_SECONDS
        channel.quiet_until, channel.changes_at = time.monotonic() + gap, None
        self.expect(channel, changes_at)

    def due(self) -> list[Channel]:
        """Those that a write or the clock has changed, unless they have only just had a frame."""
        self._ring_alarms(clock.now())
        now = time.monotonic()
        due = [channel for channel in self._stale if channel.quiet_until <= now]
        return sorted(due, key=lambda channel: not channel.is_bar)

    def seconds_until_due(self, at_most: float) -> float:
        now = time.monotonic()
        waits = [at_most, *(channel.quiet_until - now for channel in self._stale)]
        if self._alarm:
            waits.append((self._alarm - clock.now()).total_seconds())
        return max(0, min(waits))

    def _ring_alarms(self, now: datetime) -> None:
        if self._alarm is None or now < self._alarm:
            return
        self._alarm = None
        for channels in self._by_topic.values():
            for channel in channels.values():
                if channel.changes_at and channel.changes_at <= now:
                    self._stale[channel], channel.changes_at = None, None
                self._alarm = _earliest(self._alarm, channel.changes_at)


def _addresses(tab: Tab) -> Iterator[tuple[int, Hashable]]:
    yield feed.BROADCASTS, (tab.base_url, audience_of(tab.recipient))
    if tab.recipient:
        # Two users' topics could be the same hash.
        yield feed.topic_of(tab.recipient.id), (tab.base_url, tab.recipient.id)


def _earliest(one: datetime | None, other: datetime | None) -> datetime | None:
    return min(one, other) if one and other else one or other
