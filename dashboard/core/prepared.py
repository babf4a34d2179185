"""Statements that are built once, for the paths that run on every request."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from dashboard.core.dialects import Dialect, dialect_of
from dashboard.core.tables import NAME, Instant

# SQLAlchemy would take a parameter that is named like a column for a value to store in it.
_PREFIX = "p_"


def param(name: str, type_: Any = NAME) -> sa.BindParameter[Any]:
    return sa.bindparam(_PREFIX + name, type_=type_)


def values_for(**values: Any) -> dict[str, Any]:
    """The values of `param`s, for a statement that is not prepared."""
    return {_PREFIX + name: value for name, value in values.items()}


NOW = param("now", Instant)
USER = param("user_id")


class Prepared:
    """Decorates a function that builds a statement. Call the result to run it."""

    def __init__(self, build: Callable[[Dialect], sa.Executable]) -> None:
        self.statement = cache(build)

    def __call__(self, connection: Connection, /, **values: Any) -> Sequence[Any]:
        result = connection.execute(self.statement(dialect_of(connection)), values_for(**values))
        return result.all() if result.returns_rows else ()


def as_rows(rows: Iterable[Sequence[object]]) -> str:
    """The value for a parameter of `Dialect.rows`."""
    return json.dumps(list(rows))


def as_users(user_ids: Iterable[str]) -> str:
    """The value for the parameter `users`."""
    return as_rows((user_id,) for user_id in user_ids)


def among_users(sql: Dialect, column: ColumnElement[str]) -> ColumnElement[bool]:
    return column.in_(sa.select(sql.rows(param("users", sa.Text), user_id=NAME)))
