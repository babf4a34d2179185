"""Keeps one connection out of the pool between uses: the trip costs more than most queries."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, Engine


class Spare:
    """For an SQLite file, whose connections need no check and whose pool makes nobody wait."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # A list, since pop() and append() need no lock.
        self.idle: list[Connection] = []

    @contextmanager
    def lend(self) -> Iterator[Connection]:
        try:
            connection = self.idle.pop()
        except IndexError:
            connection = self._engine.connect()
        try:
            yield connection
            connection.rollback()
        except BaseException:
            connection.close()
            raise
        if self.idle or connection.invalidated:
            connection.close()
        else:
            self.idle.append(connection)

    def give_back(self) -> None:
        with suppress(IndexError):
            while True:
                self.idle.pop().close()
