"""What each database must provide."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import URL, ColumnElement, Connection, Engine
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError
from sqlalchemy.types import TypeEngine

from noticebar.db.dialects.connections import WAIT


class Dialect(ABC):
    """A method with a body has the answer of the database that needs to do nothing."""

    name: str
    title: str
    writers_take_turns: bool
    #: What an operator should look at when the database fails.
    advice: str

    # Noticebar's own connections

    @abstractmethod
    def engine_like(self, host: Engine, wait: float) -> Engine:
        """An engine with a pool of its own, which connects as `host` does."""

    def begin_read(self, connection: Connection) -> None:
        return

    @abstractmethod
    def begin_snapshot(self, connection: Connection, lock_wait: float) -> None: ...

    @abstractmethod
    def begin_write(self, connection: Connection, lock_wait: float) -> None: ...

    def end_write(self, connection: Connection) -> None:
        return

    def lock_for_migration(self, connection: Connection) -> None:
        return

    # Statements

    def run(
        self, connection: Connection, sql: str, arguments: tuple[Any, ...] = ()
    ) -> Sequence[Any]:
        """Run SQL text, and give its rows as the driver does.

        Our own connections go straight to the driver, which takes a quarter off notify() in a host.
        """
        pooled = connection.connection
        if WAIT not in pooled.info:
            result = connection.exec_driver_sql(sql, arguments)
            return result.all() if result.returns_rows else []
        errors = connection.dialect.loaded_dbapi.Error
        try:
            return self.execute_on_driver(pooled.dbapi_connection, pooled.info, sql, arguments)
        except errors as error:
            if is_lost := connection.dialect.is_disconnect(error, pooled, None):
                connection.invalidate(error)
            raise DBAPIError.instance(
                sql, None, error, errors, connection_invalidated=is_lost, dialect=connection.dialect
            ) from error
        except BaseException as error:
            # It may have been cut off half way through the server's answer.
            if not isinstance(error, Exception):
                connection.invalidate(error)
            raise

    @staticmethod
    @abstractmethod
    def execute_on_driver(
        raw: Any, info: dict[str, Any], sql: str, arguments: Sequence[Any]
    ) -> Sequence[Any]: ...

    @abstractmethod
    def compiler(self) -> sa.Dialect:
        """Writes SQL whose parameters go by position."""

    @abstractmethod
    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that has ON CONFLICT."""

    @abstractmethod
    def greatest(self, *values: Any) -> ColumnElement[Any]:
        """The largest of values that are not NULL."""

    @abstractmethod
    def bytes_in(self, text: "sa.SQLColumnExpression[str | None]") -> ColumnElement[int]: ...

    @abstractmethod
    def rows(self, json: ColumnElement[str], **columns: TypeEngine[Any]) -> sa.Subquery:
        """A JSON array of arrays as a table, so that one statement serves any number of rows."""

    def among(self, column: Any, values: "sa.Select[Any]") -> ColumnElement[bool]:
        """IN, for the first column of an index. For a later one, use `look_up`."""
        condition: ColumnElement[bool] = column.in_(values)
        return condition

    def look_up(
        self, query: "sa.Select[*tuple[Any, ...]]", column: Any, values: sa.Subquery
    ) -> sa.Subquery:
        """The rows of `query` whose `column` has one of `values`, each found by an index."""
        return query.where(column.in_(sa.select(values))).subquery()

    def delete_looked_up(
        self, table: sa.Table, which: ColumnElement[bool], column: Any, values: sa.Subquery
    ) -> sa.Delete:
        """Deletes the rows that `look_up` would find."""
        return table.delete().where(which, column.in_(sa.select(values)))

    # The change feed

    @abstractmethod
    def commit_mark(self, marks: ColumnElement[int]) -> ColumnElement[int]:
        """What the current transaction writes into the column `marks`."""

    @abstractmethod
    def feed_position(self, connection: Connection, marks: ColumnElement[int]) -> Any:
        """A value that tells the marks committed so far from all later ones."""

    @abstractmethod
    def marked_between(
        self, marks: ColumnElement[int], old: Any, new: Any
    ) -> ColumnElement[bool] | None:
        """Whether a mark may have been committed between two positions. None if nobody can tell."""

    @abstractmethod
    def commits(self, connection: Connection) -> Iterator[bool]:
        """Yields every so often: whether another connection may have committed."""

    # A host's own transaction

    def write_probe(self, connection: Connection) -> Any:
        """Taken as a host's transaction begins, for `has_written`."""
        return None

    @abstractmethod
    def has_written(self, connection: Connection, probe: Any) -> bool: ...

    @abstractmethod
    def ensure_begun(self, connection: Connection) -> None: ...

    def guest_settings(self, own: Engine, wait: float) -> dict[str, str]:
        """What makes a host's connection find the same tables as `own`, and wait no longer."""
        return {}

    @contextmanager
    def with_settings(self, connection: Connection, settings: dict[str, str]) -> Iterator[None]:
        """After an error, the caller's rollback or savepoint puts the old settings back."""
        yield

    @abstractmethod
    def set_lock_wait(self, connection: Connection, wait: float) -> None:
        """Another `lock_wait`, for the rest of the transaction."""

    # A database that is Noticebar's alone: the standalone app's, or a backup

    @abstractmethod
    def engine_options(self, wait: float) -> dict[str, Any]: ...

    def set_up_engine(self, engine: Engine, wait: float) -> None:
        return

    def set_up_database(self, connection: Connection) -> None:
        return

    def after_bulk_load(self, connection: Connection, tables: Sequence[sa.Table]) -> None:
        return

    # For operators

    def file_at(self, url: URL) -> Path | None:
        """The database's file, unless a server keeps it."""
        return None

    @abstractmethod
    def name_at(self, url: URL) -> str:
        """Which database it is, without a password."""

    def check_server(self, connection: Connection) -> None:
        """Raise SetupError, with what to do, if Noticebar cannot keep its data here."""
        return

    @abstractmethod
    def check_writable(self, connection: Connection) -> None:
        """Raise SetupError, with what to do, if a write would fail. It changes no data."""

    def connection_limit(self, connection: Connection) -> int | None:
        return None
