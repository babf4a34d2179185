"""Gives up on a server that is silent.

TCP's timeouts do not do this: the kernel of a frozen server still acknowledges. Time is counted in
ticks, so that a process that was too busy to listen does not blame the server.
"""

import contextvars
import logging
import math
import os
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

log = logging.getLogger("noticebar")
# Room for the server to report a lock timeout itself, and for the statement's own work.
_GRACE_SECONDS = 5
_TICK_SECONDS = 0.5
# Connecting takes a dozen round trips, and a busy gevent worker may need a tick for each.
_CONNECT_TICK_SECONDS = 0.05


def connect_within(connect: Callable[[], Any], seconds: float) -> Any | None:
    """None if it took too long. In a thread, since the host's way may have no timeout."""
    made: Future[Any] = Future()

    def attempt() -> None:
        try:
            made.set_result(connect())
        except Exception as error:
            made.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[attempt], daemon=True).start()
    for _ in range(math.ceil(seconds / _CONNECT_TICK_SECONDS)):
        with suppress(TimeoutError):
            made.exception(_CONNECT_TICK_SECONDS)
        if made.done():
            return made.result()
    made.add_done_callback(lambda late: late.exception() or late.result().close())
    return None


class Watchdog:
    """Shuts the socket of a connection whose answer is overdue, which wakes whoever waits on it."""

    def __init__(self) -> None:
        self._deadlines: dict[Any, float] = {}
        self._now = 0.0

    def expect_answer(self, raw: Any, wait: float) -> None:
        self._deadlines[raw] = self._now + wait + _GRACE_SECONDS

    def forget(self, raw: Any) -> None:
        self._deadlines.pop(raw, None)

    def run(self, pid: int) -> None:
        time.sleep(_TICK_SECONDS)
        # Under gevent a thread survives a fork, and the sockets are the parent's.
        while os.getpid() == pid:
            self._now += _TICK_SECONDS
            for raw, deadline in self._deadlines.copy().items():
                if deadline < self._now:
                    self.forget(raw)
                    _hang_up(raw)
            time.sleep(_TICK_SECONDS)


_watchdogs: dict[int, Watchdog] = {}


def watchdog() -> Watchdog:
    """This process's one. It is stored before its thread starts, since starting lets others run."""
    if (pid := os.getpid()) not in _watchdogs:
        new = Watchdog()
        if _watchdogs.setdefault(pid, new) is new:
            threading.Thread(target=new.run, args=[pid], name="noticebar-db", daemon=True).start()
    return _watchdogs[pid]


def _hang_up(raw: Any) -> None:
    # Each driver has its own error for a connection that is closed already.
    with suppress(Exception):
        # pg8000 has no public way to its socket.
        descriptor = getattr(raw, "_usock", raw).fileno()
        with socket.socket(fileno=socket.dup(descriptor)) as line:
            line.shutdown(socket.SHUT_RDWR)
        log.warning("The database server did not answer in time, so its connection was closed")
