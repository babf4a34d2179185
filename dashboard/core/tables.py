"""The metadata and column types of Noticebar's own tables."""

from datetime import datetime

from sqlalchemy import BigInteger, Dialect, Integer, MetaData, String, TypeDecorator

from dashboard.core import clock
from dashboard.core.fields import MAX_NAME_LENGTH

TABLE_PREFIX = "noticebar_"

#: Any table here with a `user_id` column is exported and erased with that user.
metadata = MetaData()

NAME = String(MAX_NAME_LENGTH)
PUBLIC_ID = String(24)
# SQLite numbers rows by itself only in a column that is declared INTEGER.
SERIAL = BigInteger().with_variant(Integer(), "sqlite")


class Instant(TypeDecorator[datetime]):
    """An aware time, stored as microseconds since 1970, which both databases compare alike."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else clock.to_microseconds(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else clock.from_microseconds(value)
