"""What a channel gives the outbox. The outbox calls it, and it never calls back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import Generic, ParamSpec, Protocol, TypeAlias, TypeVar

from sqlalchemy import Connection

from noticebar.core.runtime import runtime
from noticebar.core.translation import N_
from noticebar.outbox.models import State

#: The purpose of a message that an admin sends to see that a channel works.
TEST = N_("test mail")


class Addressed(Protocol):
    @property
    def to(self) -> str: ...


M = TypeVar("M", bound=Addressed)
P = ParamSpec("P")
T = TypeVar("T")
Rendered: TypeAlias = M | datetime | Exception | None


def attempt(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | Exception:
    """Give what it raises, so that one message's failure stays its own."""
    try:
        # A context of its own, whose end returns any connection that a host's hook took.
        with runtime().app.app_context():
            return function(*args, **kwargs)
    except Exception as error:
        return error


@dataclass(frozen=True)
class Item:
    """A row of the outbox that this worker holds."""

    #: The same for every attempt.
    id: str
    user_id: str
    purpose: str
    address: str | None
    content: str | None
    #: This one included.
    attempts: int
    claim: str
    attempted_at: datetime
    #: The channel was in trouble when it was claimed.
    is_probe: bool
    #: When that trouble began, if it was a pause.
    paused_since: datetime | None


class Channel(ABC, Generic[M]):
    """A way to reach people, whose messages are of the type `M`."""

    name: str
    #: With a timeout each send has a thread, and `at_once` may run, each for another user.
    timeout_seconds: float | None = None
    at_once = 1

    @property
    def metric(self) -> str:
        """The counter of its attempts, by result."""
        return f"messages:{self.name}"

    def is_set_up(self) -> bool:
        """A process that lacks the channel's settings leaves its messages to one that has them."""
        return True

    def per_minute(self) -> int | None:
        """The most attempts in any minute, for all workers together."""
        return None

    @abstractmethod
    def render(self, item: Item) -> M | datetime | None:
        """The message as it should be now, a time to be asked again, or None to cancel it.

        It runs before each attempt, outside any transaction.
        """

    def render_all(self, items: Sequence[Item]) -> list[Rendered[M]]:
        """A channel may share work between the items that are sent together."""
        return [
            attempt(self.test_message if item.purpose == TEST else self.render, item)
            for item in items
        ]

    @abstractmethod
    def test_message(self, item: Item) -> M:
        """What an admin sends to see that the channel works."""

    @abstractmethod
    def connect(self) -> AbstractContextManager[Callable[[Item, M], str]]:
        """Gives a function that sends one message, and returns the answer or raises as below."""

    @abstractmethod
    def record(self, connection: Connection, item: Item, state: State | None, answer: str) -> None:
        """Runs in the transaction that stores an attempt's result, with the user locked.

        WAITING means deferred, and None cancelled. A refused or failed item may return later.
        """

    def record_sent(self, connection: Connection, answers: dict[Item, str]) -> None:
        for item, answer in answers.items():
            self.record(connection, item, State.SENT, answer)


class ChannelError(Exception):
    """Its text is for the admins."""


class Unreachable(ChannelError):
    """No message can go for now."""


class SetupRefused(ChannelError):
    """No message can go until somebody mends the account or the settings."""


class Fault(Enum):
    """Whose fault it is that a message was not taken, as far as the answer shows."""

    MESSAGE = auto()
    UNKNOWN = auto()
    PROBABLY_CHANNEL = auto()


class NotTaken(ChannelError):
    def __init__(
        self, answer: str, fault: Fault = Fault.UNKNOWN, *, retry_after: timedelta | None = None
    ) -> None:
        super().__init__(answer)
        self.fault, self.retry_after = fault, retry_after


class Deferred(NotTaken):
    """This message may go later."""


class Refused(NotTaken):
    """This message will not go."""


class Undeliverable(Refused):
    """Raise it in a channel for a message that is not worth trying again. Admins see its text."""

    def __init__(self, answer: object = "it cannot be delivered") -> None:
        super().__init__(str(answer), Fault.MESSAGE)
