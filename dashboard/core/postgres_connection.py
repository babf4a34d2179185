"""A PostgreSQL connection that gives up on a server that has stopped answering."""

import time
from collections.abc import Generator
from typing import Any

import psycopg

# Room for the server to report a lock timeout itself, and for the statement's own work.
_GRACE_SECONDS = 5


class BoundedConnection(psycopg.Connection[Any]):
    patience = 0.0

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        return super().wait(self._until_the_deadline(gen), *arguments, **options)

    def _until_the_deadline(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        # psycopg resumes a waiting generator ten times a second, answer or not.
        deadline = time.monotonic() + self.patience + _GRACE_SECONDS
        try:
            wanted = next(steps)
            while (ready := (yield wanted)) or time.monotonic() < deadline:
                wanted = steps.send(ready)
        except StopIteration as finished:
            return finished.value
        self.pgconn.finish()
        raise psycopg.OperationalError("the database server did not answer in time")
