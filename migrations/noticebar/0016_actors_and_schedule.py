"""Notices' actors, and scheduled notices."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

NAME, PUBLIC_ID, NUMBER = sa.String(255), sa.String(24), sa.BigInteger()


def upgrade() -> None:
    add_actors()
    delete_actors_with_their_notice()
    add_schedule()


def add_actors() -> None:
    notices = "noticebar_notices"
    op.add_column(notices, sa.Column("actors", sa.Text()))
    op.add_column(notices, sa.Column("actor_count", NUMBER, nullable=False, server_default="0"))
    op.add_column(notices, sa.Column("actor_mark", NUMBER))
    op.create_table(
        "noticebar_actors",
        sa.Column("notice_id", PUBLIC_ID, primary_key=True),
        sa.Column("actor_id", NAME, primary_key=True),
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("events", NUMBER, nullable=False),
        sa.Column("first_version", NUMBER, nullable=False),
        sa.Column("last_version", NUMBER, nullable=False),
    )
    op.create_index("noticebar_actors_by_actor", "noticebar_actors", ["actor_id"])
    op.create_index("noticebar_actors_by_user", "noticebar_actors", ["user_id"])


def delete_actors_with_their_notice() -> None:
    delete = "DELETE FROM noticebar_actors WHERE notice_id = OLD.id;"
    action = f"BEGIN {delete} END"
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE OR REPLACE FUNCTION noticebar_delete_actors() RETURNS trigger "
            f"LANGUAGE plpgsql AS $$ BEGIN {delete} RETURN NULL; END $$"
        )
        action = "EXECUTE FUNCTION noticebar_delete_actors()"
    for name, change, condition in [
        ("deleted", "DELETE", "OLD.actor_count > 0"),
        ("cleared", "UPDATE OF actor_count", "OLD.actor_count > 0 AND NEW.actor_count = 0"),
    ]:
        op.execute(
            f"CREATE TRIGGER noticebar_actors_{name} AFTER {change} ON noticebar_notices "
            f"FOR EACH ROW WHEN ({condition}) {action}"
        )


def add_schedule() -> None:
    optional = ("key", "group_key", "dedupe_key", "actor_id", "actor_name")
    table = op.create_table(
        "noticebar_scheduled",
        sa.Column("serial", NUMBER.with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("call_id", PUBLIC_ID, nullable=False),
        sa.Column("due_at", NUMBER, nullable=False),
        sa.Column("kind", NAME, nullable=False),
        *(sa.Column(name, NAME) for name in optional),
        sa.Column("event", sa.Text(), nullable=False),
    )
    for name, columns, where in [
        ("by_time", ["due_at", "serial"], None),
        ("by_user", ["user_id", "group_key"], None),
        ("by_key", ["key", "user_id"], sa.column("key").is_not(None)),
        ("by_actor", ["actor_id"], sa.column("actor_id").is_not(None)),
    ]:
        op.create_index(
            f"{table.name}_{name}",
            table.name,
            columns,
            unique=name == "by_key",
            sqlite_where=where,
            postgresql_where=where,
        )
