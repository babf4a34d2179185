"""What each user has chosen. No row means the operator's default."""

import sqlalchemy as sa

from noticebar.db.tables import NAME, metadata

#: The category of a choice that applies wherever the user has made no other.
EVERY_CATEGORY = ""

choices = sa.Table(
    "noticebar_choices",
    metadata,
    sa.Column("user_id", NAME, primary_key=True),
    sa.Column("category", NAME, primary_key=True),
    sa.Column("in_app", sa.Boolean),
    sa.Column("email", sa.String(16)),
)

muted_groups = sa.Table(
    "noticebar_muted_groups",
    metadata,
    sa.Column("user_id", NAME, primary_key=True),
    sa.Column("group_key", NAME, primary_key=True),
    # The title of the notice that was muted. A group muted through the API has none.
    sa.Column("label", NAME),
)

profiles = sa.Table(
    "noticebar_profiles",
    metadata,
    sa.Column("user_id", NAME, primary_key=True),
    sa.Column("email", sa.String(320)),
    sa.Column("name", NAME),
    sa.Column("timezone", sa.String(64)),
    sa.Column("digest_hour", sa.Integer),
    sa.Column("quiet_from", sa.Integer),
    sa.Column("quiet_until", sa.Integer),
)
