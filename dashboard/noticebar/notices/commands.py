"""What a producer can ask for, in a form that can wait in the queue.

A command is applied to some of its users at a time, so each user's calls keep their order without
waiting for anybody else's.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, model_validator
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.core.fields import Key, Name, UserId, storable
from noticebar.db import feed, privacy
from noticebar.db.prepared import values_for
from noticebar.notices import actors, history, scheduled, signals, transitions, undo
from noticebar.notices.event import ACCEPTED, Event
from noticebar.notices.models import (
    HOLDS_KEY,
    NOT_DISMISSED,
    STICKY,
    UNEXPIRED,
    UNREAD,
    NoticeRow,
    notices,
)
from noticebar.notices.outcomes import Outcome, Status
from noticebar.notices.payload import Payload
from noticebar.notices.scheduled import ScheduledRow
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

    def cancels(self) -> ColumnElement[bool] | None:
        """The scheduled notices that it cancels, and counts too."""
        return None

    def foresee(self, connection: Connection) -> int:
        """How many it would change if it were applied now."""
        later = self.cancels()
        return self.count_sent(connection) + (
            0 if later is None else scheduled.count(connection, later)
        )

    def count_sent(self, connection: Connection) -> int:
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
    by_its_producer: bool = False

    def which(self) -> ColumnElement[bool]:
        named = (NoticeRow.user_id == self.user_id) & (NoticeRow.id == self.notice_id)
        return named if self.by_its_producer else named & ~STICKY

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        feed.mark_changed(connection, user_ids)
        undo.cancel(connection, self.which())
        return len(transitions.DISMISS.apply(connection, self.which()))


class EraseUser(_ForOneUser):
    command: Literal["erase_user"] = "erase_user"
    urgent = True

    def which(self) -> ColumnElement[bool]:
        return NoticeRow.user_id == self.user_id

    def cancels(self) -> ColumnElement[bool]:
        return ScheduledRow.user_id == self.user_id

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        count = self.foresee(connection)
        privacy.erase(connection, self.user_id)
        # In this order, so that a notice which is being sent is found in one place or the other.
        scheduled.erase_actor(connection, self.user_id)
        actors.erase(connection, self.user_id)
        return count


class RetractActor(_ForOneUser):
    """Take one actor's events out of a group's unread notices."""

    command: Literal["retract:actor"] = "retract:actor"
    group_key: Key
    actor_id: UserId

    @model_validator(mode="before")
    @classmethod
    def _names_no_key(cls, given: dict[str, Any]) -> dict[str, Any]:
        given = dict(given)
        if given.pop("key", None) is not None or given.pop("all_users", False):
            raise ValueError("group_key and actor_id go with user_id, not with key or all_users")
        return given

    def which(self) -> ColumnElement[bool]:
        return self._group() & actors.has_acted(self.actor_id)

    def _group(self) -> ColumnElement[bool]:
        theirs = NoticeRow.user_id == self.user_id
        return theirs & UNREAD & (NoticeRow.group_key == self.group_key)

    def cancels(self) -> ColumnElement[bool]:
        theirs = (ScheduledRow.user_id == self.user_id) & (ScheduledRow.actor_id == self.actor_id)
        return theirs & (ScheduledRow.group_key == self.group_key)

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        feed.mark_changed(connection, user_ids)
        named = (NoticeRow.user_id == self.user_id) & (NoticeRow.group_key == self.group_key)
        # Undo would bring their events back.
        undo.cancel(connection, named, actors.has_acted(self.actor_id))
        cancelled = scheduled.cancel(connection, self.cancels())
        return cancelled + actors.retract(connection, self.actor_id, self._group())


class Disconnect(_ForOneUser):
    command: Literal["disconnect"] = "disconnect"
    urgent = True

    def which(self) -> ColumnElement[bool]:
        return sa.false()

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        feed.mark_changed(connection, user_ids, disconnect=True)
        return 0


class RemoveDevices(_ForOneUser):
    command: Literal["remove_devices"] = "remove_devices"
    urgent = True

    def which(self) -> ColumnElement[bool]:
        return sa.false()

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        feed.lock_users(connection, user_ids)
        signals.removing_devices.send(connection, user_id=self.user_id)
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

    def _held_by(self, user_ids: Collection[str]) -> ColumnElement[bool]:
        return HOLDS_KEY & (NoticeRow.key == self.key) & NoticeRow.user_id.in_(user_ids)


class _Ending(_ByKey):
    def cancels(self) -> ColumnElement[bool]:
        keyed = ScheduledRow.key == self.key
        return keyed if self.all_users else keyed & (ScheduledRow.user_id == self.user_id)

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        later = self.cancels() & ScheduledRow.user_id.in_(user_ids)
        # One statement, so that a notice which is being sent is seen in one place or the other.
        both = sa.union_all(
            sa.select(NoticeRow.user_id, sa.false()).where(self._held_by(user_ids)),
            sa.select(ScheduledRow.user_id, sa.true()).where(later),
        )
        if not (found := connection.execute(both).all()):
            return 0
        holders = {user_id for user_id, _ in found}
        feed.mark_changed(connection, holders)
        held = self._held_by(holders)
        undo.cancel(connection, held)
        count = self._change(connection, held)
        if any(is_scheduled for _, is_scheduled in found):
            count += scheduled.cancel(connection, later, ScheduledRow.user_id.in_(holders))
        return count

    def _change(self, connection: Connection, held: ColumnElement[bool]) -> int:
        raise NotImplementedError


class Resolve(_Ending):
    command: Literal["resolve"] = "resolve"

    def _change(self, connection: Connection, held: ColumnElement[bool]) -> int:
        both = (transitions.RESOLVE, transitions.FREE_KEY)
        return sum(len(transition.apply(connection, held)) for transition in both)


class Retract(_Ending):
    command: Literal["retract"] = "retract"

    def which(self) -> ColumnElement[bool]:
        return super().which() & UNREAD

    def _change(self, connection: Connection, held: ColumnElement[bool]) -> int:
        delete = notices.delete().where(held, UNREAD, UNEXPIRED).returning(*history.SUBJECT)
        retracted = connection.execute(delete, values_for(now=clock.now())).all()
        history.record(connection, retracted, "retracted")
        return len(retracted)


class Update(_ByKey):
    """Replace a payload. Unlike `force`, it makes nothing unread and sends nothing again."""

    command: Literal["update"] = "update"
    data: Payload

    def which(self) -> ColumnElement[bool]:
        return super().which() & NOT_DISMISSED

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        # A tab whose user has dismissed it is not pushed to at every step of a progress bar.
        matters = NOT_DISMISSED | NoticeRow.undo.is_not(None)
        among = sa.select(NoticeRow.user_id).where(self._held_by(user_ids), matters)
        if not (holders := connection.scalars(among).all()):
            return 0
        feed.mark_changed(connection, holders)
        held = self._held_by(holders)
        undo.replace_payload(connection, held, self.data)
        update = notices.update().where(held, NOT_DISMISSED, UNEXPIRED).values(data=self.data)
        return connection.execute(update, values_for(now=clock.now())).rowcount


def retraction(**given: Any) -> tuple[type[Retract | RetractActor], dict[str, Any]]:
    """Which of its two forms a call of retract() has, and that command's arguments."""
    of_actor = {name: given.pop(name) for name in ("group_key", "actor_id")}
    if all(value is None for value in of_actor.values()):
        return Retract, given
    return RetractActor, given | of_actor


AnyChange = (
    MarkRead
    | Dismiss
    | EraseUser
    | Disconnect
    | RemoveDevices
    | Resolve
    | Retract
    | RetractActor
    | Update
)
Command = Notify | LogInvalid | Call | AnyChange
_commands = TypeAdapter[Command](Annotated[Command, Field(discriminator="command")])
from_json = partial(_commands.validate_python, context=ACCEPTED)
