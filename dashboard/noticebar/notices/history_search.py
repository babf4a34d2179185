"""Looks up the delivery log by user or by key, newest first, a page at a time."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.notices.history import history

MAX_SERIAL = 2**63 - 1
_FOLLOWED = 20
h = history.c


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
    reason: str | None


class Found(NamedTuple):
    entries: list[Entry]
    #: The `before` of the next page, if there is one.
    next: int | None


def search(
    connection: Connection,
    *,
    user_id: str | None = None,
    key: str | None = None,
    before: int | None = None,
    size: int = 50,
) -> Found:
    """`key` may be a key, a group key or a dedupe key. With neither filter, all is listed."""
    which = [h.serial < min(max(before, 0), MAX_SERIAL)] if before is not None else []
    if user_id is not None:
        which.append(h.user_id == user_id)

    def newest(*also: ColumnElement[bool]) -> sa.Subquery:
        query = sa.select(*h[tuple(field.name for field in fields(Entry))]).where(*which, *also)
        return query.order_by(h.serial.desc()).limit(size + 1).subquery()

    if key is None:
        found = newest()
    else:
        # One range of an index for each, merged: an OR would sort every line of the key.
        matches = [h.key == key, h.group_key == key, h.dedupe_key == key]
        matches.append(_about_a_notice_of(connection, user_id, key))
        found = sa.union(*(newest(match).select() for match in matches)).subquery()
    rows = connection.execute(found.select().order_by(found.c.serial.desc()).limit(size + 1)).all()
    entries = [Entry(*row) for row in rows[:size]]
    return Found(entries, entries[-1].serial if len(rows) > size else None)


def _about_a_notice_of(
    connection: Connection, user_id: str | None, dedupe_key: str
) -> ColumnElement[bool]:
    """Later lines (read, mailed) name the notice and not the event, so follow the notice.

    That reads a user's lines, so it is done only for an event that went to a few users.
    """
    query = sa.select(h.user_id, h.notice_id).where(h.dedupe_key == dedupe_key)
    if user_id is not None:
        query = query.where(h.user_id == user_id)
    reached = connection.execute(query.distinct().limit(_FOLLOWED + 1)).all()
    if not 0 < len(reached) <= _FOLLOWED:
        return sa.false()
    users, notice_ids = zip(*reached, strict=True)
    return h.user_id.in_(users) & h.notice_id.in_(notice_ids) & h.dedupe_key.is_(None)
