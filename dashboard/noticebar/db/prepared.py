"""Statements that are built once, for the paths that run on every request."""

from collections import namedtuple
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_json
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.db.dialects import Dialect, dialect_of
from noticebar.db.tables import NAME, Instant

# SQLAlchemy would take a parameter that is named like a column for a value to store in it.
_PREFIX = "p_"
_READERS: dict[type, Callable[[Any], Any]] = {Instant: clock.from_microseconds, sa.Boolean: bool}


def param(name: str, type_: Any = NAME) -> sa.BindParameter[Any]:
    return sa.bindparam(_PREFIX + name, type_=type_)


def values_for(**values: Any) -> dict[str, Any]:
    """The values of `param`s, for a statement that is not prepared."""
    return {_PREFIX + name: value for name, value in values.items()}


NOW = param("now", Instant)
USER = param("user_id")


class Prepared:
    """Decorates a function that builds a statement. Call the result to run it.

    The SQL is written once for each database. The rows are named tuples.
    """

    def __init__(self, build: Callable[[Dialect], Any]) -> None:
        self._compiled = cache(lambda sql: _Compiled(build(sql), sql))

    def __call__(self, connection: Connection, /, **values: Any) -> Sequence[Any]:
        sql = dialect_of(connection)
        compiled = self._compiled(sql)
        rows = sql.run(connection, compiled.text, compiled.arguments(values))
        return list(map(compiled.row, rows))


class _Compiled:
    # SQLAlchemy 2.0 compiles an upsert anew each time. Without this class, notify() there takes
    # 4 times the CPU on SQLite and 2.8 times on PostgreSQL.

    def __init__(self, statement: Any, sql: Dialect) -> None:
        compiled = _with_constants_written_out(sql.compiler(), statement)
        self.text = str(compiled)
        self._names = [name.removeprefix(_PREFIX) for name in compiled.positiontup]
        self._times = {
            name.removeprefix(_PREFIX)
            for bind, name in compiled.bind_names.items()
            if isinstance(bind.type, Instant)
        }
        columns = list(statement.exported_columns)
        names = [getattr(column, "name", "") for column in columns]
        row_type: Any = namedtuple("row_type", names, rename=True)  # type: ignore[misc]
        self._make_row = row_type._make
        self._readers = [
            (place, _READERS[type(column.type)])
            for place, column in enumerate(columns)
            if type(column.type) in _READERS
        ]

    def arguments(self, values: dict[str, Any]) -> tuple[Any, ...]:
        for name in self._times:
            if values[name] is not None:
                values[name] = clock.to_microseconds(values[name])
        return tuple(map(values.__getitem__, self._names))

    def row(self, stored: Sequence[Any]) -> Any:
        cells = list(stored)
        for place, read in self._readers:
            if cells[place] is not None:
                cells[place] = read(cells[place])
        return self._make_row(cells)


def _with_constants_written_out(dialect: sa.Dialect, statement: Any) -> Any:
    """A plan that the server keeps is made for any parameter, so it must see a LIMIT itself."""

    class Compiler(dialect.statement_compiler):  # type: ignore[name-defined,misc]
        def visit_bindparam(self, bind: sa.BindParameter[Any], **options: Any) -> Any:
            options["literal_binds"] = not bind.key.startswith(_PREFIX)
            return super().visit_bindparam(bind, **options)

    return Compiler(dialect, statement)


def as_rows(rows: Iterable[Sequence[object]]) -> str:
    """The value for a parameter of `Dialect.rows`."""
    return to_json(list(rows)).decode()


def as_users(user_ids: Iterable[str]) -> str:
    """The value for the parameter `users`."""
    return as_rows(zip(user_ids))


def given_users(sql: Dialect) -> sa.Subquery:
    return sql.rows(param("users", sa.Text), user_id=NAME)


def among_users(sql: Dialect, column: sa.SQLColumnExpression[str]) -> ColumnElement[bool]:
    return sql.among(column, sa.select(given_users(sql)))
