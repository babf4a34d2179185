"""The delivery log: what became of each event, and why. It holds no payloads."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.core import clock
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import NOW, Prepared, as_rows, param
from noticebar.db.tables import NAME, PUBLIC_ID, SERIAL, Instant, metadata
from noticebar.notices.models import NoticeRow

history = sa.Table(
    "noticebar_history",
    metadata,
    sa.Column("serial", SERIAL, primary_key=True),
    sa.Column("at", Instant, nullable=False),
    sa.Column("user_id", NAME, nullable=False),
    sa.Column("notice_id", PUBLIC_ID),
    sa.Column("kind", NAME),
    sa.Column("key", NAME),
    sa.Column("group_key", NAME),
    sa.Column("dedupe_key", NAME),
    sa.Column("outcome", sa.String(32), nullable=False),
    sa.Column("reason", sa.Text),
    sa.Index("noticebar_history_by_user", "user_id", "serial"),
)
for _key in history.c["key", "group_key", "dedupe_key"]:
    sa.Index(
        f"noticebar_history_by_{_key.name}",
        _key,
        history.c.serial,
        sqlite_where=_key.is_not(None),
        postgresql_where=_key.is_not(None),
    )

#: What `record` needs to know of a notice. Select or return these.
SUBJECT = (NoticeRow.user_id, NoticeRow.id, NoticeRow.kind, NoticeRow.key, NoticeRow.group_key)


def record(
    connection: Connection, subjects: Iterable[Any], outcome: str, reason: str | None = None
) -> None:
    """Log that the same thing happened to each of some notices."""
    if lines := [(*tuple(each)[: len(SUBJECT)], None, outcome, reason) for each in subjects]:
        write(connection, rows=as_rows(lines), now=clock.now())


@Prepared
def write(sql: Dialect) -> sa.Executable:
    """Each of the `rows` is a line: its SUBJECT, dedupe key, outcome and reason."""
    names = ["user_id", "notice_id", "kind", "key", "group_key", "dedupe_key", "outcome", "reason"]
    rows = sql.rows(param("rows", sa.Text), **dict.fromkeys(names, sa.Text()))
    return history.insert().from_select([*names, "at"], sa.select(rows, NOW))
