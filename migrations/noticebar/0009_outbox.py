"""One outbox for every channel. What it held was all mail."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

OUTBOX = "noticebar_outbox"
HEALTH = ["set_up_at", "trouble", "trouble_since", "next_try_at", "paused"]


def upgrade() -> None:
    for column in [
        sa.Column("channel", sa.String(255), nullable=False, server_default="email"),
        sa.Column("failure", sa.String(16)),
        sa.Column("is_own_fault", sa.Boolean(), nullable=False, server_default=sa.false()),
    ]:
        op.add_column(OUTBOX, column)
    op.drop_index(f"{OUTBOX}_by_state", OUTBOX)
    op.drop_index(f"{OUTBOX}_by_due_at", OUTBOX)
    op.create_index(f"{OUTBOX}_by_state", OUTBOX, ["channel", "state", "queued_at"])
    for name, second in [("due_at", "due_at"), ("failure", "is_own_fault")]:
        where = sa.text(f"{name} IS NOT NULL")
        op.create_index(
            f"{OUTBOX}_by_{name}",
            OUTBOX,
            ["channel", second],
            sqlite_where=where,
            postgresql_where=where,
        )

    channels = op.create_table(
        "noticebar_channels",
        sa.Column("name", sa.String(255), primary_key=True),
        sa.Column("set_up_at", sa.BigInteger()),
        sa.Column("trouble", sa.Text()),
        sa.Column("trouble_since", sa.BigInteger()),
        sa.Column("next_try_at", sa.BigInteger()),
        sa.Column("paused", sa.Boolean(), nullable=False),
    )
    old = sa.table("noticebar_outbox_state", *map(sa.column, HEALTH))
    op.execute(
        channels.insert().from_select(["name", *HEALTH], sa.select(sa.literal("email"), old))
    )
    op.drop_table("noticebar_outbox_state")

    # Each channel has a job of its own now, so this one would count as stopped.
    heartbeats = sa.table("noticebar_heartbeats", sa.column("job"))
    op.execute(heartbeats.delete().where(heartbeats.c.job == "outbox"))
