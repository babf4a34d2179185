"""The calls that a host makes. Like notify(), they follow its transaction and cannot break it."""

import logging
from collections.abc import Callable
from typing import Any

from flask import current_app
from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection

from noticebar.broadcasts import store
from noticebar.broadcasts.content import InvalidBroadcast, NewBroadcast, check, content_of
from noticebar.core import clock
from noticebar.core.fields import AnyKey, Key, describe
from noticebar.core.runtime import runtime
from noticebar.notices import pending, submit
from noticebar.notices.commands import Call
from noticebar.notices.outcomes import Outcome, Status, Tally
from noticebar.notices.send import refusal_of

log = logging.getLogger("noticebar")
#: No broadcast that has the key already could make these right.
_ALWAYS_WRONG = ("blank", "before", "same")


class _LeftOut(str):
    """An empty message that was not given, and so clears none."""


_NO_MESSAGE = _LeftOut()


class _Ending(BaseModel):
    key: Key


def broadcast(title: str, message: str = _NO_MESSAGE, **fields: Any) -> Outcome:
    """Publish a broadcast. If one has this `key` already, change the fields that are given.

    broadcast("Maintenance tonight", key="db-2031", tags=["org:acme"], paths=["/projects/*"])
    """
    if message is not _NO_MESSAGE:
        fields["message"] = message
    return _call("broadcast", lambda: _checked(NewBroadcast(title=title, **fields)))


def end_broadcast(key: AnyKey) -> Tally:
    """Take the broadcast with this key down. The count is 1 if it was live or scheduled.

    end_broadcast("db-2031")
    """
    outcome = _call("end_broadcast", lambda: _Ending.model_validate({"key": key}))
    return Tally(outcome.id is not None, outcome.status, outcome.reason)


def put_now(new: NewBroadcast, timezone: str | None = None) -> store.Saved:
    """For the API and the command: it is durable on return. Unlike the calls above, it raises."""
    if new.key:
        pending.catch_up([Call.line])
    with runtime().database.write() as connection:
        return store.put(connection, new, timezone=timezone)


def _checked(new: NewBroadcast) -> NewBroadcast:
    # Now, so that a call which has to wait for a commit can still say that it is invalid.
    try:
        check(content_of(new) | new.stated(), None, clock.now(), may_be_over=True)
    except InvalidBroadcast as error:
        if not new.key or error.reason in _ALWAYS_WRONG:
            raise
    return new


def _call(name: str, read_arguments: Callable[[], BaseModel]) -> Outcome:
    if (refusal := refusal_of(name)) is not None:
        return Outcome(refusal.status, reason=refusal.reason)
    try:
        arguments = read_arguments().model_dump(mode="json", exclude_unset=True)
    except ValueError as error:
        reason = describe(error) if isinstance(error, ValidationError) else str(error)
        if current_app.testing:
            raise ValueError(f"{name}() is invalid: {reason}") from None
        runtime().counts["outcomes", Status.INVALID] += 1
        return _invalid(name, reason)
    answer = submit.submit(Call(name=name, arguments=arguments))
    if isinstance(answer, Tally):
        return Outcome(answer.status, reason=answer.reason)
    return answer[Call.line]


def _invalid(name: str, reason: str) -> Outcome:
    log.error("%s() is invalid: %s", name, reason)
    return Outcome(Status.INVALID, reason=reason)


def _put(connection: Connection, arguments: dict[str, Any]) -> Outcome:
    try:
        saved = store.put(connection, NewBroadcast(**arguments))
    except InvalidBroadcast as error:
        # Trying again would not help, and would hold up the calls behind it.
        return _invalid("broadcast", str(error))
    return Outcome(Status(saved.status), saved.broadcast.id)


def _end(connection: Connection, arguments: dict[str, Any]) -> Outcome:
    ended = store.end_by_key(connection, arguments["key"])
    return Outcome(Status.DONE, ended.id if ended else None)


Call.handlers.update(broadcast=_put, end_broadcast=_end)
