"""The queue gains the users and key that each command concerns, and its failures."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

NAME = sa.String(255)


def upgrade() -> None:
    columns: list[sa.Column[Any]] = [
        sa.Column("key", NAME),
        sa.Column("users_listed", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("failures", sa.BigInteger(), nullable=False, server_default="0"),
        sa.Column("error", sa.Text()),
        sa.Column("failing_since", sa.BigInteger()),
        sa.Column("retry_at", sa.BigInteger()),
        sa.Column("set_aside_at", sa.BigInteger()),
    ]
    for column in columns:
        op.add_column("noticebar_queue", column)
    op.create_index("noticebar_queue_by_key", "noticebar_queue", ["key"])
    op.create_index("noticebar_queue_by_listing", "noticebar_queue", ["users_listed"])
    users = op.create_table(
        "noticebar_queue_users",
        sa.Column("command_id", sa.String(24), primary_key=True),
        sa.Column("recipient_id", NAME, primary_key=True),
    )
    op.create_index("noticebar_queue_users_by_recipient", users.name, ["recipient_id"])
    describe_waiting_commands(users)


def describe_waiting_commands(users: sa.Table) -> None:
    queue = sa.table("noticebar_queue", *map(sa.column, ["id", "command", "key", "users_listed"]))
    connection = op.get_bind()
    for command_id, text in connection.execute(sa.select(queue.c.id, queue.c.command)).all():
        command = json.loads(text)
        user_ids = [command["user_id"]] if command.get("user_id") else []
        if "user_ids" in command:
            user_ids, command["user_ids"] = command["user_ids"], []
        if rows := [{"command_id": command_id, "recipient_id": each} for each in set(user_ids)]:
            connection.execute(users.insert(), rows)
        described = queue.update().values(
            command=json.dumps(command),
            key=command.get("key"),
            users_listed=not command.get("all_users"),
        )
        connection.execute(described.where(queue.c.id == command_id))
