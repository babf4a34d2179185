"""Holds a whole export on disk, so that it is checked and merged before the store is touched."""

import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from noticebar.core import clock
from noticebar.overleaf.importer.documents import Document

_BATCH_NOTICES, _BATCH_CHARACTERS = 500, 1_000_000

# In a query with one min(), SQLite takes the other columns from the row that has the minimum:
# the oldest id, which is the document that Overleaf rewrites, and of its copies the last.
_MERGED = """
    WITH merged AS (
        SELECT min(id || printf('%010d', 9999999999 - rowid)), sum(kind IS NULL) AS tombstones,
               id, user_id, key, kind, data, expires_at, min(second, :latest) AS second
        FROM documents GROUP BY user_id, key
    )
    SELECT id, user_id, key, iif(tombstones, NULL, kind), iif(tombstones, NULL, data), expires_at,
           second * 1000000 + row_number() OVER (PARTITION BY second ORDER BY id) - 1
    FROM merged ORDER BY user_id, id
"""


class Staged(NamedTuple):
    """What an export says of one user and key. Times are microseconds since 1970."""

    id: str
    user_id: str
    key: str
    #: None for a tombstone.
    kind: str | None
    data: str | None
    expires_at: int | None
    #: The second in its id, with microseconds that keep the order of that second's ids.
    created_at: int


class Staging:
    def __init__(self) -> None:
        # With no name, it is a private temporary file that goes even if the process is killed.
        self._database = sqlite3.connect("")
        self._database.execute("PRAGMA temp_store=FILE")
        self._database.execute(
            "CREATE TABLE documents (id, user_id, key, kind, data, expires_at, second)"
        )

    def add(self, documents: Iterable[Document]) -> int:
        insert = "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?)"
        return self._database.executemany(insert, map(_row, documents)).rowcount

    def merged(self, now: datetime) -> Iterator[list[Staged]]:
        """In batches that each fit a short transaction. One user's notices come together."""
        batch: list[Staged] = []
        size = 0
        # MongoDB's clock may have been ahead, but nothing is created in the future.
        for row in self._database.execute(_MERGED, {"latest": int(now.timestamp()) - 1}):
            batch.append(staged := Staged(*row))
            size += len(staged.data or "")
            if len(batch) == _BATCH_NOTICES or size > _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def close(self) -> None:
        self._database.close()


def _row(each: Document) -> tuple[object, ...]:
    expires_at = clock.to_microseconds(each.expires) if each.expires else None
    return each.id, each.user_id, each.key, each.kind, each.data, expires_at, int(each.id[:8], 16)
