"""The table of commands that wait for their caller's commit."""

import json

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from dashboard.core.dialects import Dialect
from dashboard.core.prepared import Prepared, param
from dashboard.core.tables import PUBLIC_ID, SERIAL, metadata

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


def last_about(
    connection: Connection, subject: str, before: int | None, changes_only: bool
) -> int | None:
    """The serial of the newest command that names a key, a group or a user."""
    last: int | None = _last_about(
        connection,
        subject=json.dumps(subject),
        before=before or _AFTER_ALL,
        unlike='%"command": "notify"}' if changes_only else "",
    )[0].serial
    return last


@Prepared
def _last_about(sql: Dialect) -> sa.Executable:
    text = queue.c.command
    return sa.select(sa.func.max(queue.c.serial).label("serial")).where(
        queue.c.serial < param("before", sa.BigInteger),
        sa.func.replace(text, param("subject", sa.Text), "") != text,
        text.not_like(param("unlike", sa.Text)),
    )
