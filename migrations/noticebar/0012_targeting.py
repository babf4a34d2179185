"""Broadcasts' keys, tags, paths and translations, and users' tags."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("noticebar_broadcasts", sa.Column("key", sa.String(255)))
    for name in ("tags", "paths", "translations"):
        op.add_column("noticebar_broadcasts", sa.Column(name, sa.Text()))
    op.create_index("noticebar_broadcasts_by_key", "noticebar_broadcasts", ["key"], unique=True)
    op.create_table(
        "noticebar_user_tags",
        sa.Column("user_id", sa.String(255), primary_key=True),
        sa.Column("tag", sa.String(255), primary_key=True),
    )
    op.create_index("noticebar_user_tags_by_tag", "noticebar_user_tags", ["tag"])
