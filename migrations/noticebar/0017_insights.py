"""The readers of the delivery log, and the daily totals that one of them adds up."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

# SQLite numbers a new row after the highest that is left.
REWIND = """
CREATE TRIGGER noticebar_history_rewinds_readers AFTER DELETE ON noticebar_history
WHEN NOT EXISTS (SELECT 1 FROM noticebar_history WHERE serial > OLD.serial)
BEGIN
    UPDATE noticebar_history_readers
    SET position = min(position, (SELECT coalesce(max(serial), 0) FROM noticebar_history));
END
"""


def upgrade() -> None:
    op.create_table(
        "noticebar_history_readers",
        sa.Column("name", sa.String(64), primary_key=True),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("gaps", sa.Text(), nullable=False),
        sa.Column("read_at", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "noticebar_daily_totals",
        sa.Column("day", sa.Date(), primary_key=True),
        sa.Column("kind", sa.String(255), primary_key=True),
        sa.Column("channel", sa.String(64), primary_key=True),
        sa.Column("figure", sa.String(16), primary_key=True),
        sa.Column("total", sa.BigInteger(), nullable=False),
    )
    if op.get_bind().dialect.name == "sqlite":
        op.execute(REWIND)
