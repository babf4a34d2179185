"""A large call goes through the queue, which keeps its answer and shows its progress."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

NUMBER = sa.BigInteger()


def upgrade() -> None:
    op.add_column(
        "noticebar_queue",
        sa.Column("awaited", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column("noticebar_queue", sa.Column("steps", NUMBER, nullable=False, server_default="0"))
    results = op.create_table(
        "noticebar_queue_results",
        sa.Column("serial", NUMBER.with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("command_id", sa.String(24), nullable=False),
        sa.Column("topic", NUMBER, nullable=False),
        sa.Column("result", sa.Text(), nullable=False),
    )
    op.create_index("noticebar_queue_results_by_command", results.name, ["command_id", "topic"])
