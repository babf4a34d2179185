"""What a producer can ask for, in a form that can wait in the queue for the producer's commit."""

import json
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Annotated, Any, Literal, Self

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, field_serializer, model_validator
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.core.fields import Name, UserId
from noticebar.core.runtime import runtime
from noticebar.db import feed, privacy
from noticebar.db.database import after_commit
from noticebar.db.prepared import values_for
from noticebar.notices import history, queue_table, transitions
from noticebar.notices.event import Event
from noticebar.notices.models import HOLDS_KEY, NOT_DISMISSED, UNEXPIRED, UNREAD, NoticeRow, notices
from noticebar.notices.outcomes import Outcome
from noticebar.notices.payload import encode_payload
from noticebar.notices.store import deliver

_USERS_PER_STATEMENT = 2_000


class Notify(Event):
    command: Literal["notify"] = "notify"

    def apply(self, connection: Connection, serial: int | None = None) -> dict[str, Outcome]:
        return notify_all(connection, [self], serial)[0]

    @field_serializer("data")
    def _as_given(self, data: str) -> Any:
        return json.loads(data)


class Change(BaseModel):
    """A command on notices that exist. Applying it says how many it changed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def which(self) -> ColumnElement[bool]:
        raise NotImplementedError

    def _change(self, connection: Connection) -> int:
        raise NotImplementedError

    def apply(self, connection: Connection, serial: int | None = None) -> int:
        """`serial` is its place in the queue, if it had one."""
        given = vars(self)
        subject = given.get("key") or given.get("group_key") or given["user_id"]
        _catch_up(connection, queue_table.about(connection, subject, serial))
        return self._change(connection)

    def foresee(self, connection: Connection) -> int:
        """How many it would change if it were applied now."""
        count = sa.select(sa.func.count()).where(self.which(), UNEXPIRED)
        return int(connection.execute(count, values_for(now=clock.now())).scalar_one())


class MarkRead(Change):
    command: Literal["mark_read"] = "mark_read"
    user_id: UserId
    key: Name | None = None
    group_key: Name | None = None

    @model_validator(mode="after")
    def _names_one_key(self) -> Self:
        if (self.key is None) == (self.group_key is None):
            raise ValueError("give either key or group_key")
        return self

    def which(self) -> ColumnElement[bool]:
        named = (
            HOLDS_KEY & (NoticeRow.key == self.key)
            if self.key
            else NoticeRow.group_key == self.group_key
        )
        return UNREAD & (NoticeRow.user_id == self.user_id) & named

    def _change(self, connection: Connection) -> int:
        feed.mark_changed(connection, [self.user_id])
        return len(transitions.READ.apply(connection, self.which()))


class _ByKey(Change):
    key: Name
    user_id: UserId | None = None
    all_users: Annotated[bool, Field(strict=True)] = False

    @model_validator(mode="after")
    def _names_its_users(self) -> Self:
        if (self.user_id is None) != self.all_users:
            raise ValueError("give either user_id or all_users")
        return self

    def which(self) -> ColumnElement[bool]:
        holders = HOLDS_KEY & (NoticeRow.key == self.key)
        return holders if self.all_users else holders & (NoticeRow.user_id == self.user_id)

    def _lock_holders(self, connection: Connection) -> Iterator[ColumnElement[bool]]:
        """Lock them all, then name their notices some at a time, to keep each statement short."""
        holders = list(connection.scalars(sa.select(NoticeRow.user_id).where(self.which())))
        holders.sort(key=feed.topic_of)
        for start in range(0, len(holders), _USERS_PER_STATEMENT):
            some = holders[start : start + _USERS_PER_STATEMENT]
            feed.mark_changed(connection, some)
            yield self.which() & NoticeRow.user_id.in_(some)


class Resolve(_ByKey):
    command: Literal["resolve"] = "resolve"

    def _change(self, connection: Connection) -> int:
        return sum(
            len(transition.apply(connection, held))
            for held in self._lock_holders(connection)
            for transition in (transitions.RESOLVE, transitions.FREE_KEY)
        )


class Retract(_ByKey):
    command: Literal["retract"] = "retract"

    def which(self) -> ColumnElement[bool]:
        return super().which() & UNREAD

    def _change(self, connection: Connection) -> int:
        count = 0
        for held in self._lock_holders(connection):
            delete = notices.delete().where(held, UNEXPIRED).returning(*history.SUBJECT)
            retracted = connection.execute(delete, values_for(now=clock.now())).all()
            history.record(connection, retracted, "retracted")
            count += len(retracted)
        return count


class Reword(_ByKey):
    """Correct a payload. Unlike `force`, it makes nothing unread and mails nothing again."""

    command: Literal["reword"] = "reword"
    data: dict[str, Any]

    def which(self) -> ColumnElement[bool]:
        return super().which() & NOT_DISMISSED

    def _change(self, connection: Connection) -> int:
        reword = notices.update().values(data=encode_payload(self.data))
        return sum(
            connection.execute(reword.where(held)).rowcount
            for held in self._lock_holders(connection)
        )


class EraseUser(Change):
    command: Literal["erase_user"] = "erase_user"
    user_id: UserId

    def which(self) -> ColumnElement[bool]:
        return NoticeRow.user_id == self.user_id

    def _change(self, connection: Connection) -> int:
        count = self.foresee(connection)
        privacy.erase(connection, self.user_id)
        return count


class Disconnect(Change):
    command: Literal["disconnect"] = "disconnect"
    user_id: UserId

    def which(self) -> ColumnElement[bool]:
        return sa.false()

    def _change(self, connection: Connection) -> int:
        feed.mark_changed(connection, [self.user_id], disconnect=True)
        return 0


Command = Notify | MarkRead | Resolve | Retract | Reword | EraseUser | Disconnect
_stored = TypeAdapter[Command](Annotated[Command, Field(discriminator="command")])


def notify_all(
    connection: Connection, commands: Sequence[Notify], serial: int | None = None
) -> list[dict[str, Outcome]]:
    users: dict[str, set[str | None]] = {}
    for each in commands:
        if subject := each.key or each.group_key:
            # A change for all users names none.
            users.setdefault(subject, {None}).update(each.user_ids)
    for subject, theirs in users.items():
        changes = queue_table.about(connection, subject, serial, changes_only=True)
        _catch_up(connection, [place for place in changes if changes[place]["user_id"] in theirs])
    return deliver(connection, commands)


def apply_queued(connection: Connection, which: ColumnElement[bool]) -> None:
    """Take some commands out of the queue and apply them in order, unless another process has."""
    for serial, text in queue_table.claim(connection, which):
        result = _stored.validate_python(json.loads(text)).apply(connection, serial)
        if isinstance(result, dict):
            statuses = [("outcomes", each.status) for each in result.values()]
            after_commit(connection, partial(runtime().counts.update, statuses))


def _catch_up(connection: Connection, serials: Collection[int]) -> None:
    """Apply commands that were committed earlier, and still wait in the queue.

    Otherwise a resolve() could miss the notice that it is meant for, or settle a later one.
    """
    if serials:
        apply_queued(connection, queue_table.among(connection, serials))
