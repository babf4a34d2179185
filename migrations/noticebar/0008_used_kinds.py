"""Which kinds an app has sent."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    used = op.create_table(
        "noticebar_used_kinds", sa.Column("kind", sa.String(255), primary_key=True)
    )
    notices, history = (
        sa.table(name, sa.column("kind")) for name in ("noticebar_notices", "noticebar_history")
    )
    sent = sa.union(notices.select(), history.select().where(history.c.kind.is_not(None)))
    op.execute(used.insert().from_select(["kind"], sent))
