"""A PostgreSQL connection that gives up on a server that has stopped answering."""

import time
from collections.abc import Generator
from typing import Any

import psycopg
from psycopg.waiting import Ready

# Room for the server to report a lock timeout itself, and for the statement's own work.
_GRACE_SECONDS = 5
_TRUSTED_SECONDS = 0.1


class BoundedConnection(psycopg.Connection[Any]):
    patience = 0.0
    _answered_at = float("-inf")

    def has_just_answered(self) -> bool:
        """And has not hung up since. Under load, that spares the pool its check's round trip."""
        if time.monotonic() - self._answered_at > _TRUSTED_SECONDS:
            return False
        # These do not wait, and raise at the end of the stream. The first may get a last message.
        self.pgconn.consume_input()
        self.pgconn.consume_input()
        return True

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        return super().wait(self._until_the_deadline(gen), *arguments, **options)

    def _until_the_deadline(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        # psycopg resumes a waiting generator ten times a second, answer or not.
        deadline = time.monotonic() + self.patience + _GRACE_SECONDS
        try:
            wanted = next(steps)
            while (ready := (yield wanted)) or time.monotonic() < deadline:
                if ready & Ready.R:
                    self._answered_at = time.monotonic()
                wanted = steps.send(ready)
        except StopIteration as finished:
            return finished.value
        self.pgconn.finish()
        raise psycopg.OperationalError("the database server did not answer in time")
