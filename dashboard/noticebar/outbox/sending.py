"""The job that sends one channel's messages. It holds no database connection while it sends."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ALL_COMPLETED
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Generic

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from noticebar.core import clock, jobs
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.settings import SetupError
from noticebar.db import feed
from noticebar.outbox import health, store
from noticebar.outbox.channel import (
    TEST,
    Channel,
    ChannelError,
    Deferred,
    Fault,
    Item,
    M,
    NotTaken,
    Refused,
    Rendered,
    SetupRefused,
    Unreachable,
    attempt,
)
from noticebar.outbox.flights import Flight, Flights
from noticebar.outbox.models import State

log = logging.getLogger("noticebar")
#: With waits that double from a minute up to an hour, these last about three days.
MAX_ATTEMPTS = 78
#: A paused channel tries so many messages in a round, in case only their addresses are refused.
PROBES = 20
# The rest of the lease outlasts every timeout of one message.
_RENEW_AFTER = timedelta(minutes=1)
_DATABASE_PATIENCE_SECONDS = 60
_SECONDS_BETWEEN_PAUSES = 0.2
# While sends are under way, this is how long a message that falls due waits to be claimed.
_SECONDS_BETWEEN_LOOKS = 1
_MAX_ANSWER = 2_000


def _registered(_current: Runtime) -> dict[str, Channel[Any]]:
    return {}


def register(current: Runtime, channel: Channel[Any]) -> None:
    """Give the channel its job in this app. That must happen before the jobs start."""
    if current.service(_registered).setdefault(channel.name, channel) is not channel:
        raise SetupError(f"There are two channels called {channel.name!r}")


def registered(current: Runtime | None = None) -> dict[str, Channel[Any]]:
    return (current or runtime()).service(_registered)


def job(channel: Channel[Any]) -> jobs.Job:
    """Each channel has a job, and so a thread, of its own: one that hangs holds up no other."""
    return jobs.Job(f"outbox-{channel.name}", 2, partial(send_due, channel))


def send_due(channel: Channel[Any]) -> int:
    """Send what is due, as far as the channel's cap allows. Says how many messages were taken."""
    if not channel.is_set_up() or not (this_round := _round_if_worth_connecting(channel)):
        return 0
    try:
        # The connection comes first, so a server that is down costs no message an attempt.
        with channel.connect() as send:
            this_round.run(send)
    except (Unreachable, SetupRefused) as error:
        with runtime().database.write() as connection:
            paused = isinstance(error, SetupRefused)
            health.report_trouble(connection, channel.name, str(error), paused=paused)
    return this_round.sent


def _tried_by_this_process(_runtime: Runtime) -> set[str]:
    return set()


def _round_if_worth_connecting(channel: Channel[M]) -> "_Round[M] | None":
    store.recover_from_a_wrong_clock(channel.name)
    tried = runtime().service(_tried_by_this_process)
    with runtime().database.read() as connection:
        state = health.read(connection, channel.name)
        if state and state.trouble:
            # A process that has just started may have been given the right password.
            has_work = channel.name not in tried or health.is_time_to_try(state)
        else:
            has_work = store.has_due(connection, channel.name)
        if not has_work or not store.is_under_the_cap(connection, channel):
            return None
    tried.add(channel.name)
    return _Round(channel, health.pause_of(state))


