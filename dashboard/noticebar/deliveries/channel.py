"""A channel takes notices to somebody who is not looking. This is what one has to provide."""

from abc import abstractmethod
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection

from noticebar.core.runtime import Runtime, runtime
from noticebar.deliveries import digest
from noticebar.deliveries.candidates import Candidate
from noticebar.outbox.channel import Channel, Item, M
from noticebar.outbox.models import State
from noticebar.preferences import availability
from noticebar.preferences.store import Profile

#: Any more notices in one message are only counted.
MAX_LISTED = 20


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
    """Subclass it with a `name`, a `label`, `address_of`, `compose` and the outbox's `connect`.

    The defaults are those of an instant channel.
    """

    #: For the delivery log: "<label> is off for…", "it was read before the <noun> was sent".
    label: str
    noun = "message"
    too_early = "it is from before the channel was set up"
    outcomes = Outcomes()
    #: It waits this long, so that a burst is one message and what was read is none.
    delay = timedelta(seconds=20)

    @abstractmethod
    def address_of(self, user_id: str, profile: Profile) -> str | None:
        """Where the user is reached, as it was given."""

    @abstractmethod
    def compose(self, contents: digest.Contents) -> M:
        """The message that carries some notices."""

    def valid_address(self, given: str) -> str | None:
        return given

    def purpose(self, cadence: str) -> str:
        """What admins see such a digest called."""
        return f"{self.label} {self.noun}"

    def next_slot(self, cadence: str, since: datetime, profile: Profile, last: Slot | None) -> Slot:
        """When to send what has waited `since` then. It may be in the past."""
        return Slot(None, since + self.delay)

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


def _registered(_current: Runtime) -> dict[str, DigestChannel[Any]]:
    return {}


def register(current: Runtime, channel: DigestChannel[Any]) -> None:
    current.service(_registered)[channel.name] = channel
    with current.app.app_context():
        if current.settings.enabled and channel.is_set_up():
            availability.offer(current, channel.name)


def channels() -> dict[str, DigestChannel[Any]]:
    """This app's channels by name, whether or not this process has their settings."""
    return runtime().service(_registered)
