"""All of a process's sockets, served by one loop that never waits for a client or the database.

flask-sock would spend two threads on each socket and block on a slow client. This loop needs a
ninth of the memory, so flask-sock only answers the handshake.
"""

import math
import os
import selectors
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from gevent import monkey
from gevent.socket import wait_read

from noticebar.core import clock
from noticebar.core.recipient import Recipient
from noticebar.core.settings import Settings
from noticebar.live.tab import Close, MustClose, Tab, text_frame

#: Two fit into the 60 s after which most proxies close an idle connection.
HEARTBEAT_SECONDS = 25
_HEARTBEAT = text_frame("{}")
_TICK_SECONDS = 1
_FILES_FOR_PAGES = 512


class SocketLoop:
    def __init__(self, settings: Settings, on_close: Callable[[Tab], None]) -> None:
        self.tabs: set[Tab] = set()
        self.is_shut = False
        self._on_close = on_close
        self._per_user, self._room = settings.sockets_per_user, _room(settings)
        self._counts: Counter[str | None] = Counter()
        self._lock = threading.RLock()
        # gevent's selector goes through every socket on every call. The system's does not.
        self._selector = monkey.get_original("selectors", "DefaultSelector")()
        self._ticked_at = self._beat_at = clock.now().timestamp()
        self._first_end = math.inf
        self._behind_at_last_beat: set[Tab] = set()

    def has_room_for(self, recipient: Recipient | None) -> bool:
        # Anybody can be a visitor, so visitors must not be able to take every place.
        theirs = self._per_user if recipient else (self._room + 1) // 2
        return len(self.tabs) < self._room and self._counts[_owner(recipient)] < theirs

    def add(self, tab: Tab, handshake: bytes) -> bool:
        with self._lock:
            if self.is_shut or not self.has_room_for(tab.recipient):
                tab.backlog = handshake
                tab.close(Close.GOING_AWAY if self.is_shut else Close.FULL, "")
                return False
            self._selector.register(tab.connection, selectors.EVENT_READ, tab)
            self.tabs.add(tab)
            self._first_end = min(self._first_end, tab.ends_at)
            self._counts[_owner(tab.recipient)] += 1
            self.send([tab], handshake)
            return True

    def send(self, tabs: Iterable[Tab], frame: bytes) -> None:
        now = clock.now().timestamp()
        with self._lock:
            for tab in tabs:
                if tab.ends_at <= now:
                    self.close(tab, Close.RENEW)
                elif tab in self.tabs:
                    self._write(tab, frame)

    def close(self, tab: Tab, code: int, reason: str = "") -> None:
        with self._lock:
            if tab not in self.tabs:
                return
            self.tabs.remove(tab)
            owner = _owner(tab.recipient)
            self._counts[owner] -= 1
            if not self._counts[owner]:
                del self._counts[owner]
            self._selector.unregister(tab.connection)
            tab.close(code, reason)
        self._on_close(tab)

    def shut(self) -> None:
        with self._lock:
            self.is_shut = True
            for tab in list(self.tabs):
                self.close(tab, Close.GOING_AWAY)

    def turn(self) -> None:
        """Wait up to a second for sockets that can be read or written, and serve them."""
        ready = self._ready()
        with self._lock:
            for key, events in ready:
                if events & selectors.EVENT_WRITE and key.data in self.tabs:
                    self._write(key.data, b"")
                if events & selectors.EVENT_READ and key.data in self.tabs:
                    self._read(key.data)
            self._keep_time(clock.now().timestamp())

    def _ready(self) -> Any:
        if not monkey.is_module_patched("select"):
            return self._selector.select(_TICK_SECONDS)
        with suppress(TimeoutError):
            wait_read(self._selector.fileno(), _TICK_SECONDS)
        return self._selector.select(0)

    def _write(self, tab: Tab, data: bytes) -> None:
        was_behind = bool(tab.backlog)
        try:
            tab.write(data)
        except (OSError, MustClose):
            self.close(tab, Close.MISBEHAVED)
            return
        if was_behind != bool(tab.backlog):
            wanted = selectors.EVENT_READ | (0 if was_behind else selectors.EVENT_WRITE)
            self._selector.modify(tab.connection, wanted, tab)
            self._behind_at_last_beat.discard(tab)

    def _read(self, tab: Tab) -> None:
        try:
            if answer := tab.read():
                self._write(tab, answer)
        except MustClose as end:
            self.close(tab, end.code, end.reason)
        except OSError:
            self.close(tab, Close.NORMAL)

    def _keep_time(self, now: float) -> None:
        # abs(), because the clock may be set back.
        if abs(now - self._ticked_at) < _TICK_SECONDS / 2:
            return
        self._ticked_at = now
        if self._first_end <= now:
            for tab in [tab for tab in self.tabs if tab.ends_at <= now]:
                self.close(tab, Close.RENEW)
            self._first_end = min((tab.ends_at for tab in self.tabs), default=math.inf)
        if abs(now - self._beat_at) >= HEARTBEAT_SECONDS:
            self._beat_at = now
            for stalled in list(self._behind_at_last_beat):
                self.close(stalled, Close.MISBEHAVED)
            self.send(list(self.tabs), _HEARTBEAT)
            self._behind_at_last_beat = {tab for tab in self.tabs if tab.backlog}


def _owner(recipient: Recipient | None) -> str | None:
    return recipient.id if recipient else None


def _room(settings: Settings) -> int:
    """The setting, unless that would leave the process without files for its pages."""
    # Windows has no such limit, but its select() takes only 512 sockets.
    files = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else 512
    return min(settings.sockets_per_worker, max(files - _FILES_FOR_PAGES, files // 4))
