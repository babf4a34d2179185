"""Delivery state and preferences for each channel. What they held was all for mail."""

from hashlib import sha256
from typing import Any

import sqlalchemy as sa
from alembic import op

from noticebar.core import clock

revision = "0011"
down_revision = "0010"

NAME, ID, CHANNEL, WORD = sa.String(255), sa.String(24), sa.String(64), sa.String(16)
#: The year 9000, as a `mail_due_at`, meant that a digest held the notice.
HELD = 221_845_392_000_000_000
TWO_MINUTES = 120_000_000
NOTICES = "noticebar_notices"


def upgrade() -> None:
    list_available_channels()
    split_choices()
    create_deliveries()
    rebuild_digests()
    free_notices_of_mail()
    hash_open_groups()


def list_available_channels() -> None:
    op.create_table(
        "noticebar_available_channels",
        sa.Column("name", CHANNEL, primary_key=True),
        sa.Column("set_up_at", sa.BigInteger(), nullable=False),
        sa.Column("announced_at", sa.BigInteger(), nullable=False),
    )
    # Mail counts as in use until it has had the time to announce itself.
    op.execute(
        sa.text(
            "INSERT INTO noticebar_available_channels (name, set_up_at, announced_at) "
            "SELECT name, set_up_at, :now FROM noticebar_channels WHERE set_up_at IS NOT NULL"
        ).bindparams(sa.bindparam("now", clock.to_microseconds(clock.now()), sa.BigInteger))
    )
    op.execute("ALTER TABLE noticebar_channels DROP COLUMN set_up_at")


def split_choices() -> None:
    set_aside("noticebar_choices")
    op.create_table(
        "noticebar_choices",
        sa.Column("user_id", NAME, primary_key=True),
        sa.Column("category", NAME, primary_key=True),
        sa.Column("channel", CHANNEL, primary_key=True),
        sa.Column("enabled", sa.Boolean()),
        sa.Column("cadence", WORD),
        sa.Column("version", sa.BigInteger(), nullable=False),
    )
    # A choice for one category overrode the one for all, so it becomes the later of the two.
    op.execute(
        "INSERT INTO noticebar_choices (user_id, category, channel, enabled, cadence, version) "
        "SELECT user_id, category, 'email', email <> 'off', NULLIF(email, 'off'), "
        "CASE WHEN category = '' THEN 0 ELSE 1 END FROM noticebar_old WHERE email IS NOT NULL "
        "UNION ALL SELECT user_id, category, 'in_app', in_app, NULL, 1 "
        "FROM noticebar_old WHERE in_app IS NOT NULL"
    )
    op.drop_table("noticebar_old")


def create_deliveries() -> None:
    op.create_table(
        "noticebar_deliveries",
        sa.Column("notice_id", ID, primary_key=True),
        sa.Column("channel", CHANNEL, primary_key=True),
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("state", WORD, nullable=False),
        sa.Column("due_at", sa.BigInteger()),
        sa.Column("digest_id", ID),
        sa.Column("rendered_fingerprint", sa.String(64)),
        sa.Column("sent_at", sa.BigInteger()),
        sa.Column("sent_fingerprint", sa.String(64)),
        sa.Column("changed_at", sa.BigInteger(), nullable=False),
    )
    # A notice could be in several digests. The one that counts is that which has carried it.
    op.execute(
        """
        INSERT INTO noticebar_deliveries (
            notice_id, channel, user_id, state, digest_id,
            rendered_fingerprint, sent_at, sent_fingerprint, changed_at
        )
        SELECT id, 'email', user_id, CASE WHEN undelivered THEN 'undelivered' ELSE 'held' END,
            digest_id, CASE WHEN NOT undelivered THEN fingerprint END,
            mailed_at, mailed_fingerprint, changed_at
        FROM (
            SELECT notice.id, notice.user_id, notice.mailed_at, notice.mailed_fingerprint,
                item.digest_id, item.undelivered, item.fingerprint,
                COALESCE(digest.closed_at, notice.updated_at) AS changed_at,
                ROW_NUMBER() OVER (
                    PARTITION BY notice.id
                    ORDER BY item.undelivered, item.fingerprint IS NULL, digest.stage <> 'sent',
                        digest.scheduled_at DESC
                ) AS place
            FROM noticebar_digest_items AS item
            JOIN noticebar_notices AS notice ON notice.id = item.notice_id
            JOIN noticebar_digests AS digest ON digest.id = item.digest_id
        ) AS ranked
        WHERE place = 1
        """
    )
    op.execute(
        "INSERT INTO noticebar_deliveries "
        "(notice_id, channel, user_id, state, sent_at, sent_fingerprint, changed_at) "
        "SELECT id, 'email', user_id, 'sent', mailed_at, mailed_fingerprint, mailed_at "
        "FROM noticebar_notices WHERE mailed_at IS NOT NULL ON CONFLICT DO NOTHING"
    )
    op.drop_table("noticebar_digest_items")
    index("deliveries", "by_user", "user_id")
    index("deliveries", "by_due", "due_at", "due_at IS NOT NULL")
    index("deliveries", "by_digest", "digest_id state notice_id", "digest_id IS NOT NULL")
    index("deliveries", "by_change", "changed_at")


