"""The standalone app's accounts and projects."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

NAME, PUBLIC_ID, DIGEST, TIME = sa.String(255), sa.String(24), sa.String(64), sa.BigInteger()


def upgrade() -> None:
    op.create_table("site_lock", sa.Column("name", sa.String(16), primary_key=True))
    create_accounts()
    create_projects()


def part_of(table: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{table}.id", ondelete="CASCADE")


def create_accounts() -> None:
    op.create_table(
        "site_users",
        sa.Column("id", NAME, primary_key=True),
        sa.Column("email", NAME, nullable=False, index=True, unique=True),
        sa.Column("name", NAME, nullable=False),
        sa.Column("password_hash", sa.Text()),
        sa.Column("is_admin", sa.Boolean(), nullable=False, index=True),
        sa.Column("created_at", TIME, nullable=False),
    )
    op.create_table(
        "site_sign_ins",
        sa.Column("token_digest", DIGEST, primary_key=True),
        sa.Column("user_id", NAME, part_of("site_users"), nullable=False, index=True),
        sa.Column("expires_at", TIME, nullable=False, index=True),
    )
    op.create_table(
        "site_links",
        sa.Column("token_digest", DIGEST, primary_key=True),
        sa.Column("user_id", NAME, part_of("site_users"), index=True),
        sa.Column("expires_at", TIME, nullable=False),
    )
    op.create_table(
        "site_attempts",
        sa.Column("subject_digest", DIGEST, primary_key=True),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("expires_at", TIME, nullable=False, index=True),
    )


def create_projects() -> None:
    op.create_table(
        "site_projects",
        sa.Column("id", PUBLIC_ID, primary_key=True),
        sa.Column("name", NAME, nullable=False),
        sa.Column("owner_id", NAME, sa.ForeignKey("site_users.id"), nullable=False, index=True),
        sa.Column("updated_at", TIME, nullable=False),
    )
    op.create_table(
        "site_members",
        sa.Column("project_id", PUBLIC_ID, part_of("site_projects"), primary_key=True),
        sa.Column("user_id", NAME, part_of("site_users"), primary_key=True, index=True),
        sa.Column("joined_at", TIME, nullable=False),
    )
    op.create_table(
        "site_invites",
        sa.Column("id", PUBLIC_ID, primary_key=True),
        sa.Column("project_id", PUBLIC_ID, part_of("site_projects"), nullable=False, index=True),
        sa.Column("email", NAME, nullable=False),
        sa.Column("expires_at", TIME, nullable=False, index=True),
    )
    op.create_index("ix_site_invites_email", "site_invites", ["email", "project_id"], unique=True)
