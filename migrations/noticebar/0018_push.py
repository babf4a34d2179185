"""Web push."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.create_table(
        "noticebar_push_keys",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("private_pem", sa.Text, nullable=False),
        sa.Column("public_pem", sa.Text, nullable=False),
        sa.Column("public_key", sa.String(255), nullable=False),
    )
    op.create_table(
        "noticebar_push_devices",
        sa.Column("id", sa.String(24), primary_key=True),
        sa.Column("user_id", sa.String(255), nullable=False),
        sa.Column("endpoint", sa.Text, nullable=False),
        sa.Column("endpoint_hash", sa.String(64), nullable=False),
        sa.Column("p256dh", sa.String(255), nullable=False),
        sa.Column("auth", sa.String(255), nullable=False),
        sa.Column("site", sa.String(255), nullable=False),
        sa.Column("browser", sa.String(255)),
        sa.Column("system", sa.String(255)),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("seen_at", sa.BigInteger, nullable=False),
        sa.Column("paused_until", sa.BigInteger),
        sa.Index("noticebar_push_devices_by_endpoint", "endpoint_hash", unique=True),
        sa.Index("noticebar_push_devices_by_user", "user_id"),
        sa.Index("noticebar_push_devices_by_sight", "seen_at"),
    )
    op.create_table(
        "noticebar_push_receipts",
        sa.Column("user_id", sa.String(255), primary_key=True),
        sa.Column("message", sa.String(255), primary_key=True),
        sa.Column("device_id", sa.String(24), primary_key=True),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Index("noticebar_push_receipts_by_time", "at"),
    )
