"""All that is held on one user: every row of every table that has a `user_id`."""

from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.db import feed
from noticebar.db.tables import metadata


def personal_tables() -> list[sa.Table]:
    return [table for table in metadata.sorted_tables if "user_id" in table.c]


def erase(
    connection: Connection,
    user_id: str,
    limit: int,
    counted: Mapping[sa.Table, ColumnElement[bool]],
) -> list[bool]:
    """Delete up to `limit` rows, and say of each whether it met its table's `counted`."""
    feed.mark_changed(connection, [user_id], disconnect=True)
    erased: list[bool] = []
    # In order of name, which has the unread count go after the notices whose triggers keep it.
    for table in sorted(personal_tables(), key=lambda table: table.name):
        if room := limit - len(erased):
            some = sa.select(*table.primary_key).where(table.c.user_id == user_id).limit(room)
            # Locked as they are picked, so a row that the purge takes is replaced by another.
            picked = some.with_for_update().cte().select()
            delete = table.delete().where(sa.tuple_(*table.primary_key).in_(picked))
            erased += connection.scalars(delete.returning(counted.get(table, sa.false())))
    return erased
