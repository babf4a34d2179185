"""The threads of a run. A wait ends with the error of any that has failed."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support.processes import wait_until

#: A tab that has fallen back to polling may take 204 s to try its socket again.
PATIENCE = 240


class Crew:
    def __init__(self):
        self.dismissed = threading.Event()
        self._pool, self._tasks = ThreadPoolExecutor(max_workers=32), []

    def start(self, work, *arguments):
        self._tasks.append(self._pool.submit(work, *arguments))
        return self._tasks[-1]

    def rests(self, seconds):
        """Pause, and say whether the run goes on."""
        return not self.dismissed.wait(seconds)

    def wait(self, condition, what, seconds=PATIENCE):
        def holds():
            for task in self._tasks:
                if task.done():
                    task.result()
            return condition()

        return wait_until(holds, what, seconds)

    def comes_true(self, condition, seconds):
        """Like `wait`, for what a check is to judge."""
        deadline = time.monotonic() + seconds

        # What was seen counts, even if it no longer holds a moment later.
        def verdict():
            return "held" if condition() else time.monotonic() > deadline and "late"

        return self.wait(verdict, "a deadline", 2 * seconds) == "held"

    def join(self):
        self._pool.shutdown()
