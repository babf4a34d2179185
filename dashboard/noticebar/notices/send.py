"""The calls that a host makes. None of them can break the action that makes it."""

import logging
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from typing import Any

from flask import current_app, has_app_context
from pydantic import ValidationError
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from noticebar.core.fields import AnyUserId, describe
from noticebar.core.runtime import EXTENSION_NAME, Runtime, runtime
from noticebar.db import caller
from noticebar.db.dialects import driver, lost_a_deadlock
from noticebar.db.failures import named_reason_of
from noticebar.notices import queue
from noticebar.notices.commands import (
    Change,
    Command,
    Disconnect,
    EraseUser,
    MarkRead,
    Notify,
    Resolve,
    Retract,
)
from noticebar.notices.outcomes import Outcome, Status, Tally
from noticebar.notices.shared_commit import Result, SharedCommit

log = logging.getLogger("noticebar")
_Answer = dict[str, Outcome] | Tally


def notify(
    user_id: AnyUserId,
    kind: str,
    data: dict[str, Any] | None = None,
    *,
    key: str | None = None,
    force: bool = False,
    dedupe_key: str | None = None,
    group_key: str | None = None,
    expires_at: datetime | None = None,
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
    )
    return outcomes[0]


def notify_many(
    user_ids: Iterable[AnyUserId],
    kind: str,
    data: dict[str, Any] | None = None,
    *,
    key: str | None = None,
    force: bool = False,
    dedupe_key: str | None = None,
    group_key: str | None = None,
    expires_at: datetime | None = None,
) -> list[Outcome]:
    """Send many users the same notice in one transaction. The outcomes are in the order given.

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
    )
    if isinstance(result, Tally):
        return [Outcome(result.status, reason=result.reason)] * (len(users) if is_many else 1)
    return [result[each if isinstance(each, str) else str(each)] for each in users]


def mark_read(user_id: AnyUserId, *, key: str | None = None, group_key: str | None = None) -> Tally:
    """The user has just seen the thing itself.

    mark_read(user.id, group_key="reply:17")
    """
    return _change(MarkRead, user_id=user_id, key=key, group_key=group_key)


def resolve(key: str, *, user_id: AnyUserId | None = None, all_users: bool = False) -> Tally:
    """The condition is over: settle its notices and free the key.

    resolve("dropbox-unlinked", user_id=user.id)
    """
    return _change(Resolve, key=key, user_id=user_id, all_users=all_users)


def retract(key: str, *, user_id: AnyUserId | None = None, all_users: bool = False) -> Tally:
    """Delete the unread notices with this key.

    retract("project-invite-42", all_users=True)
    """
    return _change(Retract, key=key, user_id=user_id, all_users=all_users)


def erase_user(user_id: AnyUserId) -> Tally:
    """Remove all that is held on a user, and close their sockets."""
    return _change(EraseUser, user_id=user_id)


def disconnect(user_id: AnyUserId) -> Tally:
    """Close the user's sockets, so that each tab must show again who it is signed in as."""
    return _change(Disconnect, user_id=user_id)


def apply_now(command: Command) -> _Answer:
    """For the HTTP adapters: it is durable on return. Unlike the calls above, this can raise."""
    current = runtime()
    if current.database.dialect.writers_take_turns:
        return _counted(current, current.service(SharedCommit).apply(command))
    return _apply_alone(current, command)


def _apply_alone(current: Runtime, command: Command, retries: int = 2) -> _Answer:
    try:
        with current.database.write() as connection:
            result = command.apply(connection)
    except DBAPIError as error:
        # Commands caught up from the queue lock their users in the order in which they came.
        if retries and lost_a_deadlock(error):
            return _apply_alone(current, command, retries - 1)
        raise
    return _counted(current, result)


def _counted(current: Runtime, result: Result) -> _Answer:
    if isinstance(result, int):
        return Tally(result)
    current.counts.update(("outcomes", outcome.status) for outcome in result.values())
    return result


def _change(command_type: type[Command], **arguments: Any) -> Tally:
    result = _call(command_type, **arguments)
    assert isinstance(result, Tally)
    return result


def _call(command_type: type[Command], **arguments: Any) -> _Answer:
    name = command_type.model_fields["command"].default
    if not has_app_context() or EXTENSION_NAME not in current_app.extensions:
        reason = "it needs the app context of an app that has Noticebar"
        log.error("%s() is invalid: %s", name, reason)
        return Tally(0, Status.INVALID, reason)
    current = runtime()
    # An erasure is owed even while notices are switched off.
    if not current.settings.enabled and command_type is not EraseUser:
        return Tally(0, Status.DISABLED)
    try:
        command = command_type(**arguments)
    except ValidationError as error:
        reason = describe(error)
        if current.app.testing:
            raise ValueError(f"{name}() is invalid: {reason}") from None
        return _refuse(current, name, Status.INVALID, reason)
    return _guarded(current, command, _submit)


def _guarded(
    current: Runtime, command: Command, submit: Callable[[Runtime, Command], _Answer]
) -> _Answer:
    try:
        return submit(current, command)
    except Exception as error:
        reason = named_reason_of(error)
        return _refuse(current, command.command, Status.FAILED, reason)


def _refuse(current: Runtime, name: str, status: Status, reason: str) -> Tally:
    current.counts["outcomes", status] += 1
    log.error("%s(): %s: %s", name, status, reason)
    return Tally(0, status, reason)


def _submit(current: Runtime, command: Command) -> _Answer:
    if session := caller.session_with_open_work(current.db):
        with caller.savepoint(current.db, session, current.database.wait) as connection:
            queued = _queued(connection, command)
            entry_id = queue.add(connection, command)
        caller.on_commit(session, partial(queue.apply_after_commit, current), entry_id)
        return queued
    reader = caller.sqlite_reader(current.db)
    if reader is None:
        return _apply_alone(current, command)
    if driver(reader).in_transaction:
        # This host begins even to read. No commit can come before its own end without harming it.
        queued = _queued(reader, command)
        caller.on_end(current.db, partial(_guarded, current, command, _apply_in_new_context))
        return queued
    with current.database.write_through(reader) as connection:
        result = command.apply(connection)
    return _counted(current, result)


def _queued(connection: Connection, command: Command) -> Tally:
    return Tally(command.foresee(connection) if isinstance(command, Change) else 0, Status.QUEUED)


def _apply_in_new_context(current: Runtime, command: Command) -> _Answer:
    with current.app.app_context():
        return _apply_alone(current, command)
