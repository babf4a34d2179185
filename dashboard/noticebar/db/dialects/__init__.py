"""Everything in which SQLite and PostgreSQL differ. Other code asks a `Dialect`."""

from sqlalchemy import URL, Connection, Engine

from noticebar.db.dialects.base import Dialect
from noticebar.db.dialects.connections import driver
from noticebar.db.dialects.postgres import Postgres, lock_was_refused
from noticebar.db.dialects.sqlite import Sqlite

__all__ = ["DIALECTS", "Dialect", "dialect_at", "dialect_of", "driver", "lock_was_refused"]

DIALECTS: dict[str, Dialect] = {each.name: each for each in (Sqlite(), Postgres())}


def dialect_of(bind: Connection | Engine) -> Dialect:
    return DIALECTS[bind.dialect.name]


def dialect_at(url: URL) -> Dialect:
    return DIALECTS[url.get_backend_name()]
