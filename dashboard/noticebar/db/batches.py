"""Long work as many short transactions, so that no click or notify() waits behind it."""

from collections.abc import Callable, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.core import jobs
from noticebar.core.runtime import runtime


def in_batches(
    find: "sa.Select[*tuple[Any, ...]]",
    handle: Callable[[Connection, Sequence[Any]], object],
    size: int = 500,
) -> None:
    """Give `handle` a transaction and some rows of `find`, until it finds no more.

    The rows are read first, so an idle site takes no write lock, and they may have changed since.
    """
    database = runtime().database
    while True:
        with database.read() as connection:
            rows = connection.execute(find.limit(size)).all()
        if rows:
            with database.write() as connection:
                handle(connection, rows)
        if len(rows) < size:
            return
        jobs.pause_between_batches()
