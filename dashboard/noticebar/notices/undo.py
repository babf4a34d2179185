"""Undo for a dismissal on a page. The payload is set aside, and erased soon after."""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.db import feed
from noticebar.db.batches import in_batches
from noticebar.notices.models import EARLIER, NO_ACTORS, NO_UNDO, NoticeRow, notices

#: With the job's pause, under a minute.
_OFFERED_FOR = timedelta(seconds=45)


class _SetAside(BaseModel, extra="allow"):
    snoozed_until: datetime | None
    settled_at: datetime | None


def set_aside(connection: Connection, which: ColumnElement[bool]) -> dict[str, Any]:
    """The changes that let the coming dismissal of one notice be undone."""
    columns = notices.c["state", "key", "snoozed_until", "settled_at", "data", *EARLIER]
    row = connection.execute(sa.select(*columns).where(which)).mappings().first()
    undo = row and json.dumps(dict(row), default=datetime.isoformat)
    # The actors stay in their columns until it is final, where an erasure can find them.
    kept = {name: notices.c[name] for name in NO_ACTORS}
    return {"undo": undo, "undo_until": clock.now() + _OFFERED_FOR, **kept}


def take_back(connection: Connection, which: ColumnElement[bool]) -> dict[str, Any]:
    """The changes that put one dismissed notice back as it was."""
    undo = connection.scalar(sa.select(NoticeRow.undo).where(which))
    return _SetAside.model_validate_json(undo).model_dump() if undo else {}


def replace_payload(connection: Connection, which: ColumnElement[bool], data: str) -> None:
    """So that Undo cannot bring back a payload that has since been updated."""
    offered = sa.select(NoticeRow.id, NoticeRow.undo).where(which, NoticeRow.undo.is_not(None))
    for notice_id, undo in connection.execute(offered).all():
        updated = json.dumps(json.loads(str(undo)) | {"data": data})
        connection.execute(notices.update().where(NoticeRow.id == notice_id).values(undo=updated))


def cancel(connection: Connection, *which: ColumnElement[bool]) -> None:
    """Make dismissals final. Callers hold their users' locks."""
    offered = NoticeRow.undo_until.is_not(None)
    connection.execute(notices.update().where(offered, *which).values(NO_UNDO | NO_ACTORS))


def erase_lapsed() -> None:
    now = clock.now()
    # The second half catches what was dismissed while the clock was wrong.
    lapsed = (NoticeRow.undo_until <= now) | (NoticeRow.undo_until > now + 2 * _OFFERED_FOR)

    def erase(connection: Connection, rows: Sequence[Any]) -> None:
        feed.mark_changed(connection, {row.user_id for row in rows})
        cancel(connection, lapsed, NoticeRow.id.in_([row.id for row in rows]))

    in_batches(sa.select(NoticeRow.id, NoticeRow.user_id).where(lapsed), erase)
