"""The table of commands that wait for their caller's commit."""

import sqlalchemy as sa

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
