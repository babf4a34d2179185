"""What nodes tell each other."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

NAME = sa.String(255)


def upgrade() -> None:
    op.create_table(
        "noticebar_secret",
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("fingerprint", NAME, nullable=False),
    )
    op.create_table(
        "noticebar_heartbeats",
        sa.Column("job", NAME, primary_key=True),
        sa.Column("well_until", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "noticebar_processes",
        sa.Column("id", sa.String(24), primary_key=True),
        sa.Column("sockets", sa.Integer(), nullable=False),
        sa.Column("alive_until", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "noticebar_counters",
        sa.Column("metric", NAME, primary_key=True),
        sa.Column("label", NAME, primary_key=True),
        sa.Column("total", sa.BigInteger(), nullable=False),
    )
