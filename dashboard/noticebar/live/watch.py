"""Noticing at once that another process has committed. The hub then reads the feed."""

from collections.abc import Iterator

from noticebar.db.database import Database


def can_be_watched(database: Database) -> bool:
    return not database.is_in_memory


def commits(database: Database) -> Iterator[bool]:
    return database.commits()
