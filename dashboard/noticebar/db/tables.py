"""The metadata and column types of Noticebar's own tables."""

from datetime import datetime
from typing import Any, ClassVar

from sqlalchemy import BigInteger, Dialect, Integer, MetaData, String, Table, TypeDecorator
from sqlalchemy.orm import DeclarativeBase

from noticebar.core import clock
from noticebar.core.fields import MAX_NAME_LENGTH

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


class Model(DeclarativeBase):
    """The base of Noticebar's own tables. A host's `db.Model` and its migrations never see them."""

    metadata = metadata
    type_annotation_map: ClassVar[dict[Any, Any]] = {str: NAME, int: BigInteger, datetime: Instant}
    __table__: ClassVar[Table]
