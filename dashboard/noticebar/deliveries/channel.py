"""A channel takes notices to somebody who is not looking. This is what one has to provide."""

import re
from abc import abstractmethod
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection

from noticebar.core.recipient import Recipient
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.settings import SetupError
from noticebar.deliveries import causes, digest
from noticebar.deliveries.candidates import Candidate, Deliveries, Sendable
from noticebar.outbox import sending
from noticebar.outbox.channel import Channel, Item, M
from noticebar.outbox.models import State
from noticebar.preferences import availability, columns
from noticebar.preferences.models import EMAIL, IN_APP
from noticebar.preferences.store import Profile

#: Any more notices in one message are only counted.
MAX_LISTED = 20
NAME = re.compile(r"[a-z][a-z0-9_-]{0,63}")
_RESERVED = {IN_APP, EMAIL, "push", "webhook", "webhooks", "purge"}


class Slot(NamedTuple):
    #: The user's date, if there is at most one digest for each.
    period: str | None
    at: datetime


class Outcomes(NamedTuple):
    """What the delivery log calls each result."""

    sent: str = "sent"
    skipped: str = "not_sent"
    deferred: str = "send_deferred"
    refused: str = "send_refused"
    failed: str = "send_failed"


class DigestChannel(Channel[M]):
    """What mail and the instant channels have in common."""

    #: Its name in preferences and the delivery log. It is translated where it is shown.
    label: str
    too_late = causes.FOR_A_MESSAGE
    outcomes = Outcomes()

    def among(self, connection: Connection, user_ids: Collection[str]) -> Collection[str]:
        """Those whom it may reach, as far as the database knows. The others get no deliveries."""
        return user_ids

    def reaches(self, recipient: Recipient) -> bool:
        """Whether they get a column for it in their preferences."""
        return True

    def first_wait(self) -> timedelta:
        """From a notice's news until it is planned, so that a burst is one and a read one none."""
        return instant_delay()

    def queue_singly(
        self, batch: Deliveries, due: list[Sendable], with_a_digest: set[str]
    ) -> list[Sendable]:
        """Queue those that get a message of their own, and give the rest, for digests."""
        return due

    def not_before(self, connection: Connection, user_id: str, digest_id: str) -> datetime | None:
        """Until when the user has had enough messages."""
        return None

    @abstractmethod
    def address_for(self, recipient: Recipient) -> str | None:
        """Where they are reached, as it was given. None if the channel cannot reach them."""

    @abstractmethod
    def compose(self, contents: digest.Contents) -> M:
        """The message that carries some notices."""

    def valid_address(self, given: str) -> str | None:
        return given

    @abstractmethod
    def purpose(self, cadence: str) -> str:
        """What admins see such a digest called."""

    def next_slot(self, cadence: str, since: datetime, profile: Profile, last: Slot | None) -> Slot:
        """When to send what has waited `since` then. It may be in the past."""
        return Slot(None, since)

    def earliest_repeat(self, cadence: str, sent_at: datetime, profile: Profile) -> datetime:
        """When a notice that has changed may be sent again."""
        return sent_at + timedelta(hours=1)

    def choose(self, candidates: list[Candidate]) -> tuple[list[Candidate], list[Candidate]]:
        """Those to list, and those that must wait for a later message. The rest are counted."""
        return sorted(candidates, key=Candidate.rank, reverse=True)[:MAX_LISTED], []

    # The outbox calls these two.

    def render(self, item: Item) -> M | datetime | None:
        contents = digest.fill(self, item)
        return self.compose(contents) if isinstance(contents, digest.Contents) else contents

    def record(self, connection: Connection, item: Item, state: State | None, answer: str) -> None:
        digest.record(connection, self, item, state, answer)


def instant_delay() -> timedelta:
    return timedelta(seconds=runtime().settings.channel_delay_seconds)


def check_name(name: object, where: str) -> None:
    """For a channel that the operator names."""
    if not isinstance(name, str) or not NAME.fullmatch(name):
        raise SetupError(
            f"{where}: {name!r} is no name for a channel. Use up to 64 lower-case letters, "
            "digits, _ and -, and start with a letter."
        )
    if name in _RESERVED:
        raise SetupError(f"{where}: the name {name!r} is Noticebar's own. Choose another.")


def _registered(_current: Runtime) -> dict[str, DigestChannel[Any]]:
    return {}


def register(current: Runtime, channel: DigestChannel[Any]) -> None:
    sending.register(current, channel)
    current.service(_registered)[channel.name] = channel
    columns.add(current, channel)
    with current.app.app_context():
        if current.settings.enabled and channel.is_set_up():
            availability.offer(current, channel.name)


def channels() -> dict[str, DigestChannel[Any]]:
    """This app's channels by name, whether or not this process has their settings."""
    return runtime().service(_registered)
