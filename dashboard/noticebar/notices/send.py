"""The calls that a host makes. None of them can break the action that makes it."""

import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any, overload

from flask import current_app, has_app_context
from pydantic import BaseModel, ValidationError

from noticebar.core import clock
from noticebar.core.fields import AnyKey, AnyUserId, Name, UserId, describe, user_id_text
from noticebar.core.runtime import EXTENSION_NAME, runtime
from noticebar.db.failures import named_reason_of
from noticebar.notices import examples, pending, pending_rows, shared_commit, submit, unread
from noticebar.notices.actor import Actor
from noticebar.notices.commands import (
    AnyChange,
    Command,
    Disconnect,
    EraseUser,
    LogInvalid,
    MarkRead,
    Notify,
    RemoveDevices,
)
from noticebar.notices.key_commands import Resolve, Update, retraction
from noticebar.notices.outcomes import Outcome, Status, Tally
from noticebar.notices.submit import Answer

log = logging.getLogger("noticebar")


def notify(
    user_id: AnyUserId,
    kind: str,
    data: dict[str, Any] | None = None,
    *,
    key: AnyKey | None = None,
    force: bool = False,
    dedupe_key: AnyKey | None = None,
    group_key: AnyKey | None = None,
    expires_at: datetime | None = None,
    send_at: datetime | None = None,
    actor: Actor | None = None,
) -> Outcome:
    """Send one user a notice.

    notify(user.id, "message", {"title": "Export ready", "url": "/exports/7"})
    """
    outcomes = notify_many(
        [user_id],
        kind,
        data,
        key=key,
        force=force,
        dedupe_key=dedupe_key,
        group_key=group_key,
        expires_at=expires_at,
        send_at=send_at,
        actor=actor,
    )
    return outcomes[0]


def notify_many(
    user_ids: Iterable[AnyUserId],
    kind: str,
    data: dict[str, Any] | None = None,
    *,
    key: AnyKey | None = None,
    force: bool = False,
    dedupe_key: AnyKey | None = None,
    group_key: AnyKey | None = None,
    expires_at: datetime | None = None,
    send_at: datetime | None = None,
    actor: Actor | None = None,
) -> list[Outcome]:
    """Send many users the same notice, all or none. The outcomes are in the order given.

    notify_many([member.id for member in team], "message", {"title": "New member"})
    """
    is_many = isinstance(user_ids, Iterable) and not isinstance(user_ids, str | bytes)
    users: Any = list(user_ids) if is_many else user_ids
    result = _call(
        Notify,
        user_ids=users,
        kind=kind,
        data=data,
        key=key,
        force=force,
        dedupe_key=dedupe_key,
        group_key=group_key,
        expires_at=expires_at,
        send_at=send_at,
        actor=actor,
    )
    if isinstance(result, Tally):
        return [Outcome(result.status, reason=result.reason)] * (len(users) if is_many else 1)
    return [result[each if isinstance(each, str) else str(each)] for each in users]


def mark_read(
    user_id: AnyUserId, *, key: AnyKey | None = None, group_key: AnyKey | None = None
) -> Tally:
    """The user has just seen the thing itself.

    mark_read(user.id, group_key="reply:17")
    """
    return _change(MarkRead, user_id=user_id, key=key, group_key=group_key)


def resolve(key: AnyKey, *, user_id: AnyUserId | None = None, all_users: bool = False) -> Tally:
    """The condition is over: mark its notices resolved and free the key.

    resolve("dropbox-unlinked", user_id=user.id)
    """
    return _change(Resolve, key=key, user_id=user_id, all_users=all_users)


def retract(
    key: AnyKey | None = None,
    *,
    user_id: AnyUserId | None = None,
    all_users: bool = False,
    group_key: AnyKey | None = None,
    actor_id: AnyUserId | None = None,
) -> Tally:
    """Delete the unread notices with a key, or take one actor's events out of a group.

    retract("project-invite-42", all_users=True)
    retract(group_key="followers", actor_id=follower.id, user_id=user.id)
    """
    command_type, arguments = retraction(
        key=key, user_id=user_id, all_users=all_users, group_key=group_key, actor_id=actor_id
    )
    return _change(command_type, **arguments)


def update(
    key: AnyKey, data: dict[str, Any], *, user_id: AnyUserId | None = None, all_users: bool = False
) -> Tally:
    """Replace the payload of the notices with this key. Nothing becomes unread or is sent again.

    update("export-7", {"title": "Exporting", "progress": 0.4}, user_id=user.id)
    """
    return _change(Update, key=key, data=data, user_id=user_id, all_users=all_users)