def rebuild_digests() -> None:
    set_aside("noticebar_digests")
    op.create_table(
        "noticebar_digests",
        sa.Column("id", ID, primary_key=True),
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("channel", CHANNEL, nullable=False),
        sa.Column("cadence", WORD, nullable=False),
        sa.Column("period", sa.String(10)),
        sa.Column("stage", WORD, nullable=False),
        sa.Column("scheduled_at", sa.BigInteger(), nullable=False),
        sa.Column("waiting_since", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.BigInteger()),
        sa.Column("report", sa.Text()),
        sa.Column("changed_at", sa.BigInteger(), nullable=False),
    )
    same = "id, user_id, cadence, period, stage, scheduled_at, due_at, report"
    op.execute(
        sa.text(
            f"INSERT INTO noticebar_digests ({same}, channel, waiting_since, changed_at) "
            f"SELECT {same}, 'email', scheduled_at - CASE WHEN cadence = 'immediate' "
            f"AND stage <> 'dropped' THEN {TWO_MINUTES} ELSE 0 END, COALESCE(closed_at, :now) "
            "FROM noticebar_old"
        ).bindparams(sa.bindparam("now", clock.to_microseconds(clock.now()), sa.BigInteger))
    )
    op.drop_table("noticebar_old")
    index("digests", "by_period", "user_id channel cadence period", unique=True)
    index("digests", "open", "user_id channel cadence", "stage IN ('planned', 'queued')", True)
    index("digests", "by_due", "due_at", "due_at IS NOT NULL")
    index("digests", "by_change", "changed_at")


def free_notices_of_mail() -> None:
    op.add_column(
        NOTICES, sa.Column("may_send", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    delivery = f"SELECT 1 FROM noticebar_deliveries AS delivery WHERE notice_id = {NOTICES}.id"
    is_held = f"{delivery} AND delivery.state = 'held'"
    # A time becomes news, which the job plans again. What a digest holds needs none.
    op.execute(
        f"UPDATE {NOTICES} SET may_send = TRUE, mail_due_at = CASE WHEN mail_due_at <> {HELD} "
        f"THEN mail_due_at WHEN NOT EXISTS ({is_held}) THEN updated_at END "
        "WHERE mail_due_at IS NOT NULL"
    )
    op.execute(
        f"UPDATE {NOTICES} SET may_send = TRUE "
        f"WHERE state = 'unread' AND EXISTS ({delivery} AND delivery.state = 'undelivered')"
    )
    op.drop_index(f"{NOTICES}_by_mail_due", NOTICES)
    op.execute(f"ALTER TABLE {NOTICES} RENAME COLUMN mail_due_at TO news_at")
    op.execute(f"ALTER TABLE {NOTICES} DROP COLUMN mailed_at")
    op.execute(f"ALTER TABLE {NOTICES} DROP COLUMN mailed_fingerprint")
    index("notices", "by_news", "news_at", "news_at IS NOT NULL")


def hash_open_groups() -> None:
    notices = sa.table(NOTICES, sa.column("serial"), sa.column("open_group"))
    following = (
        sa.select(notices)
        .where(notices.c.open_group.is_not(None), notices.c.serial > sa.bindparam("after"))
        .order_by(notices.c.serial)
        .limit(5_000)
    )
    update = notices.update().where(notices.c.serial == sa.bindparam("this"))
    connection, after = op.get_bind(), 0
    while rows := connection.execute(following, {"after": after}).all():
        hashed = [{"this": serial, "open_group": _hash(key)} for serial, key in rows]
        connection.execute(update, hashed)
        after = rows[-1].serial


def _hash(group_key: str) -> str:
    return sha256(group_key.encode()).hexdigest()


def set_aside(table: str) -> None:
    """A copy, because a table that is renamed keeps the names of its keys on PostgreSQL."""
    op.execute(f"CREATE TABLE noticebar_old AS SELECT * FROM {table}")
    op.drop_table(table)


def index(table: str, name: str, columns: str, where: str = "", unique: bool = False) -> None:
    condition: Any = sa.text(where) if where else None
    op.create_index(
        f"noticebar_{table}_{name}",
        f"noticebar_{table}",
        columns.split(),
        unique=unique,
        sqlite_where=condition,
        postgresql_where=condition,
    )
