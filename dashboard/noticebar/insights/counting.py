"""Adds the delivery log's lines to daily totals, which name no user and outlast the log."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Row
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.db.dialects import dialect_of
from noticebar.db.tables import Model
from noticebar.notices.history import channel_of
from noticebar.notices.history_readers import Reader

#: The figure that each outcome counts for, and by how much.
_FIGURES = {
    **dict.fromkeys(["created", "collapsed", "replaced", "sent", "mailed"], ("sent", 1)),
    **dict.fromkeys(["send_refused", "send_failed", "mail_refused", "mail_failed"], ("failed", 1)),
    **{outcome: (outcome, 1) for outcome in ("read", "followed", "dismissed", "muted")},
    "restored": ("dismissed", -1),
}


class TotalRow(Model):
    __tablename__ = "noticebar_daily_totals"

    #: In UTC.
    day: Mapped[date] = mapped_column(sa.Date, primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    #: Empty for the figures of the notices themselves.
    channel: Mapped[str] = mapped_column(sa.String(64), primary_key=True)
    figure: Mapped[str] = mapped_column(sa.String(16), primary_key=True)
    total: Mapped[int]


totals = TotalRow.__table__


def _add(connection: Connection, lines: Sequence[Row[Any]]) -> None:
    added: Counter[tuple[date, str, str, str]] = Counter()
    for line in lines:
        # Nobody chose not to hear of their own action, so it is no sign of noise.
        is_own_action = line.outcome == "muted" and line.reason and line.reason.code == "own_action"
        if line.outcome in _FIGURES and line.kind and not is_own_action:
            figure, amount = _FIGURES[line.outcome]
            added[line.at.astimezone(UTC).date(), line.kind, channel_of(line) or "", figure] += (
                amount
            )
    if added:
        insert = dialect_of(connection).insert(totals)
        upsert = insert.on_conflict_do_update(
            index_elements=totals.primary_key,
            set_={"total": totals.c.total + insert.excluded.total},
        )
        names = totals.c.keys()
        connection.execute(
            upsert, [dict(zip(names, (*key, total), strict=True)) for key, total in added.items()]
        )


_READER = Reader("insights", _add)


def add_up(_sender: object = None) -> None:
    _READER.read_new_lines()