def erase_user(user_id: AnyUserId) -> Tally:
    """Remove all that is held on a user, and close their sockets."""
    return _change(EraseUser, user_id=user_id)


def disconnect(user_id: AnyUserId) -> Tally:
    """Close the user's sockets, so that each tab must show again who it is signed in as."""
    return _change(Disconnect, user_id=user_id)


def remove_devices(user_id: AnyUserId) -> Tally:
    """Stop web push to all of the user's devices, as after a change of password."""
    return _change(RemoveDevices, user_id=user_id)


class _Inbox(BaseModel):
    user_id: UserId
    category: Name | None


def unread_count(user_id: AnyUserId, category: str | None = None) -> Tally:
    """The number on the user's bell, or one category's part of it. If anything fails it is 0.

    unread_count(user.id, "billing")
    """
    if (refusal := refusal_of("unread_count")) is not None:
        return refusal
    try:
        inbox = _Inbox(user_id=user_id, category=category)
    except ValidationError as error:
        if current_app.testing:
            raise ValueError(f"unread_count() is invalid: {describe(error)}") from None
        return submit.refuse("unread_count", Status.INVALID, describe(error))
    try:
        with runtime().database.read() as connection:
            if inbox.category is None:
                return Tally(unread.summary(connection, inbox.user_id, clock.now()).unread)
            return Tally(unread.count_in(connection, inbox.user_id, inbox.category, clock.now()))
    except Exception as error:
        return submit.refuse("unread_count", Status.FAILED, named_reason_of(error))


@overload
def apply_now(command: Notify) -> dict[str, Outcome]: ...
@overload
def apply_now(command: AnyChange) -> Tally: ...
def apply_now(command: Command) -> Answer:
    """For the HTTP adapters: it is durable on return. Unlike the calls above, this can raise."""
    if runtime().settings.enabled or command.urgent:
        shared = isinstance(command, Notify) and shared_commit.send(command)
        return shared or submit.apply_directly(command)
    if isinstance(command, Notify):
        return dict.fromkeys(command.user_ids, Outcome(Status.DISABLED))
    return Tally(0, Status.DISABLED)


def catch_up(user_id: str | None = None, *, key: str | None = None) -> None:
    """Apply the queued calls for a user, or else for a key, so that a write cannot pass them."""
    if user_id is not None:
        pending.catch_up([user_id])
    elif key is not None:
        with runtime().database.read() as connection:
            if not pending.status(connection).waiting:
                return
        for some in pending_rows.all_holders(key):
            pending.catch_up(some)


def refusal_of(name: str, *, even_when_off: bool = False) -> Tally | None:
    """The answer to a call that is made outside the app, or while Noticebar is switched off."""
    if not has_app_context() or EXTENSION_NAME not in current_app.extensions:
        reason = "it needs the app context of an app that has Noticebar"
        log.error("%s() is invalid: %s", name, reason)
        return Tally(0, Status.INVALID, reason)
    return None if runtime().settings.enabled or even_when_off else Tally(0, Status.DISABLED)


def _change(command_type: type[AnyChange], **arguments: Any) -> Tally:
    result = _call(command_type, **arguments)
    assert isinstance(result, Tally)
    return result


def _call(command_type: type[Command], **arguments: Any) -> Answer:
    name = command_type.model_fields["command"].default.partition(":")[0]
    if (refusal := refusal_of(name, even_when_off=command_type.urgent)) is not None:
        return refusal
    try:
        command = command_type(**arguments)
    except ValidationError as error:
        reason = describe(error)
        if current_app.testing:
            raise ValueError(f"{name}() is invalid: {reason}") from None
        _log_invalid(arguments, f"{name}(): {reason}")
        return submit.refuse(name, Status.INVALID, reason)
    if current_app.testing and isinstance(command, Notify):
        examples.check(command.kind, json.loads(command.data))
    return submit.submit(command)


def _log_invalid(arguments: dict[str, Any], reason: str) -> None:
    """In the delivery log too, since a host's logging set-up may have disabled our logger."""
    given = arguments.get("user_ids", [arguments.get("user_id")])
    user_ids = filter(None, map(_if_valid, given if isinstance(given, list) else [given]))
    names = {name: _if_valid(arguments.get(name)) for name in ("kind", "key", "group_key")}
    with suppress(ValidationError):
        # The empty id, which no user can have, stands in when the call named nobody.
        submit.submit(LogInvalid(user_ids=list(user_ids) or [""], reason=reason, **names))


def _if_valid(name: object) -> str | None:
    with suppress(ValidationError):
        return user_id_text(name)
    return None
