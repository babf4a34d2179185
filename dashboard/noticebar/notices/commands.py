"""What a producer can ask for, in a form that can wait in the queue.

A command is applied to some of its users at a time, so each user's calls keep their order without
waiting for anybody else's.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self

import sqlalchemy as sa
from pydantic import AfterValidator, Field, TypeAdapter, model_validator
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.core.fields import Key, Name, storable
from noticebar.db import feed, privacy
from noticebar.notices import actors, history, scheduled, signals, transitions, undo
from noticebar.notices.command_base import BaseCommand, ForOneUser, Unfinished
from noticebar.notices.command_base import Change as Change
from noticebar.notices.event import ACCEPTED, Event
from noticebar.notices.key_commands import Resolve, Retract, RetractActor, Update
from noticebar.notices.models import (
    HOLDS_KEY,
    STICKY,
    UNREAD,
    NoticeRow,
    notices,
)
from noticebar.notices.outcomes import Outcome, Status
from noticebar.notices.read_all import ReadAll
from noticebar.notices.scheduled import ScheduledRow
from noticebar.notices.store import store_event

ERASED_PER_STEP = 1_000


class Notify(Event, BaseCommand):
    command: Literal["notify"] = "notify"

    def named_users(self) -> list[str]:
        return list(dict.fromkeys(self.user_ids))

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"user_ids": []}

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> dict[str, Outcome]:
        return store_event(connection, self.model_copy(update={"user_ids": user_ids}))


class LogInvalid(BaseCommand):
    """Put a call that was refused into the delivery log, with as much of it as was valid."""

    command: Literal["log_invalid"] = "log_invalid"
    user_ids: list[str] = Field(default_factory=list)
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


class Call(BaseCommand):
    """Another package's call, which comes this way so that it follows its caller's transaction."""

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


class MarkRead(ForOneUser):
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


class Dismiss(ForOneUser):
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


class EraseUser(ForOneUser):
    command: Literal["erase_user"] = "erase_user"
    urgent = True

    def which(self) -> ColumnElement[bool]:
        return NoticeRow.user_id == self.user_id

    def cancels(self) -> ColumnElement[bool]:
        return ScheduledRow.user_id == self.user_id

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        # SQLite 3.40 gets IS NULL wrong in RETURNING.
        unexpired = sa.func.coalesce(NoticeRow.expires_at > clock.now(), sa.true())
        counted = {notices: unexpired, scheduled.scheduled: sa.true()}
        erased = privacy.erase(connection, self.user_id, ERASED_PER_STEP, counted)
        room = ERASED_PER_STEP - len(erased)
        # In this order, so that a notice which is being sent is found in one place or the other.
        for erase_actor in (scheduled.erase_actor, actors.erase):
            room -= room and erase_actor(connection, self.user_id, room)
        return sum(erased) if room else Unfinished(sum(erased))


class Disconnect(ForOneUser):
    command: Literal["disconnect"] = "disconnect"
    urgent = True

    def which(self) -> ColumnElement[bool]:
        return sa.false()

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        feed.mark_changed(connection, user_ids, disconnect=True)
        return 0


class RemoveDevices(ForOneUser):
    command: Literal["remove_devices"] = "remove_devices"
    urgent = True

    def which(self) -> ColumnElement[bool]:
        return sa.false()

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        feed.lock_users(connection, user_ids)
        signals.removing_devices.send(connection, user_id=self.user_id)
        return 0


AnyChange = (
    MarkRead
    | ReadAll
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
