"""The forms that were sent lately, so that none acts twice."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "noticebar_sent_forms",
        sa.Column("id", sa.String(64), primary_key=True),
        sa.Column("answer", sa.Text()),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
    )
    op.create_index("ix_noticebar_sent_forms_expires_at", "noticebar_sent_forms", ["expires_at"])
