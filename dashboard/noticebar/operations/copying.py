"""Copies every row of an installation into an empty database, of either kind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy import Connection, MetaData

from noticebar.core import clock
from noticebar.core.settings import SetupError
from noticebar.db import feed, migrate
from noticebar.db.database import Database
from noticebar.db.dialects import dialect_of
from noticebar.notices import history_readers
from noticebar.notices.models import unread_counts
from noticebar.operations.models import NODE_TABLES, counters
from noticebar.outbox.models import ChannelRow
from noticebar.preferences.availability import AvailableChannelRow

#: For `Database`: one statement may have a whole table to get through.
PATIENCE_SECONDS = 3_600
_BATCH = 1_000
# A server that has merely been started has written to these.
_FILLED_BY_STARTING = (
    feed.feed,
    ChannelRow.__table__,
    AvailableChannelRow.__table__,
    counters,
    history_readers.readers,
    *NODE_TABLES,
)

Progress = Callable[[str, int], object]


@dataclass(frozen=True)
class Schema:
    """Every table of an installation, and the migrations that make them."""

    histories: Sequence[migrate.History]
    metadatas: Sequence[MetaData]
    #: Tables whose rows do not make a database count as used.
    expendable: Sequence[sa.Table] = ()

    @property
    def tables(self) -> list[sa.Table]:
        return [table for each in self.metadatas for table in each.sorted_tables]


def copy(source: Database, target: Database, schema: Schema, progress: Progress) -> None:
    """The target gets all of one moment of the source, or nothing."""
    migrate.upgrade(target, *schema.histories)
    with source.snapshot() as reader, target.write() as writer:
        target.dialect.lock_for_migration(writer)
        _clear(writer, schema)
        for table in schema.tables:
            # Triggers count the unread as the notices arrive.
            if table not in (unread_counts, *NODE_TABLES):
                progress(table.name, _copy_rows(reader, writer, table))
        _restart_feed(writer)
        history_readers.rewind_to_the_last_line(writer)
        target.dialect.after_bulk_load(writer, schema.tables)


def _clear(writer: Connection, schema: Schema) -> None:
    for table in reversed(schema.tables):
        if table in (unread_counts, *_FILLED_BY_STARTING, *schema.expendable):
            writer.execute(table.delete())
        elif writer.scalar(sa.select(sa.exists().select_from(table))):
            raise SetupError(
                f"The database to fill is already in use ({table.name} has rows), and was left "
                "as it is. Name an empty one."
            )


def _copy_rows(reader: Connection, writer: Connection, table: sa.Table) -> int:
    copied = 0
    for rows in reader.execute(sa.select(table).execution_options(yield_per=_BATCH)).partitions():
        writer.execute(table.insert(), [row._asdict() for row in rows])
        copied += len(rows)
    return copied


def _restart_feed(writer: Connection) -> None:
    # A mark means something only in the database that made it. Versions move on, so that a tab
    # which has seen a later state than a backup's takes the restored one as news.
    version = dialect_of(writer).greatest(feed.feed.c.version, clock.to_microseconds(clock.now()))
    writer.execute(feed.feed.update().values(mark=0, version=version))
