"""Users' addresses on chat channels, and news for a delivery that is being sent."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "noticebar_addresses",
        sa.Column("user_id", sa.String(255), primary_key=True),
        sa.Column("channel", sa.String(64), primary_key=True),
        sa.Column("address", sa.String(255), nullable=False),
    )
    op.add_column(
        "noticebar_deliveries",
        sa.Column("has_news", sa.Boolean, nullable=False, server_default=sa.false()),
    )
