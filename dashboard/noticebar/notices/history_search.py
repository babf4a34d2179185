"""Looks up the delivery log by user or by key, newest first, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from itertools import product
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.core.reasons import Reason
from noticebar.notices.history import channel_of, history

MAX_SERIAL = 2**63 - 1
_FOLLOWED = 20


@dataclass(frozen=True, slots=True)
class Entry:
    serial: int
    at: datetime
    user_id: str
    notice_id: str | None
    kind: str | None
    key: str | None
    group_key: str | None
    dedupe_key: str | None
    outcome: str
    reason: Reason | None
    channel: str | None


class Found(NamedTuple):
    entries: list[Entry]
    #: The `before` of the next page, if there is one.
    next: int | None


def search(
    connection: Connection,
    *,
    user_id: str | None = None,
    other_ids: Sequence[str] = (),
    key: str | None = None,
    before: int | None = None,
    size: int = 50,
) -> Found:
    """`key` may be a key, a group key or a dedupe key. With neither filter, all is listed.

    The lines of `other_ids` are listed with those of `user_id`.
    """
    users = [] if user_id is None else [user_id, *other_ids]
    which = [history.c.serial < min(max(before, 0), MAX_SERIAL)] if before is not None else []

    def newest(*also: ColumnElement[bool]) -> sa.Select[Any]:
        query = sa.select(*history.c[tuple(field.name for field in fields(Entry))]).where(
            *which, *also
        )
        return query.order_by(history.c.serial.desc()).limit(size + 1).subquery().select()

    of_users = [history.c.user_id == each for each in users] or [sa.true()]
    of_keys: list[ColumnElement[bool]] = [sa.true()]
    if key is not None:
        of_keys = [history.c.key == key, history.c.group_key == key, history.c.dedupe_key == key]
        of_keys.append(_about_a_notice_of(connection, users, key))
    # One range of an index for each, merged: an OR would sort every line that matches.
    found = sa.union(*(newest(*match) for match in product(of_users, of_keys))).subquery()
    rows = connection.execute(found.select().order_by(found.c.serial.desc()).limit(size + 1)).all()
    entries = [replace(Entry(*row), channel=channel_of(row)) for row in rows[:size]]
    return Found(entries, entries[-1].serial if len(rows) > size else None)


def _about_a_notice_of(
    connection: Connection, user_ids: Sequence[str], dedupe_key: str
) -> ColumnElement[bool]:
    """Later lines (read, mailed) name the notice and not the event, so follow the notice.

    That reads a user's lines, so it is done only for an event that went to a few users.
    """
    query = sa.select(history.c.user_id, history.c.notice_id).where(
        history.c.dedupe_key == dedupe_key
    )
    if user_ids:
        query = query.where(history.c.user_id.in_(user_ids))
    reached = connection.execute(query.distinct().limit(_FOLLOWED + 1)).all()
    if not 0 < len(reached) <= _FOLLOWED:
        return sa.false()
    users, notice_ids = zip(*reached, strict=True)
    return (
        history.c.user_id.in_(users)
        & history.c.notice_id.in_(notice_ids)
        & history.c.dedupe_key.is_(None)
    )
