"""The outbox and digests."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

NAME, ID = sa.String(255), sa.String(24)


def upgrade() -> None:
    create_outbox()
    create_digests()


def create_outbox() -> None:
    op.create_table(
        "noticebar_outbox",
        sa.Column("id", ID, primary_key=True),
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("purpose", NAME, nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("address", sa.String(320)),
        sa.Column("content", sa.Text()),
        sa.Column("queued_at", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.BigInteger()),
        sa.Column("claim", ID),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("attempted_at", sa.BigInteger()),
        sa.Column("answer", sa.Text()),
    )
    index("outbox", "by_user", ["user_id", "queued_at"])
    index("outbox", "by_state", ["state", "queued_at"])
    index("outbox", "by_due_at", ["due_at"], "due_at IS NOT NULL")
    index("outbox", "by_attempted_at", ["attempted_at"], "attempted_at IS NOT NULL")
    op.create_table(
        "noticebar_outbox_state",
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("set_up_at", sa.BigInteger()),
        sa.Column("trouble", sa.Text()),
        sa.Column("trouble_since", sa.BigInteger()),
        sa.Column("next_try_at", sa.BigInteger()),
        sa.Column("paused", sa.Boolean(), nullable=False),
    )
    op.execute("INSERT INTO noticebar_outbox_state (id, paused) VALUES (1, FALSE)")


def create_digests() -> None:
    op.create_table(
        "noticebar_digests",
        sa.Column("id", ID, primary_key=True),
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("cadence", sa.String(16), nullable=False),
        sa.Column("period", sa.String(10)),
        sa.Column("stage", sa.String(16), nullable=False),
        sa.Column("scheduled_at", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.BigInteger()),
        sa.Column("closed_at", sa.BigInteger()),
        sa.Column("report", sa.Text()),
    )
    index("digests", "by_period", ["user_id", "cadence", "period"], unique=True)
    index("digests", "open", ["user_id", "cadence"], "closed_at IS NULL", unique=True)
    index("digests", "by_due", ["due_at"], "due_at IS NOT NULL")
    index("digests", "by_closing", ["closed_at"], "closed_at IS NOT NULL")
    op.create_table(
        "noticebar_digest_items",
        sa.Column("user_id", NAME, primary_key=True),
        sa.Column("digest_id", ID, primary_key=True),
        sa.Column("undelivered", sa.Boolean(), primary_key=True),
        sa.Column("notice_id", ID, primary_key=True),
        sa.Column("fingerprint", sa.String(64)),
        sqlite_with_rowid=False,
    )


def index(table: str, name: str, columns: list[str], where: str = "", unique: bool = False) -> None:
    condition = sa.text(where) if where else None
    op.create_index(
        f"noticebar_{table}_{name}",
        f"noticebar_{table}",
        columns,
        unique=unique,
        sqlite_where=condition,
        postgresql_where=condition,
    )
