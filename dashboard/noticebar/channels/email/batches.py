"""Long work as many short transactions, so that no click or notify() waits behind it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.channels.email.candidates import BATCH, COLUMNS, Candidate
from noticebar.channels.email.models import i, items
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.notices.models import NoticeRow, notices


class Item(NamedTuple):
    notice_id: str
    fingerprint: str | None
    #: None if the notice has been deleted.
    candidate: Candidate | None


@contextmanager
def locked(user_ids: Iterable[str]) -> Iterator[Connection]:
    with runtime().database.write() as connection:
        feed.mark_changed(connection, user_ids)
        yield connection


def of_digest(user_id: str, digest_id: str, *, undelivered: bool = False) -> ColumnElement[bool]:
    return (i.user_id == user_id) & (i.digest_id == digest_id) & (i.undelivered == undelivered)


def next_items(connection: Connection, which: ColumnElement[bool], after: str = "") -> list[Item]:
    batch = items.select().where(which, i.notice_id > after).order_by(i.notice_id).limit(BATCH)
    held = batch.subquery()
    query = (
        sa.select(*COLUMNS, held.c.notice_id, held.c.fingerprint)
        .select_from(held.outerjoin(notices, NoticeRow.id == held.c.notice_id))
        .order_by(held.c.notice_id)
    )
    return [_item(row) for row in connection.execute(query)]


def remove_items(connection: Connection, which: ColumnElement[bool], ids: Iterable[str]) -> None:
    if notice_ids := list(ids):
        connection.execute(items.delete().where(which, i.notice_id.in_(notice_ids)))


def _item(row: Any) -> Item:
    return Item(row.notice_id, row.fingerprint, Candidate.from_row(row) if row.id else None)
