"""An invitation remembers its answer, so that answering twice gets one confirmation."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("site_invites", sa.Column("answer", sa.String(16)))
