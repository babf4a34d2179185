"""An instant channel: a message for each notice, up to ten an hour, and a summary for the rest.

A single notice's message needs no digest, since its delivery names the row in the outbox. That
lets one transaction decide, and one record, all the messages that are sent together.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime, timedelta

from sqlalchemy import Connection

from noticebar.core import clock
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import runtime
from noticebar.core.translation import N_
from noticebar.db import feed
from noticebar.deliveries import causes, digest, message
from noticebar.deliveries.candidates import Candidate, Deliveries, Sendable
from noticebar.deliveries.channel import DigestChannel
from noticebar.deliveries.message import Message
from noticebar.deliveries.models import DeliveryRow, DeliveryState
from noticebar.deliveries.recipients import Known, look_up, profiles_of
from noticebar.outbox import store as outbox
from noticebar.outbox.channel import Item, Rendered, attempt
from noticebar.outbox.models import State

__all__ = ["InstantChannel", "Message"]

MAX_AN_HOUR = 10
#: The purpose of an outbox item that carries one notice.
SINGLE = N_("message")
_HOUR, _CADENCE = timedelta(hours=1), "immediate"


class InstantChannel(DigestChannel[Message]):
    """Subclass it with a `name`, a `label` and `send`."""

    at_once = 8
    timeout_seconds = 30.0

    @abstractmethod
    def send(self, message: Message) -> str | None:
        """Give the service's answer. `Undeliverable` is final; any other exception is retried."""

    def address_for(self, recipient: Recipient) -> str | None:
        return recipient.id

    def connect(self) -> AbstractContextManager[Callable[[Item, Message], str]]:
        return nullcontext(lambda _item, message: self.send(message) or "")

    def reaches(self, recipient: Recipient) -> bool:
        with runtime().database.read() as connection:
            is_among = recipient.id in self.among(connection, [recipient.id])
        given = self.address_for(recipient)
        return is_among and bool(given and self.valid_address(given))

    def queue_test(self, admin: Recipient) -> bool:
        """False if the channel cannot reach them."""
        known = look_up(admin.id)
        if not self.reaches(known.recipient):
            return False
        address, _obstacle = digest.address_or_obstacle(self, known)
        with runtime().database.write() as connection:
            outbox.queue_test(connection, self.name, admin.id, address)
        return True

    def test_message(self, item: Item) -> Message:
        return message.for_a_test(item.id, look_up(item.user_id), item.address or "")

    # The summary is a digest.

    def purpose(self, cadence: str) -> str:
        return N_("summary")

    def compose(self, contents: digest.Contents) -> Message:
        return message.of_notices(
            contents.id, contents.known, contents.address, contents.listed, contents.total
        )

    def not_before(self, connection: Connection, user_id: str, digest_id: str) -> datetime | None:
        taken = outbox.sent_or_waiting(connection, self.name, [user_id], _HOUR)[user_id]
        times = sorted(at for item_id, at in taken.items() if item_id != digest_id)
        return times[-MAX_AN_HOUR] + _HOUR if len(times) >= MAX_AN_HOUR else None

    # Single notices.

    def queue_singly(
        self, batch: Deliveries, due: list[Sendable], with_a_digest: set[str]
    ) -> list[Sendable]:
        connection, now, by_user = batch.connection, clock.now(), defaultdict(list)
        for each in sorted(due, key=lambda each: _turn(each.candidate)):
            by_user[each.candidate.notice.user_id].append(each)
        quiet, awake, profiles = [], [], profiles_of(connection, by_user)
        for user_id, theirs in by_user.items():
            if (morning := profiles[user_id].after_quiet_hours(now)) > now:
                quiet += [(each.candidate, morning) for each in theirs]
            else:
                awake += theirs
        batch.reschedule(quiet)

        taken = outbox.sent_or_waiting(connection, self.name, by_user, _HOUR)
        singles, rest = [], []
        for each in digest.still_wanted(batch, awake, _CADENCE):
            user_id = each.candidate.notice.user_id
            if user_id in with_a_digest or len(taken[user_id]) >= MAX_AN_HOUR:
                rest.append(each)
            else:
                item_id = outbox.queue(connection, self.name, user_id, SINGLE)
                taken[user_id][item_id] = now
                singles.append((each.candidate, item_id))
        batch.hold(singles)
        return rest

    def render_all(self, items: Sequence[Item]) -> list[Rendered[Message]]:
        now, results, ready = clock.now(), dict[Item, Rendered[Message]](), {}
        for item in items:
            if item.purpose != SINGLE:
                results[item] = super().render_all([item])[0]
            elif isinstance(found := attempt(self._find, item.user_id), Exception):
                results[item] = found
            elif (morning := found[0].profile.after_quiet_hours(now)) > now:
                results[item] = morning
            else:
                ready[item] = found
        obstacles = {item: obstacle for item, (_, _, obstacle) in ready.items()}
        carried = self._decide(obstacles) if ready else {}
        for item, (known, to, _) in ready.items():
            if candidate := carried.get(item.id):
                results[item] = attempt(message.of_notices, item.id, known, to, [candidate], 1)
        return [results.get(item) for item in items]

    def _find(self, user_id: str) -> tuple[Known, str, str | None]:
        known = look_up(user_id)
        return known, *digest.address_or_obstacle(self, known)

    def _decide(self, obstacles: dict[Item, str | None]) -> dict[str | None, Candidate]:
        """What each item is still to carry, by its id."""
        by_user = {item.user_id: obstacle for item, obstacle in obstacles.items()}
        with runtime().database.write() as connection:
            feed.lock_users(connection, by_user)
            for user_id in by_user.keys() - self.among(connection, list(by_user)):
                by_user[user_id] = causes.NO_ADDRESS(label=str(self.label))
            batch = Deliveries(connection, self)
            found, _ = batch.load(DeliveryRow.digest_id.in_([item.id for item in obstacles]))
            sendable, kept = batch.filter_sendable(found), []
            for obstacle in set(by_user.values()):
                alike = [e for e in sendable if by_user[e.candidate.notice.user_id] == obstacle]
                kept += digest.still_wanted(batch, alike, _CADENCE, obstacle)
            batch.note_rendering([each.candidate for each in kept])
        return {each.candidate.digest_id: each.candidate for each in kept}

    def record(self, connection: Connection, item: Item, state: State | None, answer: str) -> None:
        if item.purpose != SINGLE:
            super().record(connection, item, state, answer)
        elif state is not None and (state is not State.WAITING or item.attempts == 1):
            self._record_singles(connection, {item: answer}, state)

    def record_sent(self, connection: Connection, answers: dict[Item, str]) -> None:
        singles = {item: answer for item, answer in answers.items() if item.purpose == SINGLE}
        self._record_singles(connection, singles, State.SENT)
        super().record_sent(connection, {item: answers[item] for item in answers.keys() - singles})

    def _record_singles(
        self, connection: Connection, answers: dict[Item, str], state: State
    ) -> None:
        reports = {item.id: digest.report_on(item, state, text) for item, text in answers.items()}
        batch = Deliveries(connection, self)
        is_held = DeliveryRow.state == DeliveryState.HELD
        held, _ = batch.load(DeliveryRow.digest_id.in_(reports) & is_held)
        digest.note_result(batch, held, state, reports, clock.now())


def _turn(candidate: Candidate) -> tuple[int, int]:
    return -candidate.priority, candidate.notice.version
