"""The commands of resolve(), retract() and update()."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import sqlalchemy as sa
from pydantic import Field, model_validator
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.core.fields import Key, UserId
from noticebar.db import feed
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared, as_users, given_users, param, values_for
from noticebar.notices import actors, history, scheduled, transitions, undo
from noticebar.notices.command_base import Change, ForOneUser
from noticebar.notices.models import (
    HOLDS_KEY,
    NOT_DISMISSED,
    UNEXPIRED,
    UNREAD,
    NoticeRow,
    State,
    in_state,
    notices,
)
from noticebar.notices.payload import Payload
from noticebar.notices.scheduled import ScheduledRow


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


class _Ending(_ByKey):
    def cancels(self) -> ColumnElement[bool]:
        keyed = ScheduledRow.key == self.key
        return keyed if self.all_users else keyed & (ScheduledRow.user_id == self.user_id)

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        if not (found := _holdings(connection, key=self.key, users=as_users(user_ids))):
            return 0
        holders = {row.user_id for row in found}
        feed.mark_changed(connection, holders)
        if any(row.is_scheduled for row in found):
            # It may have been sent or moved before its user was locked.
            found = _holdings(connection, key=self.key, users=as_users(holders))
        held = _still_held([row for row in found if not row.is_scheduled])
        undo.cancel(connection, held)
        count = self._change(connection, held)
        if later := [row.serial for row in found if row.is_scheduled]:
            count += scheduled.cancel(connection, ScheduledRow.serial.in_(later))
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


class RetractActor(ForOneUser):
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


class Update(_ByKey):
    """Replace a payload. Unlike `force`, it makes nothing unread and sends nothing again."""

    command: Literal["update"] = "update"
    data: Payload

    def which(self) -> ColumnElement[bool]:
        return super().which() & NOT_DISMISSED

    def apply(self, connection: Connection, user_ids: Sequence[str]) -> int:
        if not (found := _updatable(connection, key=self.key, users=as_users(user_ids))):
            return 0
        feed.mark_changed(connection, [row.user_id for row in found])
        held = _still_held(found)
        undo.replace_payload(connection, held, self.data)
        update = notices.update().where(held, NOT_DISMISSED, UNEXPIRED).values(data=self.data)
        return connection.execute(update, values_for(now=clock.now())).rowcount


def retraction(**given: Any) -> tuple[type[Retract | RetractActor], dict[str, Any]]:
    """Which of its two forms a call of retract() has, and that command's arguments."""
    of_actor = {name: given.pop(name) for name in ("group_key", "actor_id")}
    if all(value is None for value in of_actor.values()):
        return Retract, given
    return RetractActor, given | of_actor


def _still_held(found: Sequence[Any]) -> ColumnElement[bool]:
    # No index of keys must match, or PostgreSQL may read all the holders for each slice.
    holds_key = (sa.func.coalesce(NoticeRow.key, "") != "") & ~in_state(State.RESOLVED)
    return holds_key & NoticeRow.serial.in_([row.serial for row in found])


def _held(sql: Dialect, *which: ColumnElement[bool]) -> sa.Subquery:
    keyed = sa.select(NoticeRow.user_id, NoticeRow.serial).where(NoticeRow.key == param("key"))
    return sql.look_up(keyed.where(HOLDS_KEY, *which), NoticeRow.user_id, given_users(sql))


@Prepared
def _holdings(sql: Dialect) -> sa.Executable:
    keyed = sa.select(ScheduledRow.user_id, ScheduledRow.serial).where(
        ScheduledRow.key == param("key")
    )
    later = sql.look_up(keyed, ScheduledRow.user_id, given_users(sql))
    # One statement, so that a notice which is being sent is seen in one place or the other.
    return sa.union_all(
        sa.select(_held(sql), sa.false().label("is_scheduled")), sa.select(later, sa.true())
    )


@Prepared
def _updatable(sql: Dialect) -> sa.Executable:
    # A tab whose user has dismissed it is not pushed to at every step of a progress bar.
    return _held(sql, NOT_DISMISSED | NoticeRow.undo.is_not(None)).select()
