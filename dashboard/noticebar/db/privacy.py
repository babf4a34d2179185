"""All that is held on one user: every row of every table that has a `user_id`."""

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.db import feed
from noticebar.db.tables import metadata


def personal_tables() -> list[sa.Table]:
    return [table for table in metadata.sorted_tables if "user_id" in table.c]


def erase(connection: Connection, user_id: str) -> None:
    feed.mark_changed(connection, [user_id], disconnect=True)
    # In order of name, which has the unread count go after the notices whose triggers keep it.
    for table in sorted(personal_tables(), key=lambda table: table.name):
        connection.execute(table.delete().where(table.c.user_id == user_id))
