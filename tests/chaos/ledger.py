"""What was sent and what was promised, written down outside the product."""

import itertools
import random
from copy import copy
from dataclasses import dataclass, field

#: Has two tabs, a share of all traffic, and a finger on the dismiss button.
BUSY = "busy"
#: Has two tabs and gets one notice in each fault, so no later push can mend a missed one.
QUIET = "quiet"
#: They get plain notices, by mail at once, and never read them in the app.
READERS = [f"reader-{number}" for number in range(8)]
#: Signs out while sockets are opening with the same cookie.
LEAVER = "leaver"
#: Must be answered throughout every fault that leaves the nodes and the database running.
STEADY = "steady"
#: Has a row that somebody else keeps locked.
STUCK = "stuck"
#: Gets the host's forced rewrites.
METER = "meter"
#: Starts the id of each user who is reached by chat. Each gets one notice, and never reads it.
CHATTER = "chatter-"
CROWD = [f"user-{number}" for number in range(200)]


@dataclass(frozen=True)
class Event:
    name: str
    user_id: str
    key: str | None = None
    group_key: str | None = None

    @property
    def title(self):
        shape = "Keyed" if self.key else "Grouped" if self.group_key else "Plain"
        return f"{shape} {self.name}"

    def as_json(self):
        keys = {"key": self.key, "group_key": self.group_key, "dedupe_key": self.name}
        return {"user_id": self.user_id, "data": {"title": self.title}} | keys


def events_from(seed):
    dice = random.Random(f"events {seed}")
    for number in itertools.count():
        name, roll = f"event-{number}", dice.random()
        user_id = BUSY if dice.random() < 0.05 else dice.choice(CROWD)
        if roll < 0.05:
            yield Event(name, dice.choice(READERS))
        elif roll < 0.45:
            yield Event(name, user_id)
        elif roll < 0.65:
            # The keys move on, so that new ones are raced for throughout a long run.
            yield Event(name, user_id, key=f"condition-{number // 2000}-{dice.randrange(2)}")
        else:
            yield Event(name, user_id, group_key=f"thread-{dice.randrange(3)}")


@dataclass
class EndedSocket:
    """One that opened with a session which then signed out."""

    has_closed: bool
    #: It showed a notice that was sent after the sign-out had been answered.
    has_leaked: bool


@dataclass
class Request:
    during: str
    what: str
    status: int | None
    seconds: float

    @property
    def has_succeeded(self):
        return self.status in (200, 201)


@dataclass
class Refusal:
    """A time in which the mail server refused the whole account."""

    answer: str
    has_paused: bool
    has_told_admins: bool


@dataclass
class ChatOutage:
    trouble: str
    #: A notice that was sent while chat was in trouble was mailed while it still was.
    has_mail_gone_on: bool


@dataclass
class Ledger:
    #: The notice that the API named for each event.
    acknowledged: dict[Event, str] = field(default_factory=dict)
    #: The same, when an event that was acknowledged was sent once more.
    repeated: dict[Event, tuple[str, str]] = field(default_factory=dict)
    #: Events whose first answer was lost, though they had been stored.
    stored_unanswered: set[Event] = field(default_factory=set)
    #: The host's orders, by number: those whose commit returned, and those it never committed.
    committed: set[int] = field(default_factory=set)
    abandoned: set[int] = field(default_factory=set)
    #: As (user, the id of a notice or broadcast).
    dismissals_asked: set[tuple[str, str]] = field(default_factory=set)
    dismissals_acknowledged: set[tuple[str, str]] = field(default_factory=set)
    dismissed_in_tabs: int = 0
    ended_sockets: list[EndedSocket] = field(default_factory=list)
    steady_requests: list[Request] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    chat_outages: list[ChatOutage] = field(default_factory=list)
    expired: int = 0
    #: Answers that were neither a success nor a 503, and errors thrown in a tab.
    surprises: list[str] = field(default_factory=list)

    def as_it_stands(self):
        return Ledger(**{name: copy(value) for name, value in vars(self).items()})
