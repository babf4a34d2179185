"""The channel and the notice's count on a line of the delivery log."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("noticebar_history", sa.Column("channel", sa.String(64)))
    op.add_column("noticebar_history", sa.Column("count", sa.BigInteger()))
