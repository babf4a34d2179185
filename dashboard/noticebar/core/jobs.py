"""Background work: small jobs that repeat, and that any number of processes may run at once."""

import atexit
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime, timedelta

from flask import has_app_context

from noticebar.core import clock
from noticebar.core.runtime import Runtime, runtime

log = logging.getLogger("noticebar")

# One failure is a restart of the database, or a moment's lock.
FAILURES_IN_A_ROW = 3
LONGEST_SILENCE = timedelta(minutes=15)
_SECONDS_TO_FINISH_A_STEP = 1.2
# Our own writers look for SQLite's lock more often than this, and other greenlets need the CPU.
_PAUSE_SECONDS = 0.005
# Nobody waits for a job, so it leaves more to requests.
_JOB_PAUSE_SECONDS = 0.02
# A host's writer waits in SQLite's busy handler, which soon looks only every 0.1 s.
_REST_SECONDS, _SECONDS_BETWEEN_RESTS = 0.11, 0.4
# No batch takes so long, so the work after such a gap is new.
_IDLE_AFTER_SECONDS = 2
# How long to wait each time that another's batch has come first. After giving way twice, wait a
# little less than the other's pause, so as to go next.
_WAITS_FOR_A_TURN = (_PAUSE_SECONDS,) * 2 + (0.8 * _PAUSE_SECONDS,) * 6


@dataclass(frozen=True)
class Job:
    name: str
    every_seconds: float
    run: Callable[[], object]
    #: It also runs in a serving process that leaves the background work to others.
    in_every_process: bool = False
    #: `work --once` runs it after the others, since it looks at what they did.
    comes_last: bool = False


@dataclass
class _Pulse:
    failures: int = 0
    silent_since: datetime | None = None
    #: Only a job that repeats has one.
    stop: threading.Event | None = None

    def is_well(self, now: datetime) -> bool:
        if self.silent_since and now - self.silent_since > LONGEST_SILENCE:
            return False
        return self.failures < (FAILURES_IN_A_ROW if self.stop else 1)


class _Stopped(BaseException):
    """Ends a job between two steps."""


class _Pace:
    """All long work in a process keeps one pace, or one would fill the pauses of another."""

    def __init__(self, current: Runtime) -> None:
        self._rests = current.database.dialect.writers_take_turns
        self._last_batch_at = self._busy_at = self._works_from = -math.inf

    def pause(self, seconds: float) -> None:
        now = time.monotonic()
        if now - self._last_batch_at > _IDLE_AFTER_SECONDS:
            self._works_from = now
        elif self._rests and now - self._works_from >= _SECONDS_BETWEEN_RESTS:
            self._works_from = now + _REST_SECONDS
        self._last_batch_at = self._busy_at = now
        self._wait(seconds)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """For a job's run, which has no pause before its first batch or after its last."""
        self._wait(_PAUSE_SECONDS)
        began = time.monotonic()
        yield
        if (now := time.monotonic()) - began > _PAUSE_SECONDS:
            self._busy_at = now

    def _wait(self, first: float) -> None:
        """Until requests have had a pause since anybody's last batch, and any rest is over."""
        for seconds in (first, *_WAITS_FOR_A_TURN):
            seen = self._busy_at
            time.sleep(max(0, max(seen + seconds, self._works_from) - time.monotonic()))
            if seen == self._busy_at:
                return


_running: ContextVar[_Pulse | None] = ContextVar("noticebar_job", default=None)


def pause_between_batches() -> None:
    """Long work calls this between its transactions, so that requests are served meanwhile.

    It also shows that a job is not stuck. If the process is ending, so does the job, here.
    """
    seconds = _PAUSE_SECONDS
    if pulse := _running.get():
        if pulse.stop and pulse.stop.is_set():
            raise _Stopped
        pulse.silent_since = clock.now()
        seconds = _JOB_PAUSE_SECONDS
    if has_app_context():
        runtime().service(_Pace).pause(seconds)
    else:
        time.sleep(seconds)


def _pulses(_runtime: Runtime) -> dict[str, _Pulse]:
    return {}


def wellness(runtime: Runtime, *, repeating_only: bool = False) -> dict[str, bool]:
    """For each job that this process runs, whether it is neither failing nor stuck."""
    now = clock.now()
    return {
        name: pulse.is_well(now)
        for name, pulse in list(runtime.service(_pulses).items())
        if pulse.stop or not repeating_only
    }


def run_once(runtime: Runtime, job: Job) -> bool:
    """Say whether it went well. A job that fails is tried again at its next turn."""
    pulse = runtime.service(_pulses).setdefault(job.name, _Pulse())
    pulse.silent_since = clock.now()
    running = _running.set(pulse)
    try:
        with runtime.app.app_context():
            job.run()
    except _Stopped:
        return True
    except Exception:
        pulse.failures += 1
        runtime.counts["job_failures", job.name] += 1
        # An outage would otherwise write the same traceback every second.
        if pulse.failures.bit_count() == 1:
            log.exception("The background job %r failed (%d in a row)", job.name, pulse.failures)
        return False
    finally:
        _running.reset(running)
        pulse.silent_since = None
    if pulse.failures:
        log.info("The background job %r works again", job.name)
    pulse.failures = 0
    return True


def start(runtime: Runtime, jobs: Sequence[Job]) -> threading.Event:
    """Run each job in a thread of its own, so that a hanging mail server holds up no other.

    Set the returned event to stop them.
    """
    stop = threading.Event()

    def repeat(job: Job) -> None:
        while not stop.is_set():
            with runtime.service(_Pace).turn():
                if not stop.is_set():
                    run_once(runtime, job)
            stop.wait(job.every_seconds)

    runtime.service(_pulses).update({job.name: _Pulse(stop=stop) for job in jobs})
    atexit.register(wind_down, runtime)
    for job in jobs:
        name = f"noticebar-{job.name}"
        threading.Thread(target=repeat, args=[job], name=name, daemon=True).start()
    return stop


def wind_down(runtime: Runtime, seconds: float = _SECONDS_TO_FINISH_A_STEP) -> None:
    """Stop the jobs, and give each a moment to finish its step: a mail cut off may go twice."""
    pulses = list(runtime.service(_pulses).values())
    for pulse in pulses:
        if pulse.stop:
            pulse.stop.set()
    deadline = time.monotonic() + seconds
    while any(pulse.silent_since for pulse in pulses) and time.monotonic() < deadline:
        time.sleep(0.01)
