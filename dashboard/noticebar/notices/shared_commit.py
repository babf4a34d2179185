"""Lets events that are posted together share a commit, and their statements if they are alike.

Each is answered only once that commit is durable, and if it fails they all fail. With one client
it gains nothing. With 32, a Flask host on PostgreSQL stores twice as many a second.
"""

import threading
import time
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from weakref import WeakValueDictionary

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from noticebar.core.runtime import Runtime, runtime
from noticebar.db import turns
from noticebar.db.database import after_commit
from noticebar.db.dialects import lock_was_refused
from noticebar.notices import pending
from noticebar.notices.commands import Notify
from noticebar.notices.outcomes import Outcome
from noticebar.notices.store import store_event

# So that the transaction stays short, even with a thousand requests in it.
_LONGEST_PAYLOAD = 4_000
# A user who stays locked is left to `turns`, before the others have waited long.
_LOCK_WAIT_SECONDS = 0.05


def send(event: Notify) -> dict[str, Outcome] | None:
    """None if nothing was stored, and the event must go by itself."""
    if len(event.user_ids) != 1 or event.send_at or len(event.data) > _LONGEST_PAYLOAD:
        return None
    if turns.is_taken(event.user_ids):
        return None
    outcome = lane_of(event).send(event)
    return None if outcome is None else {event.user_ids[0]: outcome}


def lane_of(event: Notify) -> "Lane":
    # Where writers need not take turns, events that share no statements go faster side by side.
    current = runtime()
    name = None if current.database.dialect.writers_take_turns else event.likeness()
    lanes = current.service(_lanes)
    return lanes.get(name) or lanes.setdefault(name, Lane())


def _lanes(_runtime: Runtime) -> WeakValueDictionary[object, "Lane"]:
    return WeakValueDictionary()


class Lane:
    """Whoever has the turn commits all the events that wait."""

    def __init__(self) -> None:
        self.waiting: deque[tuple[Notify, Future[Outcome | None]]] = deque()
        self.turn = threading.Lock()

    def send(self, event: Notify) -> Outcome | None:
        answer: Future[Outcome | None] = Future()
        self.waiting.append((event, answer))
        # Under gevent this lets the other requests that are ready get as far as this line.
        time.sleep(0)
        with ExitStack() as turn:
            turn.enter_context(self.turn)
            if not (answer.running() or answer.done()):
                self._commit_all_that_wait(turn)
        return answer.result()

    def _commit_all_that_wait(self, turn: ExitStack) -> None:
        events, answers = zip(
            *[self.waiting.popleft() for _ in range(len(self.waiting))], strict=True
        )
        for answer in answers:
            answer.set_running_or_notify_cancel()
        try:
            with runtime().database.write(lock_wait=_LOCK_WAIT_SECONDS) as connection:
                # A signal's receiver, which comes next, may be slow.
                after_commit(connection, turn.close)
                outcomes = _store(connection, events)
        except BaseException as error:
            if not (isinstance(error, DBAPIError) and lock_was_refused(error)):
                for answer in answers:
                    answer.set_exception(error)
                return
            outcomes = {}
        for place, answer in enumerate(answers):
            answer.set_result(outcomes.get(place))


def _store(connection: Connection, events: Sequence[Notify]) -> dict[int, Outcome]:
    """The outcomes by place. Those whose user has a call in the queue are left out."""
    behind = pending.users_behind(connection, [each.user_ids[0] for each in events])
    outcomes: dict[int, Outcome] = {}
    for places in _rounds(events, behind):
        stored = store_event(connection, *(events[place] for place in places.values()))
        pending.count_outcomes(connection, stored)
        outcomes |= {place: stored[user_id] for user_id, place in places.items()}
    return outcomes


def _rounds(events: Sequence[Notify], left_out: set[str]) -> list[dict[str, int]]:
    """Each has the places of events that are alike, by user. A user's events keep their order.

    If all are alike, the first round has every user, and so takes all the locks in their order.
    """
    rounds: list[dict[str, int]] = []
    alike: dict[object, list[int]] = {}
    latest: dict[str, int] = {}
    for place, event in enumerate(events):
        if (user_id := event.user_ids[0]) not in left_out:
            numbers = alike.setdefault(event.likeness(), [])
            if (found := bisect_right(numbers, latest.get(user_id, -1))) == len(numbers):
                numbers.append(len(rounds))
                rounds.append({})
            latest[user_id] = numbers[found]
            rounds[numbers[found]][user_id] = place
    return rounds
