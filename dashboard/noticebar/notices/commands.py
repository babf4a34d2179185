"""What a producer can ask for, in a form that can wait in the queue.

A command is applied to some of its users at a time, so each user's calls keep their order without
waiting for anybody else's.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, model_validator
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.core.fields import Key, Name, UserId, storable
from noticebar.db import feed, privacy
from noticebar.db.prepared import values_for
from noticebar.notices import history, transitions, undo
from noticebar.notices.event import Event
from noticebar.notices.models import (
    HOLDS_KEY,
    NOT_DISMISSED,
    UNEXPIRED,
    UNREAD,
    NoticeRow,
    notices,
)
from noticebar.notices.outcomes import Outcome, Status
from noticebar.notices.payload import Payload
from noticebar.notices.store import store_event

# A slice takes a fraction of a second, however many users a command has.
_USERS_PER_SLICE = 2_000
_CHARACTERS_PER_SLICE = 8_000_000


class _Command(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    #: It is applied even while Noticebar is switched off, or an earlier command keeps failing.
    urgent: ClassVar[bool] = False

    def named_users(self) -> list[str] | None:
        """None if it is for all who hold its key."""
        raise NotImplementedError

    def slice_size(self) -> int:
        return _USERS_PER_SLICE

    def as_json(self) -> dict[str, Any]:
        """For the queue, which keeps a list of users in rows of its own."""
        return self.model_dump(mode="json", exclude={"user_ids"})


class Notify(Event, _Command):
    command: Literal["notify"] = "notify"

    def named_users(self) -> list[str]:
        return list(dict.fromkeys(self.user_ids))

    def slice_size(self) -> int:
        return min(_USERS_PER_SLICE, _CHARACTERS_PER_SLICE // len(self.data))

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"user_ids": []}

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> dict[str, Outcome]:
        return store_event(connection, self.model_copy(update={"user_ids": user_ids}))


class LogInvalid(_Command):
    """Put a call that was refused into the delivery log, with as much of it as was valid."""

    command: Literal["log_invalid"] = "log_invalid"
    user_ids: list[str] = []
    kind: Name | None
    key: Key | None
    group_key: Key | None
    reason: Annotated[str, AfterValidator(storable)]

    def named_users(self) -> list[str]:
        return list(dict.fromkeys(self.user_ids))

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        subjects = [(user_id, None, self.kind, self.key, self.group_key) for user_id in user_ids]
        history.record(connection, subjects, Status.INVALID, self.reason)
        return 0


class Call(_Command):
    """Another slice's call, which comes this way so that it follows its caller's transaction."""

    #: All of them keep their order in the line of this id, which no user can have.
    line: ClassVar[str] = ""
    handlers: ClassVar[dict[str, Callable[[Connection, dict[str, Any]], Outcome]]] = {}

    command: Literal["call"] = "call"
    name: str
    arguments: dict[str, Any]

    def named_users(self) -> list[str]:
        return [self.line]

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> dict[str, Outcome]:
        return {self.line: self.handlers[self.name](connection, self.arguments)}


class Change(_Command):
    """A command on notices that exist. Applying it says how many it changed."""

    def which(self) -> ColumnElement[bool]:
        raise NotImplementedError

    def foresee(self, connection: Connection) -> int:
        """How many it would change if it were applied now."""
        count = sa.select(sa.func.count()).where(self.which(), UNEXPIRED)
        return int(connection.execute(count, values_for(now=clock.now())).scalar_one())


class _ForOneUser(Change):
    user_id: UserId

    def named_users(self) -> list[str]:
        return [self.user_id]


class MarkRead(_ForOneUser):
    command: Literal["mark_read"] = "mark_read"
    key: Key | None = None
    group_key: Key | None = None

    @model_validator(mode="after")
    def _names_one_key(self) -> Self:
        if (self.key is None) == (self.group_key is None):
            raise ValueError("give either key or group_key")
        return self

    def _named(self) -> ColumnElement[bool]:
        theirs = NoticeRow.user_id == self.user_id
        if self.key:
            return theirs & HOLDS_KEY & (NoticeRow.key == self.key)
        return theirs & (NoticeRow.group_key == self.group_key)

    def which(self) -> ColumnElement[bool]:
        return UNREAD & self._named()

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        feed.mark_changed(connection, user_ids)
        undo.cancel(connection, self._named())
        return len(transitions.READ.apply(connection, self.which()))


class Dismiss(_ForOneUser):
    """Dismiss a notice for good, as Overleaf does."""

    command: Literal["dismiss"] = "dismiss"
    notice_id: Name

    def which(self) -> ColumnElement[bool]:
        return (NoticeRow.user_id == self.user_id) & (NoticeRow.id == self.notice_id)

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        feed.mark_changed(connection, user_ids)
        undo.cancel(connection, self.which())
        return len(transitions.DISMISS.apply(connection, self.which()))


class EraseUser(_ForOneUser):
    command: Literal["erase_user"] = "erase_user"
    urgent = True

    def which(self) -> ColumnElement[bool]:
        return NoticeRow.user_id == self.user_id

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        count = self.foresee(connection)
        privacy.erase(connection, self.user_id)
        return count


class Disconnect(_ForOneUser):
    command: Literal["disconnect"] = "disconnect"
    urgent = True

    def which(self) -> ColumnElement[bool]:
        return sa.false()

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        feed.mark_changed(connection, user_ids, disconnect=True)
        return 0


class _ByKey(Change):
    key: Key
    user_id: UserId | None = None
    all_users: Annotated[bool, Field(strict=True)] = False

    @model_validator(mode="after")
    def _names_its_users(self) -> Self:
        if (self.user_id is None) != self.all_users:
            raise ValueError("give either user_id or all_users")
        return self

    def named_users(self) -> list[str] | None:
        return None if self.user_id is None else [self.user_id]

    def which(self) -> ColumnElement[bool]:
        holders = HOLDS_KEY & (NoticeRow.key == self.key)
        return holders if self.all_users else holders & (NoticeRow.user_id == self.user_id)

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        keyed = HOLDS_KEY & (NoticeRow.key == self.key)
        among = sa.select(NoticeRow.user_id).where(keyed, NoticeRow.user_id.in_(user_ids))
        if not (holders := connection.scalars(among).all()):
            return 0
        feed.mark_changed(connection, holders)
        held = keyed & NoticeRow.user_id.in_(holders)
        undo.cancel(connection, held)
        return self._change(connection, held)

    def _change(self, connection: Connection, held: ColumnElement[bool]) -> int:
        raise NotImplementedError


class Resolve(_ByKey):
    command: Literal["resolve"] = "resolve"

    def _change(self, connection: Connection, held: ColumnElement[bool]) -> int:
        both = (transitions.RESOLVE, transitions.FREE_KEY)
        return sum(len(transition.apply(connection, held)) for transition in both)


class Retract(_ByKey):
    command: Literal["retract"] = "retract"

    def which(self) -> ColumnElement[bool]:
        return super().which() & UNREAD

    def _change(self, connection: Connection, held: ColumnElement[bool]) -> int:
        delete = notices.delete().where(held, UNREAD, UNEXPIRED).returning(*history.SUBJECT)
        retracted = connection.execute(delete, values_for(now=clock.now())).all()
        history.record(connection, retracted, "retracted")
        return len(retracted)


class Reword(_ByKey):
    """Correct a payload. Unlike `force`, it makes nothing unread and mails nothing again."""

    command: Literal["reword"] = "reword"
    data: Payload

    def which(self) -> ColumnElement[bool]:
        return super().which() & NOT_DISMISSED

    def _change(self, connection: Connection, held: ColumnElement[bool]) -> int:
        reword = notices.update().where(held, NOT_DISMISSED)
        return connection.execute(reword.values(data=self.data)).rowcount


AnyChange = MarkRead | Dismiss | EraseUser | Disconnect | Resolve | Retract | Reword
Command = Notify | LogInvalid | Call | AnyChange
from_json = TypeAdapter[Command](Annotated[Command, Field(discriminator="command")]).validate_python
