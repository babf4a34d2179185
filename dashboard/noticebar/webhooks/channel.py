"""Webhooks as a channel of the outbox."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

import urllib3
from pydantic_core import to_json
from sqlalchemy import Connection

from noticebar.core import clock
from noticebar.core.reasons import Cause
from noticebar.core.translation import N_
from noticebar.notices import history
from noticebar.outbox.channel import Channel, Item
from noticebar.outbox.models import State
from noticebar.webhooks.endpoint import TIMEOUT_SECONDS, Endpoint

NAME = "webhooks"
_OUTCOMES = {
    State.SENT: "sent",
    State.WAITING: "send_deferred",
    State.REFUSED: "send_refused",
    State.FAILED: "send_failed",
}
# Translators: a reason in the delivery log. The type is a code, such as notice.read.
_SENT = Cause("webhook_sent", N_("as the webhook %(id)s (%(type)s)"))
# Translators: a reason in the delivery log. The type is a code, such as notice.read.
_NOT_TAKEN = Cause("webhook_not_taken", N_("the webhook %(id)s (%(type)s): %(answer)s"))


class Request(NamedTuple):
    #: The user's id. The outbox blames the receiver only if it fails for several users.
    to: str
    body: str


def body_of(event_type: str, at: datetime, data: dict[str, Any]) -> str:
    return to_json({"type": event_type, "timestamp": at, "data": data}).decode()


class Webhooks(Channel[Request]):
    name = NAME
    label = N_("Webhooks")
    at_once = 8
    timeout_seconds = 3 * TIMEOUT_SECONDS

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint

    def render(self, item: Item) -> Request | None:
        return Request(item.user_id, item.content) if item.content else None

    def test_message(self, item: Item) -> Request:
        return Request(item.user_id, body_of("test", clock.now(), {"user_id": item.user_id}))

    @contextmanager
    def connect(self) -> Iterator[Callable[[Item, Request], str]]:
        with urllib3.PoolManager(maxsize=self.at_once) as pool:
            yield lambda item, request: self.endpoint.post(pool, item.id, request.body)

    def record(self, connection: Connection, item: Item, state: State | None, answer: str) -> None:
        # One deferral is enough: the outbox has the latest answer.
        if state is None or not item.content or (state is State.WAITING and item.attempts > 1):
            return
        event = json.loads(item.content)
        subject = [event["data"][column.name] for column in history.SUBJECT]
        named = {"id": item.id, "type": event["type"]}
        reason = _SENT(**named) if state is State.SENT else _NOT_TAKEN(**named, answer=answer)
        history.record(connection, [subject], _OUTCOMES[state], reason, NAME)