class _Round(Generic[M]):
    def __init__(self, channel: Channel[M], paused_since: datetime | None) -> None:
        self.channel, self.paused_since = channel, paused_since
        self.sent = 0
        #: The ids of the messages that were not taken since the last one that was.
        self.just_failed: list[str] = []
        self.goes_on = True
        self.trouble: ChannelError | None = None

    def run(self, send: Callable[[Item, M], str]) -> None:
        flights = Flights(self.channel, send)
        try:
            self._send_all(flights)
        finally:
            # Even if the process is ending: a message that went out unrecorded would go again.
            self._record(flights.landed(_SECONDS_BETWEEN_LOOKS, ALL_COMPLETED))
        if self.trouble:
            raise self.trouble
        if self.goes_on:
            self._judge_by_the_connection()

    def _judge_by_the_connection(self) -> None:
        """With no message for any worker to try, that is all there is to end the trouble by."""
        name = self.channel.name
        with runtime().database.write() as connection:
            if not health.lock(connection, name).trouble or store.has_due(connection, name):
                return
            if store.has_leased(connection, name):
                health.try_later(connection, name)
            else:
                health.report_recovery(connection, name, [self.paused_since])

    def _send_all(self, flights: Flights[M]) -> None:
        next_pause = time.monotonic()
        while True:
            items = []
            if self.goes_on and flights.room:
                items = store.claim(self.channel, self.just_failed, flights.room, flights.users)
            if not items and not flights.users:
                return
            for item, rendered in zip(items, self._render(items), strict=True):
                if (message := self._ready(item, rendered)) is not None:
                    flights.start(item, message)
            self._record(flights.landed(0 if items and flights.room else _SECONDS_BETWEEN_LOOKS))
            if time.monotonic() >= next_pause:
                jobs.pause_between_batches()
                next_pause = time.monotonic() + _SECONDS_BETWEEN_PAUSES

    def _render(self, items: list[Item]) -> Sequence[Rendered[M]]:
        rendered = attempt(self.channel.render_all, items) if items else []
        return [rendered] * len(items) if isinstance(rendered, Exception) else rendered

    def _ready(self, item: Item, message: Rendered[M]) -> M | None:
        """None if the item is not to be sent now, and has been dealt with."""
        if isinstance(message, Exception):
            self._note_failure(item, item.address, _unexpected(item, message, "written"))
            return None
        is_slow = abs(clock.now() - item.attempted_at) >= _RENEW_AFTER
        if not (message is None or isinstance(message, datetime) or is_slow):
            return message
        with runtime().database.write() as connection:
            feed.lock_users(connection, [item.user_id])
            if isinstance(message, datetime):
                store.release(connection, item, message, attempted_at=None)
            elif message is None:
                if store.remove(connection, item):
                    self._tell_channel(connection, item, None, "")
            elif store.change(connection, item, due_at=clock.now() + store.LEASE):
                return message
        return None

    def _record(self, landed: list[Flight]) -> None:
        if taken := [flight for flight in landed if flight.answer.exception() is None]:
            self._note_successes(taken)
        for flight in landed:
            item, error = flight.item, flight.answer.exception()
            if isinstance(error, NotTaken):
                self._note_failure(item, flight.to, error)
            elif isinstance(error, ChannelError):
                with runtime().database.write() as connection:
                    store.release(connection, item, clock.now(), address=flight.to)
                self.goes_on, self.trouble = False, error
            elif error is not None:
                self._note_failure(item, flight.to, _unexpected(item, error, "sent"))

    def _note_successes(self, taken: list[Flight]) -> None:
        self.just_failed.clear()
        deadline = time.monotonic() + _DATABASE_PATIENCE_SECONDS
        while True:
            try:
                with runtime().database.write() as connection:
                    held = self._store_successes(connection, taken)
                self.sent += held
                runtime().counts[self.channel.metric, State.SENT] += held
                return
            except DBAPIError:
                # A message that went out unrecorded would go again, so sit out a lock or a restart.
                if time.monotonic() > deadline:
                    raise
                time.sleep(1)

    def _store_successes(self, connection: Connection, taken: list[Flight]) -> int:
        self._lock(connection, [flight.item for flight in taken])
        sent = dict.fromkeys(["claim", "due_at", "content"])
        sent |= {"state": State.SENT, "attempted_at": clock.now()}
        held = {}
        for flight in taken:
            answer = _storable(flight.answer.result())
            if store.change(connection, flight.item, **sent, address=flight.to, answer=answer):
                held[flight.item] = answer
        if held:
            health.note_success(connection, self.channel.name, held)
            real = {item: answer for item, answer in held.items() if item.purpose != TEST}
            self.channel.record_sent(connection, real)
        return len(held)

    def _note_failure(self, item: Item, address: str | None, error: NotTaken) -> None:
        answer, now = _storable(str(error)), clock.now()
        with runtime().database.write() as connection:
            self._lock(connection, [item])
            if not store.change(connection, item, address=address, answer=answer, attempted_at=now):
                return
            if error.fault is not Fault.MESSAGE:
                if self._was_overtaken(connection, item, error):
                    store.release(connection, item, now)
                    return
                self.just_failed = [*self.just_failed[-PROBES:], item.id]
            if health.note_failure(connection, self.channel.name, item, error):
                store.release(connection, item, now)
                self.goes_on &= isinstance(error, Refused) and len(self.just_failed) < PROBES
            elif isinstance(error, Refused):
                self._store(connection, item, State.REFUSED, answer)
            elif item.attempts >= MAX_ATTEMPTS:
                self._store(connection, item, State.FAILED, answer)
            else:
                wait = timedelta(minutes=min(2 ** (item.attempts - 1), 60))
                wait = min(max(wait, error.retry_after or wait), store.LONGEST_WAIT)
                self._store(connection, item, State.WAITING, answer, due_at=now + wait)

    def _was_overtaken(self, connection: Connection, item: Item, error: NotTaken) -> bool:
        """Another worker has ended the pause that this refusal may belong to: it is not final."""
        is_refused_probe = item.is_probe and isinstance(error, Refused)
        return is_refused_probe and not health.lock(connection, self.channel.name).trouble

    def _lock(self, connection: Connection, items: list[Item]) -> None:
        # Always in this order (users, channel, items), or an erasure or a claim could deadlock.
        feed.lock_users(connection, [item.user_id for item in items])
        health.lock(connection, self.channel.name)

    def _store(
        self, connection: Connection, item: Item, state: State, answer: str, **values: Any
    ) -> None:
        store.change(connection, item, **{"state": state, "claim": None, "due_at": None} | values)
        self._tell_channel(connection, item, state, answer)
        runtime().counts[self.channel.metric, "deferred" if state is State.WAITING else state] += 1

    def _tell_channel(
        self, connection: Connection, item: Item, state: State | None, answer: str
    ) -> None:
        if item.purpose != TEST:
            self.channel.record(connection, item, state, answer)


def _storable(answer: str) -> str:
    """It may be a service's own words, which no database has checked."""
    return answer[:_MAX_ANSWER].replace("\0", "").encode(errors="replace").decode()


def _unexpected(item: Item, error: BaseException, step: str) -> Deferred:
    log.error("The message %s could not be %s", item.id, step, exc_info=error)
    answer = f"it could not be {step} ({type(error).__name__}); see the server's log"
    return Deferred(answer, Fault.UNKNOWN if step == "sent" else Fault.MESSAGE)
