"""Background work: small jobs that repeat, and that any number of processes may run at once."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dashboard.core.runtime import Runtime

log = logging.getLogger("noticebar")


@dataclass(frozen=True)
class Job:
    name: str
    every_seconds: float
    run: Callable[[], object]


def run_once(runtime: Runtime, job: Job) -> bool:
    """Say whether it went well. A job that fails is tried again at its next turn."""
    try:
        with runtime.app.app_context():
            job.run()
    except Exception:
        runtime.counts["job_failures", job.name] += 1
        log.exception("The background job %r failed", job.name)
        return False
    return True


def start(runtime: Runtime, jobs: Sequence[Job]) -> threading.Event:
    """Run each job in a thread of its own, so that a hanging mail server holds up no other.

    Set the returned event to stop them.
    """
    stop = threading.Event()

    def repeat(job: Job) -> None:
        while not stop.is_set():
            run_once(runtime, job)
            stop.wait(job.every_seconds)

    for job in jobs:
        name = f"noticebar-{job.name}"
        threading.Thread(target=repeat, args=[job], name=name, daemon=True).start()
    return stop
