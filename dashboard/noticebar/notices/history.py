"""The delivery log: what became of each event, and why. It holds no payloads."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.core import clock
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import NOW, Prepared, as_rows, param
from noticebar.db.tables import PUBLIC_ID, SERIAL, Model
from noticebar.notices.models import NoticeRow


class HistoryRow(Model):
    __tablename__ = "noticebar_history"
    __table_args__ = (sa.Index("noticebar_history_by_user", "user_id", "serial"),)

    serial: Mapped[int] = mapped_column(SERIAL, primary_key=True)
    at: Mapped[datetime]
    user_id: Mapped[str]
    notice_id: Mapped[str | None] = mapped_column(PUBLIC_ID)
    kind: Mapped[str | None]
    key: Mapped[str | None]
    group_key: Mapped[str | None]
    dedupe_key: Mapped[str | None]
    outcome: Mapped[str] = mapped_column(sa.String(32))
    reason: Mapped[str | None] = mapped_column(sa.Text)


history = HistoryRow.__table__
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
