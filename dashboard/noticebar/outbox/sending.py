"""The job that sends one channel's messages. It holds no database connection while it sends."""

import logging
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Generic

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from noticebar.core import clock, jobs
from noticebar.core.runtime import Runtime, runtime
from noticebar.db import feed
from noticebar.outbox import health, store
from noticebar.outbox.channel import (
    Channel,
    ChannelError,
    Deferred,
    Fault,
    Item,
    M,
    NotTaken,
    Refused,
    SetupRefused,
    Unreachable,
)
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


def job(channel: Channel[Any]) -> jobs.Job:
    """Each channel has a job, and so a thread, of its own: one that hangs holds up no other."""
    return jobs.Job(f"outbox-{channel.name}", 2, partial(send_due, channel))


def send_due(channel: Channel[Any]) -> int:
    """Send what is due, as far as the channel's cap allows. Says how many messages were taken."""
    if not channel.is_set_up() or not _is_worth_connecting(channel):
        return 0
    this_round = _Round(channel)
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


def _is_worth_connecting(channel: Channel[Any]) -> bool:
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
            return False
    tried.add(channel.name)
    return True


class _Round(Generic[M]):
    def __init__(self, channel: Channel[M]) -> None:
        self.channel = channel
        self.sent = 0
        #: The ids of the messages that were not taken since the last one that was.
        self.just_failed: list[str] = []

    def run(self, send: Callable[[Item, M], str]) -> None:
        next_pause = time.monotonic()
        while item := store.claim(self.channel, self.just_failed):
            message = self._render(item)
            if message is not None and not self._send(send, item, message):
                return
            if time.monotonic() >= next_pause:
                jobs.pause_between_batches()
                next_pause = time.monotonic() + _SECONDS_BETWEEN_PAUSES
        with runtime().database.write() as connection:
            # With no message to try, the connection is all that there is to judge by.
            if not store.has_due(connection, self.channel.name):
                health.report_recovery(connection, self.channel.name)

    def _render(self, item: Item) -> M | None:
        """None if the item is not to be sent now, and has been dealt with."""
        try:
            # A context of its own, whose end returns any connection that a host's hook took.
            with runtime().app.app_context():
                is_test = item.purpose == store.TEST
                message = (
                    self.channel.test_message(item.address or "")
                    if is_test
                    else self.channel.render(item)
                )
        except Exception as error:
            self._note_failure(item, item.address, _unexpected(item, error, "written"))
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

    def _send(self, send: Callable[[Item, M], str], item: Item, message: M) -> bool:
        """Say whether the round goes on."""
        try:
            answer = send(item, message)
        except NotTaken as error:
            return self._note_failure(item, message.to, error)
        except ChannelError:
            with runtime().database.write() as connection:
                store.release(connection, item, clock.now(), address=message.to)
            raise
        except Exception as error:
            return self._note_failure(item, message.to, _unexpected(item, error, "sent"))
        self._note_success(item, message.to, answer)
        return True

    def _note_success(self, item: Item, address: str, answer: str) -> None:
        self.just_failed.clear()
        deadline = time.monotonic() + _DATABASE_PATIENCE_SECONDS
        while True:
            try:
                with runtime().database.write() as connection:
                    is_held = self._hold(connection, item, address, answer)
                    if is_held:
                        health.note_success(connection, self.channel.name, item)
                        self._store(connection, item, State.SENT, answer, content=None)
                self.sent += is_held
                return
            except DBAPIError:
                # A message that went out unrecorded would go again, so sit out a lock or a restart.
                if time.monotonic() > deadline:
                    raise
                time.sleep(1)

    def _note_failure(self, item: Item, address: str | None, error: NotTaken) -> bool:
        """Say whether the round goes on."""
        answer, now = str(error), clock.now()
        with runtime().database.write() as connection:
            if not self._hold(connection, item, address, answer):
                return True
            if error.fault is not Fault.MESSAGE:
                self.just_failed = [*self.just_failed[-PROBES:], item.id]
            if health.note_failure(connection, self.channel.name, item, error):
                store.release(connection, item, now)
                return isinstance(error, Refused) and len(self.just_failed) < PROBES
            if isinstance(error, Refused):
                self._store(connection, item, State.REFUSED, answer)
            elif item.attempts >= MAX_ATTEMPTS:
                self._store(connection, item, State.FAILED, answer)
            else:
                wait = timedelta(minutes=min(2 ** (item.attempts - 1), 60))
                self._store(connection, item, State.WAITING, answer, due_at=now + wait)
        return True

    def _hold(self, connection: Connection, item: Item, address: str | None, answer: str) -> bool:
        # Always in this order (user, channel, item), or an erasure or a claim could deadlock.
        feed.lock_users(connection, [item.user_id])
        health.lock(connection, self.channel.name)
        return store.change(
            connection, item, address=address, answer=answer, attempted_at=clock.now()
        )

    def _store(
        self, connection: Connection, item: Item, state: State, answer: str, **values: Any
    ) -> None:
        store.change(connection, item, **{"state": state, "claim": None, "due_at": None} | values)
        self._tell_channel(connection, item, state, answer)
        runtime().counts[self.channel.metric, "deferred" if state is State.WAITING else state] += 1

    def _tell_channel(
        self, connection: Connection, item: Item, state: State | None, answer: str
    ) -> None:
        if item.purpose != store.TEST:
            self.channel.record(connection, item, state, answer)


def _unexpected(item: Item, error: Exception, step: str) -> Deferred:
    log.exception("The message %s could not be %s", item.id, step)
    answer = f"it could not be {step} ({type(error).__name__}); see the server's log"
    return Deferred(answer, Fault.UNKNOWN if step == "sent" else Fault.MESSAGE)
