"""What a producer is told."""

from enum import StrEnum
from typing import NamedTuple, Self


class Status(StrEnum):
    CREATED = "created"
    COLLAPSED = "collapsed"
    REPLACED = "replaced"
    DUPLICATE = "duplicate"
    MUTED = "muted"
    #: It is sent at its `send_at`.
    SCHEDULED = "scheduled"
    #: For calls that change existing notices.
    DONE = "done"
    #: Applied when the caller's transaction commits.
    QUEUED = "queued"
    DISABLED = "disabled"
    INVALID = "invalid"
    FAILED = "failed"


class Outcome(NamedTuple):
    status: Status
    #: The notice that now stands for the event, if there is one.
    id: str | None = None
    #: Why the status is `invalid` or `failed`.
    reason: str | None = None


class Tally(int):
    """How many notices a call changed, with the `status` and `reason` of an outcome."""

    status: Status
    reason: str | None

    def __new__(cls, count: int, status: Status = Status.DONE, reason: str | None = None) -> Self:
        tally = super().__new__(cls, count)
        tally.status, tally.reason = status, reason
        return tally

    @property
    def count(self) -> int:
        return int(self)
