"""The change feed, notices and preferences."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

NAME = sa.String(255)
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
ADD_TO_COUNTS = (
    "INSERT INTO noticebar_unread_counts (user_id, unread) {} ON CONFLICT (user_id) "
    "DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread;"
)


def upgrade() -> None:
    create_tables()
    create_indexes()
    if op.get_bind().dialect.name == "sqlite":
        count_unread_by_row()
    else:
        count_unread_by_statement()
    # The broadcasts' topic.
    op.execute("INSERT INTO noticebar_feed (topic, version, disconnects, mark) VALUES (0, 0, 0, 0)")


def create_tables() -> None:
    op.create_table(
        "noticebar_choices",
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("category", NAME, nullable=False),
        sa.Column("in_app", sa.Boolean()),
        sa.Column("email", sa.String(16)),
        sa.PrimaryKeyConstraint("user_id", "category"),
    )
    op.create_table(
        "noticebar_events",
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("dedupe_key", NAME, nullable=False),
        sa.Column("notice_id", sa.String(24)),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("user_id", "dedupe_key"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "noticebar_feed",
        sa.Column("topic", SERIAL, autoincrement=False, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("disconnects", sa.BigInteger(), nullable=False),
        sa.Column("mark", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("topic"),
    )
    op.create_table(
        "noticebar_history",
        sa.Column("serial", SERIAL, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("notice_id", sa.String(24)),
        sa.Column("kind", NAME),
        sa.Column("key", NAME),
        sa.Column("group_key", NAME),
        sa.Column("dedupe_key", NAME),
        sa.Column("outcome", sa.String(32), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.PrimaryKeyConstraint("serial"),
    )
    op.create_table(
        "noticebar_muted_groups",
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("group_key", NAME, nullable=False),
        sa.Column("label", NAME),
        sa.PrimaryKeyConstraint("user_id", "group_key"),
    )
    op.create_table(
        "noticebar_notices",
        sa.Column("serial", SERIAL, nullable=False),
        sa.Column("id", sa.String(24), nullable=False),
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("kind", NAME, nullable=False),
        sa.Column("category", NAME, nullable=False),
        sa.Column("priority", sa.SmallInteger(), nullable=False),
        sa.Column("origin", sa.String(16), nullable=False),
        sa.Column("in_app", sa.Boolean(), nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.Column("key", NAME),
        sa.Column("group_key", NAME),
        sa.Column("open_group", NAME),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger()),
        sa.Column("snoozed_until", sa.BigInteger()),
        sa.Column("settled_at", sa.BigInteger()),
        sa.Column("mail_due_at", sa.BigInteger()),
        sa.Column("mailed_at", sa.BigInteger()),
        sa.Column("mailed_fingerprint", sa.String(64)),
        sa.Column("data", sa.Text()),
        sa.Column("earlier_1", sa.Text()),
        sa.Column("earlier_2", sa.Text()),
        sa.Column("earlier_3", sa.Text()),
        sa.Column("earlier_4", sa.Text()),
        sa.PrimaryKeyConstraint("serial"),
    )
    op.create_table(
        "noticebar_profiles",
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("email", sa.String(320)),
        sa.Column("name", NAME),
        sa.Column("timezone", sa.String(64)),
        sa.Column("digest_hour", sa.Integer()),
        sa.Column("quiet_from", sa.Integer()),
        sa.Column("quiet_until", sa.Integer()),
        sa.PrimaryKeyConstraint("user_id"),
    )
    op.create_table(
        "noticebar_queue",
        sa.Column("serial", SERIAL, nullable=False),
        sa.Column("id", sa.String(24), nullable=False),
        sa.Column("command", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("serial"),
    )
    op.create_table(
        "noticebar_unread_counts",
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("unread", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("user_id"),
        sqlite_with_rowid=False,
    )


def index(table: str, name: str, columns: str, where: Any = None, unique: bool = False) -> None:
    where = sa.text(where) if isinstance(where, str) else where
    op.create_index(
        f"noticebar_{table}_{name}",
        f"noticebar_{table}",
        columns.split(),
        unique=unique,
        sqlite_where=where,
        postgresql_where=where,
    )


def create_indexes() -> None:
    index("feed", "by_mark", "mark")
    index("queue", "by_id", "id", unique=True)
    index("events", "by_time", "at")
    index("history", "by_user", "user_id serial")
    for key in ("key", "group_key", "dedupe_key"):
        index("history", f"by_{key}", f"{key} serial", f"{key} IS NOT NULL")

    counted = sa.and_(sa.text("state = 'unread'"), sa.column("in_app", sa.Boolean))
    index("notices", "by_id", "id", unique=True)
    index("notices", "by_key", "key user_id", "key IS NOT NULL AND state != 'resolved'", True)
    index("notices", "by_open_group", "user_id open_group kind", "open_group IS NOT NULL", True)
    index("notices", "by_user", "user_id state in_app version")
    index("notices", "by_category", "user_id category state in_app version")
    index("notices", "by_priority", "user_id priority version", counted)
    keyed = "state = 'unread' AND key IS NOT NULL"
    index("notices", "by_creation", "user_id created_at serial", keyed)
    index("notices", "by_group", "user_id group_key", "state = 'unread' AND group_key IS NOT NULL")
    index("notices", "by_user_expiry", "user_id expires_at", "expires_at IS NOT NULL")
    index("notices", "by_snooze", "user_id snoozed_until", "snoozed_until IS NOT NULL")
    index("notices", "by_expiry", "expires_at", "expires_at IS NOT NULL")
    index("notices", "by_settling", "settled_at", "settled_at IS NOT NULL")
    index("notices", "by_mail_due", "mail_due_at", "mail_due_at IS NOT NULL")


def count_unread_by_row() -> None:
    was, is_now = "(OLD.state = 'unread' AND OLD.in_app)", "(NEW.state = 'unread' AND NEW.in_app)"
    up = ADD_TO_COUNTS.format("VALUES (NEW.user_id, 1)")
    down = "UPDATE noticebar_unread_counts SET unread = unread - 1 WHERE user_id = OLD.user_id;"
    for name, change, condition, body in [
        ("added", "INSERT", is_now, up),
        ("removed", "DELETE", was, down),
        ("raised", "UPDATE OF state, in_app", f"{is_now} AND NOT {was}", up),
        ("lowered", "UPDATE OF state, in_app", f"{was} AND NOT {is_now}", down),
    ]:
        op.execute(
            f"CREATE TRIGGER noticebar_count_{name} AFTER {change} ON noticebar_notices "
            f"FOR EACH ROW WHEN ({condition}) BEGIN {body} END"
        )


def count_unread_by_statement() -> None:
    # Updating one row again and again in a transaction takes PostgreSQL quadratic time.
    steps = {"NEW": 1, "OLD": -1}
    for change, sides in [("insert", ["NEW"]), ("delete", ["OLD"]), ("update", ["NEW", "OLD"])]:
        counted = " UNION ALL ".join(
            f"SELECT user_id, {steps[side]} AS step FROM {side}_rows "
            "WHERE state = 'unread' AND in_app"
            for side in sides
        )
        body = ADD_TO_COUNTS.format(
            f"SELECT user_id, sum(step) FROM ({counted}) AS counted "
            "GROUP BY user_id HAVING sum(step) <> 0"
        )
        op.execute(
            f"CREATE OR REPLACE FUNCTION noticebar_count_{change}() RETURNS trigger "
            f"LANGUAGE plpgsql AS $$ BEGIN {body} RETURN NULL; END $$"
        )
        op.execute(
            f"CREATE TRIGGER noticebar_count_{change} AFTER {change} ON noticebar_notices "
            f"REFERENCING {' '.join(f'{side} TABLE AS {side}_rows' for side in sides)} "
            f"FOR EACH STATEMENT EXECUTE FUNCTION noticebar_count_{change}()"
        )
