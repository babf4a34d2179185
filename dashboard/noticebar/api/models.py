"""The table of API keys."""

import sqlalchemy as sa

from noticebar.db.tables import NAME, PUBLIC_ID, Instant, metadata

api_keys = sa.Table(
    "noticebar_api_keys",
    metadata,
    sa.Column("id", PUBLIC_ID, primary_key=True),
    sa.Column("name", NAME, nullable=False),
    sa.Column("scope", sa.String(16), nullable=False),
    # The secret's first characters, by which an admin can tell which key a producer holds.
    sa.Column("prefix", sa.String(16), nullable=False),
    sa.Column("digest", sa.String(64), nullable=False),
    sa.Column("created_at", Instant, nullable=False),
    sa.Column("last_used_at", Instant),
    sa.Column("revoked_at", Instant),
    sa.Index("noticebar_api_keys_by_digest", "digest", unique=True),
)
