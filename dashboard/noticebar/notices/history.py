"""The delivery log: what became of each event, and why. It holds no payloads."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from blinker import Signal
from sqlalchemy import Connection
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.core import clock
from noticebar.core.reasons import Reason, as_stored
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import NOW, Prepared, as_rows, param
from noticebar.db.tables import PUBLIC_ID, SERIAL, Model
from noticebar.notices.models import NoticeRow

#: Sent before old lines are deleted, so that the log's readers can catch up.
purging = Signal()
#: A new notice's count is 1, so the commonest line looks nothing up.
_WITH_COUNT = ("collapsed", "replaced", "read", "followed", "dismissed", "resolved")


class ReasonText(sa.TypeDecorator[Reason]):
    """A column that keeps a reason's code."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return as_stored(value)

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Reason | None:
        return None if value is None else Reason.from_stored(value)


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
    reason: Mapped[Reason | None] = mapped_column(ReasonText)
    #: Set on the lines that tell what a channel did.
    channel: Mapped[str | None] = mapped_column(sa.String(64))
    #: The notice's count just then, on the lines of `_WITH_COUNT`.
    count: Mapped[int | None]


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
    connection: Connection,
    subjects: Iterable[Any],
    outcome: str,
    reason: str | None = None,
    channel: str | None = None,
) -> None:
    """Log that the same thing happened to each of some notices."""
    lines = ((*tuple(each)[: len(SUBJECT)], None, outcome, reason) for each in subjects)
    record_lines(connection, lines, clock.now(), channel)


def record_lines(
    connection: Connection, lines: Iterable[Any], now: datetime, channel: str | None = None
) -> None:
    """Each line is a SUBJECT, then its dedupe key, outcome and reason."""
    if rows := [(*line[:-1], as_stored(line[-1])) for line in lines]:
        _insert(connection, rows=as_rows(rows), now=now, channel=channel)


@Prepared
def _insert(sql: Dialect) -> sa.Executable:
    names = ["user_id", "notice_id", "kind", "key", "group_key", "dedupe_key", "outcome", "reason"]
    rows = sql.rows(param("rows", sa.Text), **dict.fromkeys(names, sa.Text()))
    count = sa.select(NoticeRow.count).where(NoticeRow.id == rows.c.notice_id).scalar_subquery()
    has_count = rows.c.outcome.in_([sa.literal_column(f"'{each}'") for each in _WITH_COUNT])
    lines = sa.select(rows, NOW, param("channel"), sa.case((has_count, count)))
    return history.insert().from_select([*names, "at", "channel", "count"], lines)


def channel_of(line: Any) -> str | None:
    """Mail has outcomes of its own, and its oldest lines name no channel."""
    name: str | None = line.channel
    return name or ("email" if "mail" in line.outcome else None)
