"""Broadcasts and their dismissals."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "noticebar_broadcasts",
        sa.Column("id", sa.String(24), primary_key=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("level", sa.String(16), nullable=False),
        sa.Column("audience", sa.String(16), nullable=False),
        sa.Column("dismissible", sa.Boolean(), nullable=False),
        sa.Column("draft", sa.Boolean(), nullable=False),
        sa.Column("starts_at", sa.BigInteger()),
        sa.Column("ends_at", sa.BigInteger()),
        sa.Column("work_starts_at", sa.BigInteger()),
        sa.Column("work_ends_at", sa.BigInteger()),
        sa.Column("gone_at", sa.BigInteger(), nullable=False),
        sa.Column("timezone", sa.String(64)),
        sa.Column("generation", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("serial", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
    )
    op.create_index("noticebar_broadcasts_by_end", "noticebar_broadcasts", ["gone_at"])
    op.create_index(
        "noticebar_broadcasts_by_serial", "noticebar_broadcasts", ["serial"], unique=True
    )
    op.create_table(
        "noticebar_broadcast_dismissals",
        sa.Column("user_id", sa.String(255), primary_key=True),
        sa.Column("broadcast_id", sa.String(24), primary_key=True),
        sa.Column("showing", sa.Integer(), nullable=False),
    )
    op.create_index(
        "noticebar_broadcast_dismissals_by_broadcast",
        "noticebar_broadcast_dismissals",
        ["broadcast_id"],
    )
