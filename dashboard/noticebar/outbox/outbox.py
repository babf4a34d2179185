"""Mail that waits to be sent. Each message is held by one worker at a time, for a lease."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock, jobs
from noticebar.core.ids import new_id
from noticebar.core.runtime import runtime
from noticebar.outbox import health
from noticebar.outbox.message import Message
from noticebar.outbox.models import UNDELIVERED, MailState, o, outbox

LEASE = timedelta(minutes=5)
# The longest due goes first, so urgent mail is queued as if it had waited this long.
_HEAD_START = timedelta(days=1)
_PURGE_BATCH = 500


@dataclass(frozen=True)
class Mail:
    """A message that this worker has claimed."""

    id: str
    user_id: str
    purpose: str
    address: str | None
    #: This one included.
    attempts: int
    claim: str
    message: Message | None


@dataclass(frozen=True)
class Callbacks:
    #: Gives the message as it should be now, a time to put it off until, or None to cancel it.
    #: It runs before each attempt, outside any transaction.
    rebuild: Callable[[Mail], Message | datetime | None] = lambda mail: mail.message
    #: Told the state (None if cancelled) and the server's answer, in the transaction that stores
    #: them. WAITING means that the server deferred it.
    record: Callable[[Connection, Mail, MailState | None, str], None] = lambda *_: None


_callbacks: dict[str, Callbacks] = {}


def register(purpose: str, callbacks: Callbacks) -> None:
    _callbacks[purpose] = callbacks


def callbacks_for(purpose: str) -> Callbacks:
    return _callbacks.get(purpose, Callbacks())


def queue(
    connection: Connection,
    purpose: str,
    user_id: str,
    message: Message | None = None,
    *,
    mail_id: str | None = None,
    urgent: bool = False,
) -> None:
    """It is sent once the transaction commits. Without `message`, the callback must build one.

    The first attempt at `urgent` mail goes ahead of a backlog of other mail.
    """
    now = clock.now()
    values = {
        "id": mail_id or new_id(),
        "user_id": user_id,
        "purpose": purpose,
        "state": MailState.WAITING,
        "address": message and message.to,
        "content": message and json.dumps(asdict(message)),
        "queued_at": now,
        "due_at": now - _HEAD_START if urgent else now,
        "attempts": 0,
    }
    connection.execute(outbox.insert(), values)


def has_due(connection: Connection) -> bool:
    return connection.scalar(_longest_due(clock.now())) is not None


def is_under_the_cap(connection: Connection) -> bool:
    now = clock.now()
    # The upper bound keeps a clock that was set back from stopping all mail.
    minute = timedelta(minutes=1)
    recent = (o.attempted_at > now - minute) & (o.attempted_at < now + minute)
    attempts: int = connection.execute(sa.select(sa.func.count()).where(recent)).scalar_one()
    return attempts < runtime().settings.mails_per_minute


def claim() -> Mail | None:
    with runtime().database.write() as connection:
        # Claims take turns, so that the cap holds for all workers together.
        health.lock(connection)
        now = clock.now()
        mail_id = connection.scalar(_longest_due(now).with_for_update(skip_locked=True))
        if mail_id is None or not is_under_the_cap(connection):
            return None
        *plain, content = connection.execute(
            outbox.update()
            .where(o.id == mail_id)
            .values(claim=new_id(), due_at=now + LEASE, attempted_at=now, attempts=o.attempts + 1)
            .returning(*o["id", "user_id", "purpose", "address", "attempts", "claim", "content"])
        ).one()
    return Mail(*plain, message=Message(**json.loads(content)) if content else None)  # type: ignore[misc]


def change(connection: Connection, mail: Mail, **values: Any) -> bool:
    """False if the claim is lost: the lease ran out and another took it, or its user was erased."""
    return connection.execute(outbox.update().where(_held(mail)).values(values)).rowcount == 1


def remove(connection: Connection, mail: Mail) -> bool:
    return connection.execute(outbox.delete().where(_held(mail))).rowcount == 1


def retry(mail_id: str | None = None) -> int:
    """Queue refused or failed mail again, all of it or one, and say how much."""
    again = (
        outbox.update()
        # The content is gone, so only mail that can be rebuilt can go again.
        .where(UNDELIVERED, o.purpose.in_(list(_callbacks)))
        .values(state=MailState.WAITING, due_at=clock.now(), attempts=0)
    )
    with runtime().database.write() as connection:
        health.try_now(connection)
        return connection.execute(again.where(o.id == mail_id) if mail_id else again).rowcount


def purge() -> None:
    database = runtime().database
    too_old = o.due_at.is_(None) & (o.attempted_at <= clock.now() - runtime().settings.retention)
    while True:
        with database.read() as connection:
            batch = connection.scalars(sa.select(o.id).where(too_old).limit(_PURGE_BATCH)).all()
        if not batch:
            return
        with database.write() as connection:
            connection.execute(outbox.delete().where(too_old, o.id.in_(batch)))
        jobs.pause_between_batches()


def _longest_due(now: datetime) -> sa.Select[Any]:
    return sa.select(o.id).where(o.due_at <= now).order_by(o.due_at).limit(1)


def _held(mail: Mail) -> ColumnElement[bool]:
    return (o.id == mail.id) & (o.claim == mail.claim)
