"""What a producer does: the HTTP forms of notify(), resolve(), retract() and mark_read()."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from flask import Response
from pydantic import Field, SkipValidation, model_validator
from typing_extensions import TypedDict

from noticebar.api.fields import Body, Query, Time, UserIdOrNumber, example
from noticebar.api.routes import Routes, answer
from noticebar.core.fields import Name
from noticebar.core.runtime import runtime
from noticebar.notices.commands import MarkRead, Notify, Resolve, Retract
from noticebar.notices.outcomes import Outcome, Status
from noticebar.notices.send import apply_now

MAX_USERS = 10_000
routes = Routes("Sending")
Users = Annotated[list[UserIdOrNumber], Field(min_length=1, max_length=MAX_USERS, fail_fast=True)]
Settled = Literal["created", "collapsed", "replaced", "duplicate", "muted", "disabled"]


class NewNotice(Body):
    """Give either `user_id` or `user_ids`, and not both `key` and `group_key`."""

    model_config = example(user_id="7", data={"title": "Export ready", "url": "/exports/7"})

    user_id: UserIdOrNumber | None = None
    user_ids: Users | None = None
    kind: Name = "message"
    # The command checks it, as it does for notify().
    data: SkipValidation[dict[str, Any] | None] = Field(
        None, description="The payload: at most 64 KiB, nested at most 32 deep."
    )
    key: Name | None = Field(None, description="Names a condition, of which a user is told once.")
    force: bool = Field(False, description="Rewrite the notice that holds `key`.")
    dedupe_key: Name | None = Field(None, description="Names one event, which counts once.")
    group_key: Name | None = Field(None, description="Names a burst, which becomes one notice.")
    expires_at: Time | None = None

    @model_validator(mode="after")
    def _names_its_users(self) -> Self:
        if (self.user_id is None) == (self.user_ids is None):
            raise ValueError("give either user_id or user_ids")
        return self


class Sent(TypedDict):
    """The answer to `user_id`. The id is that of the notice which now stands for the event."""

    status: Settled
    id: str | None


class SentToOne(Sent):
    user_id: str


class SentToMany(TypedDict):
    """The answer to `user_ids`: how many had each status, and each user's, in the order given."""

    counts: dict[Settled, int]
    results: list[SentToOne]


class Count(TypedDict):
    count: int


class ByKey(Body):
    """Give either `user_id`, or `all_users` as true."""

    model_config = example(key="dropbox-unlinked", user_id="7")

    key: Name
    user_id: UserIdOrNumber | None = None
    all_users: bool = False


class Seen(Body):
    """Give either `key` or `group_key`."""

    model_config = example(user_id="7", group_key="reply:17")

    user_id: UserIdOrNumber
    key: Name | None = None
    group_key: Name | None = None


class KeyQuery(Query):
    key: Name
    user_id: Name | None = None


@routes.add(
    "POST /notices",
    {201: Sent | SentToMany, 200: Sent | SentToMany},
    scope="send",
    even_when_off=True,
)
def send_notice(body: NewNotice) -> Response:
    """Send a notice to one user, or to many in one transaction.

    The answer comes once the outcome is durable. It is 201 if any notice was created.
    """
    fields = vars(body).copy()
    user_id = fields.pop("user_id")
    outcomes = _deliver(Notify(**fields | {"user_ids": body.user_ids or [user_id]}))
    counts = Counter(outcome.status for outcome in outcomes.values())
    status = 201 if Status.CREATED in counts else 200
    if user_id is not None:
        return answer({"status": outcomes[user_id].status, "id": outcomes[user_id].id}, status)
    results = [
        {"user_id": user, "status": outcome.status, "id": outcome.id}
        for user, outcome in outcomes.items()
    ]
    return answer({"counts": counts, "results": results}, status)


@routes.add("POST /notices/resolve", {200: Count}, scope="send", even_when_off=True)
def resolve_notices(body: ByKey) -> Count:
    """Say that a condition is over, which settles its notices and frees its key."""
    return _change(Resolve(**vars(body)))


@routes.add("POST /notices/retract", {200: Count}, scope="send", even_when_off=True)
def retract_notices(body: ByKey) -> Count:
    """Delete the unread notices that have a key."""
    return _change(Retract(**vars(body)))


@routes.add("POST /notices/read", {200: Count}, scope="send", even_when_off=True)
def mark_notices_read(body: Seen) -> Count:
    """Mark a key or a group as read, for a user who has just seen the thing itself."""
    return _change(MarkRead(**vars(body)))


@routes.add("GET /notices/count", {200: Count}, even_when_off=True)
def count_notices(query: KeyQuery) -> Count:
    """Count the unread notices that have a key: those that a retraction would delete."""
    if not runtime().settings.enabled:
        return Count(count=0)
    retraction = Retract(**vars(query), all_users=query.user_id is None)
    with runtime().database.read() as connection:
        return Count(count=retraction.foresee(connection))


def _deliver(command: Notify) -> dict[str, Outcome]:
    if not runtime().settings.enabled:
        return dict.fromkeys(command.user_ids, Outcome(Status.DISABLED))
    outcomes = apply_now(command)
    assert isinstance(outcomes, dict)
    return outcomes


def _change(command: Resolve | Retract | MarkRead) -> Count:
    count = apply_now(command) if runtime().settings.enabled else 0
    assert isinstance(count, int)
    return Count(count=int(count))
