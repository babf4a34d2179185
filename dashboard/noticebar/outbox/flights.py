"""The messages that one round has handed to its channel, and not yet recorded.

A channel with a timeout sends each in a thread. Python cannot end a thread, so one that hangs is
left behind, and its message is tried again.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any, Generic

from noticebar.core.runtime import Runtime, runtime
from noticebar.outbox.channel import Channel, Deferred, Fault, Item, M, Unreachable

#: How many threads may be left hanging: for one user, and for one channel.
MAX_HUNG_FOR_A_USER, MAX_HUNG = 20, 500


@dataclass(eq=False)
class Flight:
    item: Item
    to: str
    deadline: float
    answer: Future[str] = field(default_factory=Future)


def _left_behind(_runtime: Runtime) -> dict[str, list[Flight]]:
    return {}


class Flights(Generic[M]):
    def __init__(self, channel: Channel[M], send: Callable[[Item, M], str]) -> None:
        self._current, self._send, self._timeout = runtime(), send, channel.timeout_seconds
        # A database in memory has one connection, which a host's function may use too.
        self._has_threads = bool(self._timeout) and not self._current.database.is_in_memory
        self._at_once = channel.at_once if self._has_threads else 1
        self._late = self._current.service(_left_behind).setdefault(channel.name, [])
        self._flying: list[Flight] = []

    @property
    def room(self) -> int:
        return self._at_once - len(self._flying)

    @property
    def users(self) -> list[str]:
        return [flight.item.user_id for flight in self._flying]

    def start(self, item: Item, message: M) -> None:
        flight = Flight(item, message.to, time.monotonic() + (self._timeout or 0))
        self._flying.append(flight)
        if not self._has_threads:
            self._fly(flight, message)
        elif not self._is_answered_by_an_earlier(flight):
            threading.Thread(target=self._fly, args=[flight, message], daemon=True).start()

    def landed(self, within: float, return_when: Any = FIRST_COMPLETED) -> list[Flight]:
        """Wait for an answer, and give every flight that has one or has run out of time."""
        wait([flight.answer for flight in self._flying], within, return_when)
        now = time.monotonic()
        over = [each for each in self._flying if each.answer.done() or each.deadline <= now]
        self._flying = [each for each in self._flying if each not in over]
        return [each if each.answer.done() else self._leave_behind(each) for each in over]

    def _fly(self, flight: Flight, message: M) -> None:
        try:
            # A context of its own, whose end returns any connection that a host's function took.
            with self._current.app.app_context():
                answer = self._send(flight.item, message)
        except Exception as error:
            flight.answer.set_exception(error)
        else:
            flight.answer.set_result(answer)

    def _leave_behind(self, flight: Flight) -> Flight:
        self._late.append(flight)
        given_up = Flight(flight.item, flight.to, flight.deadline)
        given_up.answer.set_exception(Deferred(f"no answer came in {self._timeout:g} seconds"))
        return given_up

    def _is_answered_by_an_earlier(self, flight: Flight) -> bool:
        """An attempt that was left behind may have arrived after all, or too many still hang."""
        hung = [each.item.user_id for each in self._late if not each.answer.done()]
        self._late[:] = [
            each for each in self._late if not (each.answer.done() and each.answer.exception())
        ][-2 * MAX_HUNG :]
        for each in self._late:
            if each.item.id == flight.item.id and each.answer.done():
                self._late.remove(each)
                flight.answer = each.answer
                return True
        if hung.count(flight.item.user_id) >= MAX_HUNG_FOR_A_USER:
            answer = "earlier attempts for this user still hang"
            flight.answer.set_exception(Deferred(answer, Fault.MESSAGE))
        elif len(hung) >= MAX_HUNG:
            answer = f"{len(hung)} attempts still hang. Give the channel's calls a timeout."
            flight.answer.set_exception(Unreachable(answer))
        return flight.answer.done()
