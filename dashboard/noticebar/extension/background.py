"""Starts the background work in a process that serves, and in no other."""

import threading

from flask import Flask, request, request_started

from noticebar.core import jobs
from noticebar.core.runtime import Runtime
from noticebar.deliveries.wiring import sending_jobs
from noticebar.extension.wirings import JOBS


def jobs_of(current: Runtime) -> list[jobs.Job]:
    """In the order in which `work --once` runs them."""
    return sorted([*JOBS, *sending_jobs(current)], key=lambda job: job.comes_last)


class _Work:
    def __init__(self, current: Runtime) -> None:
        self._runtime = current
        self._once = threading.Lock()

    def start(self) -> None:
        # Looking is free. Under gevent, a failed acquire() yields to every other request.
        if not self._once.locked() and self._once.acquire(blocking=False):
            request_started.disconnect(self.start_if_served, self._runtime.app)
            everything = self._runtime.settings.background_work
            ours = [job for job in jobs_of(self._runtime) if everything or job.in_every_process]
            jobs.start(self._runtime, ours)

    def start_if_served(self, app: Flask) -> None:
        # Servers name themselves. A test client does not, and a command makes no request.
        if "SERVER_SOFTWARE" in request.environ and not app.testing:
            self.start()


def start(current: Runtime) -> None:
    """Start now, unless it is switched off. Calling again does nothing."""
    if current.settings.enabled:
        current.service(_Work).start()


def start_with_first_request(current: Runtime) -> None:
    # Not sooner: threads do not survive the fork of a server that preloads the app.
    if current.settings.enabled:
        request_started.connect(current.service(_Work).start_if_served, current.app)
