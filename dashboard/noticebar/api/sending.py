"""What a producer does: the HTTP forms of notify(), and the calls after it."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from flask import Blueprint
from pydantic import Field, SkipValidation, model_validator
from typing_extensions import TypedDict

from noticebar.api.access import Access
from noticebar.api.fields import Body, ExpiryTime, Query, Time, UserIdOrNumber, example, fields_of
from noticebar.core.fields import Name
from noticebar.core.runtime import runtime
from noticebar.notices.actor import ActorName
from noticebar.notices.commands import MarkRead, Notify
from noticebar.notices.key_commands import Resolve, Retract, Update, retraction
from noticebar.notices.outcomes import Status, Tally
from noticebar.notices.send import apply_now

MAX_USERS = 10_000
bp = Blueprint("Sending", __name__)
_SENDING = Access(scope="send", even_when_off=True)
Users = Annotated[list[UserIdOrNumber], Field(min_length=1, max_length=MAX_USERS, fail_fast=True)]
SendStatus = Literal[
    "created", "collapsed", "replaced", "duplicate", "muted", "scheduled", "queued", "disabled"
]
#: The first of these that any user has decides.
_HTTP_STATUSES: dict[Status, Literal[201, 202]] = {
    Status.QUEUED: 202,
    Status.CREATED: 201,
    Status.SCHEDULED: 202,
}
_PAYLOAD = "The payload: at most 64 KiB, nested at most 32 deep."


class GivenActor(Body):
    """The person who did it. The id is their user id."""

    id: UserIdOrNumber
    name: ActorName


class NewNotice(Body):
    """Give either `user_id` or `user_ids`, and not both `key` and `group_key`."""

    model_config = example(user_id="7", data={"title": "Export ready", "url": "/exports/7"})

    user_id: UserIdOrNumber | None = None
    user_ids: Users | None = None
    kind: Name = "message"
    # The command checks it, as it does for notify().
    data: SkipValidation[dict[str, Any] | None] = Field(None, description=_PAYLOAD)
    key: Name | None = Field(None, description="Names a condition, of which a user is told once.")
    force: bool = Field(False, description="Rewrite the notice that holds `key`.")
    dedupe_key: Name | None = Field(None, description="Names one event, which counts once.")
    group_key: Name | None = Field(None, description="Names a burst, which becomes one notice.")
    expires_at: ExpiryTime | None = None
    send_at: Time | None = Field(None, description="Send it then. A past time means now.")
    actor: GivenActor | None = None

    @model_validator(mode="after")
    def _names_its_users(self) -> Self:
        if (self.user_id is None) == (self.user_ids is None):
            raise ValueError("give either user_id or user_ids")
        return self


class Sent(TypedDict):
    """The answer to `user_id`. The id is that of the notice which now stands for the event."""

    status: SendStatus
    id: str | None


class SentToOne(Sent):
    user_id: str


class SentToMany(TypedDict):
    """The answer to `user_ids`: how many had each status, and each user's, in the order given."""

    counts: dict[SendStatus, int]
    results: list[SentToOne]


class Count(TypedDict):
    count: int


#: 202 if a large call is durable, but the database failed part of the way. The rest follows.
Counted = tuple[Count, Literal[200, 202]]


def counted(tally: Tally) -> Counted:
    return Count(count=tally), 202 if tally.status is Status.QUEUED else 200


class ByKey(Body):
    """Give either `user_id`, or `all_users` as true."""

    model_config = example(key="dropbox-unlinked", user_id="7")

    key: Name
    user_id: UserIdOrNumber | None = None
    all_users: bool = False


class Retraction(Body):
    """Give `key` with `user_id` or `all_users`; or `group_key`, `actor_id` and `user_id`."""

    model_config = example(key="project-invite-42", user_id="7")

    key: Name | None = None
    user_id: UserIdOrNumber | None = None
    all_users: bool = False
    group_key: Name | None = None
    actor_id: UserIdOrNumber | None = None


class NewPayload(ByKey):
    """Give either `user_id`, or `all_users` as true."""

    model_config = example(
        key="export-7", user_id="7", data={"title": "Exporting", "progress": 0.4}
    )

    data: SkipValidation[dict[str, Any] | None] = Field(description=_PAYLOAD)


class Seen(Body):
    """Give either `key` or `group_key`."""

    model_config = example(user_id="7", group_key="reply:17")

    user_id: UserIdOrNumber
    key: Name | None = None
    group_key: Name | None = None


class KeyQuery(Query):
    key: Name
    user_id: Name | None = None


@bp.post("/notices")
@_SENDING
def send_notice(body: NewNotice) -> tuple[Sent | SentToMany, Literal[201, 202, 200]]:
    """Send a notice to one user, or to many: all of them or none.

    The answer comes once the outcome is durable. It is 201 if any notice was created, or else
    202 if any was scheduled. It is also 202 if a part of a large batch is still `queued`.
    """
    fields: dict[str, Any] = vars(body) | {"actor": body.actor and vars(body.actor)}
    user_id = fields.pop("user_id")
    outcomes = apply_now(Notify(**fields | {"user_ids": body.user_ids or [user_id]}))
    counts: Counter[Any] = Counter(each.status for each in outcomes.values())
    found = (code for name, code in _HTTP_STATUSES.items() if name in counts)
    status: Literal[201, 202, 200] = next(found, 200)
    if user_id is not None:
        return fields_of(outcomes[user_id], Sent), status
    # As plain text, since writing 10,000 enums as JSON takes six times as long.
    results: list[Any] = [
        {"user_id": user, "status": str(each.status), "id": each.id}
        for user, each in outcomes.items()
    ]
    return SentToMany(counts=counts, results=results), status


@bp.post("/notices/resolve")
@_SENDING
def resolve_notices(body: ByKey) -> Counted:
    """Say that a condition is over, which resolves its notices and frees its key."""
    return counted(apply_now(Resolve(**vars(body))))


@bp.post("/notices/retract")
@_SENDING
def retract_notices(body: Retraction) -> Counted:
    """Delete the unread notices that have a key, or take one actor's events out of a group."""
    command_type, arguments = retraction(**vars(body))
    return counted(apply_now(command_type(**arguments)))


@bp.post("/notices/update")
@_SENDING
def update_notices(body: NewPayload) -> Counted:
    """Replace the payload of the notices that have a key. Nothing becomes unread or is sent."""
    return counted(apply_now(Update(**vars(body))))


@bp.post("/notices/read")
@_SENDING
def mark_notices_read(body: Seen) -> Count:
    """Mark a key or a group as read, for a user who has just seen the thing itself."""
    return Count(count=apply_now(MarkRead(**vars(body))))


@bp.get("/notices/count")
@Access(answer_when_off=Count(count=0))
def count_notices(query: KeyQuery) -> Count:
    """Count the unread notices that have a key: those that a retraction would delete."""
    command = Retract(**vars(query), all_users=query.user_id is None)
    with runtime().database.read() as connection:
        return Count(count=command.count_sent(connection))
