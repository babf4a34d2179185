"""The outbox's old interface, until the e-mail channel has moved to `Channel`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from noticebar.outbox import health, sending, store
from noticebar.outbox.channel import Item
from noticebar.outbox.smtp import SmtpChannel

Mail, LEASE, purge = Item, store.LEASE, store.purge


@dataclass(frozen=True)
class Callbacks:
    rebuild: Callable[..., Any]
    record: Callable[..., None]


_callbacks: dict[str, Callbacks] = {}
register = _callbacks.__setitem__


def queue(connection: Connection, purpose: str, user_id: str, mail_id: str, urgent: bool) -> None:
    store.queue(connection, "email", user_id, purpose, item_id=mail_id, urgent=urgent)


class _Email(SmtpChannel):
    def render(self, item: Item) -> Any:
        return _callbacks[item.purpose].rebuild(item)

    def record(self, connection: Connection, item: Item, *result: Any) -> None:
        _callbacks[item.purpose].record(connection, item, *result)


EMAIL = _Email()


def send_mail() -> int:
    sent = sending.send_due(EMAIL)
    health.alarm.send(None)
    return sent
