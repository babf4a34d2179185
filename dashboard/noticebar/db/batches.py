"""Long work as many short transactions, so that no click or notify() waits behind it."""

from collections.abc import Callable, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.core import jobs
from noticebar.core.runtime import runtime

#: Of payloads, in one transaction.
BYTES_PER_BATCH = 2_000_000


def in_batches(
    find: "sa.Select[*tuple[Any, ...]]",
    handle: Callable[[Connection, Sequence[Any]], object],
    size: int = 500,
    payload: "sa.SQLColumnExpression[str | None] | None" = None,
) -> None:
    """Give `handle` a transaction and some rows of `find`, until it finds no more.

    The rows are read first, so an idle site takes no write lock, and they may have changed since.
    A batch has fewer if their `payload` is large, since SQLite rewrites a row as a whole.
    """
    database, find = runtime().database, find.limit(size)
    if payload is not None:
        find = find.add_columns(sa.func.coalesce(database.dialect.bytes_in(payload), 0))
    while True:
        rows, room = [], BYTES_PER_BATCH
        with database.read() as connection, connection.execute(find) as found:
            for row in found:
                rows.append(row)
                if payload is not None and (room := room - row[-1]) <= 0:
                    break
        if rows:
            with database.write() as connection:
                handle(connection, rows)
        if len(rows) < size and room > 0:
            return
        jobs.pause_between_batches()
