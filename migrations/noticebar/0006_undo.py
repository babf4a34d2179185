"""Undo for a dismissal."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("noticebar_notices", sa.Column("undo", sa.Text()))
    op.add_column("noticebar_notices", sa.Column("undo_until", sa.BigInteger()))
    offered = sa.text("undo_until IS NOT NULL")
    op.create_index(
        "noticebar_notices_by_undo",
        "noticebar_notices",
        ["undo_until"],
        sqlite_where=offered,
        postgresql_where=offered,
    )
