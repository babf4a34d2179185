"""Each user's language."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "noticebar_languages",
        sa.Column("user_id", sa.String(255), primary_key=True),
        sa.Column("chosen", sa.String(35)),
        sa.Column("seen", sa.String(35)),
    )
