"""The hub: reads the change feed, renders each change once, and sends it to its tabs."""

import atexit
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from noticebar.broadcasts import user_tags
from noticebar.broadcasts.dismissing import lineup_of
from noticebar.broadcasts.schedule import ScheduleCache
from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import Runtime
from noticebar.db import feed
from noticebar.db.failures import named_reason_of
from noticebar.live import state
from noticebar.live.bars import Bars, Group
from noticebar.live.socket_loop import SocketLoop
from noticebar.live.subscriptions import Subscription, Subscriptions
from noticebar.live.tab import Close, Tab, text_frame

log = logging.getLogger("noticebar")
#: The feed is read this often even if nothing says so, as behind PgBouncer nothing does.
_SLOW_POLL_SECONDS = 1
_RETRY_SECONDS = 1
# Pushes and resyncs take turns of this length, and let requests in between.
_SHARE_SECONDS = 0.02
_BREATH_SECONDS = 0.002


def open_sockets(current: Runtime) -> int:
    return len(current.service(Hub).sockets.tabs)


def close_all(current: Runtime) -> None:
    """For a process that is about to end: close every socket with 1001, and any that comes."""
    current.service(Hub).shut()


class Hub:
    """One for each app in a process. Its threads start with the first socket."""

    def __init__(self, current: Runtime) -> None:
        self.sockets = SocketLoop(current.settings, self._on_close)
        self._runtime = current
        self._subscriptions = Subscriptions()
        self._bars = Bars()
        self._position: Any = None
        self._arrived: deque[Tab] = deque()
        self._left: deque[Tab] = deque()
        self._wake, self._started = threading.Event(), threading.Lock()

    def add(self, tab: Tab, handshake: bytes) -> None:
        if not self.sockets.add(tab, handshake):
            return
        self._arrived.append(tab)
        self._wake.set()
        if self._started.acquire(blocking=False):
            self._start()

    def shut(self) -> None:
        self.sockets.shut()
        atexit.unregister(self.shut)

    def _on_close(self, tab: Tab) -> None:
        self._left.append(tab)

    def _on_commit(self, _sender: object = None) -> None:
        if self.sockets.tabs:
            self._wake.set()

    # The threads

    def _start(self) -> None:
        database = self._runtime.database
        feed.changed.connect(self._on_commit, database.engine)
        atexit.register(self.shut)
        loops = {"sockets": self.sockets.turn, "hub": self._turn}
        if not database.is_in_memory:
            loops["listener"] = self._listen
        for name, turn in loops.items():
            threading.Thread(
                target=self._repeat, args=[name, turn], name=f"noticebar-{name}", daemon=True
            ).start()

    def _repeat(self, name: str, turn: Callable[[], None]) -> None:
        reported_at = float("-inf")
        while not self.sockets.is_shut:
            try:
                turn()
            except Exception as error:
                if self.sockets.is_shut:
                    return
                self._runtime.counts["live_failures", name] += 1
                if time.monotonic() - reported_at > 60:
                    reported_at = time.monotonic()
                    cause = named_reason_of(error)
                    log.error("Live updates (%s) failed, and will keep trying: %s", name, cause)
                time.sleep(_RETRY_SECONDS)

    def _listen(self) -> None:
        for has_news in self._runtime.database.commits():
            if has_news:
                self._on_commit()
            if self.sockets.is_shut:
                return

    def _turn(self) -> None:
        """Nothing leaves a queue until it is done, so an outage only delays it."""
        if not self._arrived:
            longest = self._bars.seconds_until_due(_SLOW_POLL_SECONDS)
            self._wake.wait(self._subscriptions.seconds_until_due(longest))
        self._wake.clear()
        while self._left:
            tab = self._left.popleft()
            self._subscriptions.leave(tab)
            self._bars.leave(tab)
        if not self._bars and not self._arrived:
            self._position = None
            return
        self._read_feed()
        self._read_tags()
        if self._bars.needs_planning():
            self._plan_bars()
        if self._bars.due:
            self._push_bars()
        for subscription, _ in zip(self._subscriptions.due(), _one_share(), strict=False):
            self._push(subscription)
        for _ in _one_share():
            if not self._arrived:
                break
            self._resync(self._arrived[0])
            self._arrived.popleft()
        time.sleep(_BREATH_SECONDS)

    # The work

    def _read_feed(self) -> None:
        with self._runtime.database.read() as connection:
            if self._position is None:
                self._position = feed.position(connection)
                return
            topics = chain([feed.BROADCASTS], self._subscriptions.topics())
            changes, self._position = feed.changes_since(connection, self._position, topics)
        for change in changes:
            if change.topic == feed.BROADCASTS:
                self._bars.changes += 1
            for subscription in self._subscriptions.on(change.topic):
                self._subscriptions.changed(subscription, change.version)
                self._bars.user_changed(subscription.tabs)
                self._disconnect(subscription.tabs, change.disconnects)

    def _read_tags(self) -> None:
        if user_ids := self._bars.changed_users():
            with self._runtime.database.read() as connection:
                self._bars.take_tags(user_tags.of_users(connection, user_ids))

    def _plan_bars(self) -> None:
        changes, schedule = self._bars.changes, self._runtime.service(ScheduleCache).get()
        # After the schedule, so that nobody gets what was published once they had lost its tag.
        self._read_feed()
        self._read_tags()
        self._bars.plan(schedule, changes)

    def _disconnect(self, tabs: Iterable[Tab], disconnected_at: int) -> None:
        for tab in tabs:
            if tab.disconnected_at != disconnected_at:
                self.sockets.close(tab, Close.PROVE_AGAIN)

    # All look for disconnects after rendering, so nothing newer than a sign-out reaches its tabs.

    def _push(self, subscription: Subscription) -> None:
        version, changes_at = subscription.version, None
        with self._rendering_for(subscription.tabs, subscription.context):
            regions = state.own_regions(subscription.recipient)
            self._read_feed()
            self.sockets.send(subscription.tabs, text_frame(state.change_message(regions)))
            changes_at = regions.changes_at
        self._subscriptions.sent(subscription, version, changes_at)

    def _push_bars(self) -> None:
        # Rendering in a row is quicker than between sends, and one look at the feed serves all.
        due = self._bars.due
        frames = [self._bar_frame(group) for group, _ in zip(due, _one_share(), strict=False)]
        self._read_feed()
        for frame in frames:
            self.sockets.send(due.popleft().tabs, frame)

    def _bar_frame(self, group: Group) -> bytes:
        with self._rendering_for(group.tabs, group.context):
            return text_frame(state.change_message(state.bar_regions(group.lineup)))
        # It failed, and its tabs are closed.
        return b""

    def _resync(self, tab: Tab) -> None:
        if tab not in self.sockets.tabs:
            return
        recipient = tab.recipient
        with self._rendering_for([tab], tab.context):
            versions = state.versions_of(recipient)
            lineup = lineup_of(recipient)
            own, shared = state.own_regions(recipient), state.bar_regions(lineup)
            self._disconnect([tab], state.versions_of(recipient).disconnects)
            self.sockets.send([tab], text_frame(state.resync_message(recipient, own, shared)))
            self._subscriptions.join(tab, versions.own, own.changes_at)
            self._bars.join(tab, lineup)

    @contextmanager
    def _rendering_for(self, tabs: Iterable[Tab], context: RenderContext) -> Iterator[None]:
        """A template that fails costs these tabs their sockets, and holds up no others."""
        try:
            with rendering(self._runtime, context):
                yield
        except SQLAlchemyError:
            raise
        except Exception:
            self._runtime.counts["live_failures", "rendering"] += 1
            log.exception("A live update could not be rendered")
            for tab in tabs:
                self.sockets.close(tab, Close.FAULT)


def _one_share() -> Iterator[None]:
    deadline = time.monotonic() + _SHARE_SECONDS
    yield
    while time.monotonic() < deadline:
        yield
