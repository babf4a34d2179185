"""Transactions that are opened so that a user who stays locked holds up nobody else.

A write that waited for that user's lock would hold a connection, and a few of them the whole pool.
So writes to the same users take turns before they connect, and wait for a lock in short attempts.
"""

import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar
from weakref import WeakValueDictionary

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from noticebar.core.runtime import Runtime, runtime
from noticebar.db import caller, feed
from noticebar.db.dialects import lock_was_refused

T = TypeVar("T")
_SECONDS_PER_ATTEMPT = 0.2
_LONGEST_PAUSE_SECONDS = 0.5


def write(user_ids: Sequence[str], work: Callable[[Connection], T], wait: float | None = None) -> T:
    """Run `work` and commit. It is run again, for up to `wait` seconds, if a lock is refused."""
    current = runtime()
    database = current.database
    if (reader := caller.sqlite_reader(current.shared_db)) and not caller.has_begun(reader):
        with database.write_through(reader) as connection:
            return work(connection)

    def attempt(end_turn: Callable[[], None]) -> T:
        with database.write(lock_wait=_SECONDS_PER_ATTEMPT) as connection:
            result = work(connection)
            # Before the commit, since a signal's receiver may send to the same users.
            end_turn()
        return result

    return _in_turn(user_ids, attempt, database.wait if wait is None else wait)


@contextmanager
def locked(user_id: str) -> Iterator[Connection]:
    """A transaction that has the user's lock. Only the locking is tried again, not the block."""
    database = runtime().database

    def attempt(_end_turn: Callable[[], None]) -> tuple[Connection, ExitStack]:
        with ExitStack() as transaction:
            connection = transaction.enter_context(database.write(lock_wait=_SECONDS_PER_ATTEMPT))
            feed.lock_users(connection, [user_id])
            return connection, transaction.pop_all()

    connection, transaction = _in_turn([user_id], attempt, database.wait)
    with transaction:
        database.dialect.set_lock_wait(connection, database.wait)
        yield connection


def is_taken(user_ids: Sequence[str]) -> bool:
    """Whether a write to these users is under way in this process."""
    return frozenset(user_ids) in runtime().service(_turns)


def _in_turn(user_ids: Sequence[str], attempt: Callable[[Callable[[], None]], T], wait: float) -> T:
    deadline = time.monotonic() + wait
    turn = runtime().service(_turns).setdefault(frozenset(user_ids), threading.Semaphore())
    with ExitStack() as holding:
        # A write whose turn never came still gets one attempt.
        if turn.acquire(timeout=wait):
            holding.callback(turn.release)
        while True:
            try:
                return attempt(holding.close)
            except DBAPIError as error:
                if not lock_was_refused(error) or time.monotonic() >= deadline:
                    raise
            time.sleep(random.uniform(0, min(_LONGEST_PAUSE_SECONDS, wait)))


def _turns(_runtime: Runtime) -> WeakValueDictionary[frozenset[str], threading.Semaphore]:
    return WeakValueDictionary()
