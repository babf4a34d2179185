"""The table of commands that wait for their caller's commit."""

import json
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.db.dialects import Dialect, dialect_of
from noticebar.db.prepared import Prepared, as_rows, param
from noticebar.db.tables import PUBLIC_ID, SERIAL, metadata

queue = sa.Table(
    "noticebar_queue",
    metadata,
    sa.Column("serial", SERIAL, primary_key=True),
    # SQLite gives a rolled-back row's serial to the next row, so the caller cannot go by that.
    sa.Column("id", PUBLIC_ID, nullable=False),
    sa.Column("command", sa.Text, nullable=False),
    sa.Index("noticebar_queue_by_id", "id", unique=True),
)
_AFTER_ALL = 2**63 - 1


def claim(connection: Connection, which: ColumnElement[bool]) -> list[tuple[int, str]]:
    """Take commands out, and give each one's serial and text, oldest first."""
    # Whoever holds one may go on to claim those before it, so all lock the newest first.
    locked = sa.select(queue.c.serial).where(which).order_by(queue.c.serial.desc())
    delete = queue.delete().where(queue.c.serial.in_(locked.with_for_update()))
    rows = connection.execute(delete.returning(queue.c.serial, queue.c.command))
    return sorted((serial, text) for serial, text in rows)


def about(
    connection: Connection, subject: str, before: int | None, *, changes_only: bool = False
) -> dict[int, dict[str, Any]]:
    """The commands that name a key, a group or a user, by serial."""
    rows = _about(
        connection,
        subject=json.dumps(subject),
        before=before or _AFTER_ALL,
        # Unescaped quotes, so only a Notify's own last field can match.
        unlike='%"command": "notify"}' if changes_only else "",
    )
    return {serial: json.loads(text) for serial, text in rows}


def among(connection: Connection, serials: Iterable[int]) -> ColumnElement[bool]:
    rows = dialect_of(connection).rows(sa.literal(as_rows(zip(serials))), serial=sa.BigInteger())
    return queue.c.serial.in_(sa.select(rows))


@Prepared
def _about(sql: Dialect) -> sa.Executable:
    text = queue.c.command
    return sa.select(queue.c.serial, text).where(
        queue.c.serial < param("before", sa.BigInteger),
        sa.func.replace(text, param("subject", sa.Text), "") != text,
        text.not_like(param("unlike", sa.Text)),
    )
