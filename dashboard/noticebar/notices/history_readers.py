"""Background work that is given each line of the delivery log exactly once.

A reader remembers the last serial that it has read. On PostgreSQL a lower one may be committed
later, so it also remembers the gaps that it has passed, and looks into them again.
"""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection, Row
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.core import clock, jobs
from noticebar.core.runtime import runtime
from noticebar.db.dialects import dialect_of
from noticebar.db.prepared import as_rows
from noticebar.db.tables import Model
from noticebar.notices.history import history

#: A gap that stays empty for so long was rolled back or erased.
_LONGEST_TRANSACTION = timedelta(days=1)
_SIGN_OF_LIFE_EVERY = timedelta(hours=1)


class ReaderRow(Model):
    __tablename__ = "noticebar_history_readers"

    name: Mapped[str] = mapped_column(sa.String(64), primary_key=True)
    #: SQLite reuses the serials of the newest lines if they are deleted, so a trigger lowers this.
    position: Mapped[int]
    #: A list of `_Gap`, as JSON.
    gaps: Mapped[str] = mapped_column(sa.Text)
    read_at: Mapped[datetime]


readers = ReaderRow.__table__
_LAST_SERIAL = sa.select(sa.func.coalesce(sa.func.max(history.c.serial), 0))


class _Gap(NamedTuple):
    first: int
    last: int
    #: The time of the line after it, in microseconds.
    at: int


@dataclass(frozen=True)
class Reader:
    name: str
    #: Its writes are committed together with the reader's position.
    handle: Callable[[Connection, Sequence[Row[Any]]], None]
    batch: int = 1_000
    #: An erasure waits for `handle`, and so finds whatever that has stored about the user.
    holds_lines: bool = False

    def read_new_lines(self) -> None:
        """A reader that has not been started begins at the log's first line."""
        while self._has_work():
            with runtime().database.write() as connection:
                if self._read_a_batch(connection) < self.batch:
                    return
            jobs.pause_between_batches()

    def start(self, at: datetime, lapses_after: timedelta) -> None:
        """Pass over the lines before `at`, unless the reader was in use until lately."""
        earlier = sa.select(history.c.serial).where(history.c.at < at)
        with runtime().database.write() as connection:
            is_new = self._add(connection)
            state = self._lock(connection)
            if is_new or state.read_at < at - lapses_after:
                last = connection.scalar(earlier.order_by(history.c.serial.desc()).limit(1))
                self._save(connection, max(last or 0, state.position), [])

    def _has_work(self) -> bool:
        """It only reads, so that an idle site takes no write lock."""
        with runtime().database.read() as connection:
            state = connection.execute(self._state()).first()
            if state and abs(clock.now() - state.read_at) >= _SIGN_OF_LIFE_EVERY:
                return True
            if connection.scalar(_LAST_SERIAL) > (state.position if state else 0):
                return True
            gaps = _gaps_of(state) if state else []
            return bool(gaps and connection.execute(_lines_in(connection, gaps).limit(1)).first())

    def _read_a_batch(self, connection: Connection) -> int:
        def fetch(lines: sa.Select[Any]) -> Sequence[Row[Any]]:
            lines = lines.order_by(history.c.serial).limit(self.batch)
            if self.holds_lines:
                # A line that is being erased becomes a gap.
                lines = lines.with_for_update(read=True, skip_locked=True, of=history)
            return connection.execute(lines).all()

        self._add(connection)
        state = self._lock(connection)
        position, gaps = state.position, _gaps_of(state)
        late = fetch(_lines_in(connection, gaps)) if gaps else []
        gaps = _without(gaps, [line.serial for line in late])
        if len(late) < self.batch:
            too_old = clock.to_microseconds(clock.now() - _LONGEST_TRANSACTION)
            gaps = [gap for gap in gaps if gap.at > too_old]
        new = fetch(history.select().where(history.c.serial > position))
        for line in new:
            if line.serial > position + 1 and not dialect_of(connection).writers_take_turns:
                gaps.append(_Gap(position + 1, line.serial - 1, clock.to_microseconds(line.at)))
            position = line.serial
        self.handle(connection, [*late, *new])
        self._save(connection, position, gaps)
        return max(len(late), len(new))

    def _add(self, connection: Connection) -> bool:
        insert = dialect_of(connection).insert(readers)
        first = insert.values(name=self.name, position=0, gaps="[]", read_at=clock.now())
        return bool(connection.scalar(first.on_conflict_do_nothing().returning(readers.c.name)))

    def _state(self) -> sa.Select[Any]:
        return readers.select().where(ReaderRow.name == self.name)

    def _lock(self, connection: Connection) -> Row[Any]:
        return connection.execute(self._state().with_for_update()).one()

    def _save(self, connection: Connection, position: int, gaps: list[_Gap]) -> None:
        update = readers.update().where(ReaderRow.name == self.name)
        connection.execute(
            update.values(position=position, gaps=as_rows(gaps), read_at=clock.now())
        )


def active_readers(connection: Connection) -> Sequence[str]:
    """Those that some process runs, which may have settings that this one lacks."""
    is_active = ReaderRow.read_at > clock.now() - 2 * _SIGN_OF_LIFE_EVERY
    return connection.scalars(sa.select(ReaderRow.name).where(is_active)).all()


def rewind_to_the_last_line(connection: Connection) -> None:
    """For a copy of the database, whose serials go on from the last line that it was given."""
    last = _LAST_SERIAL.scalar_subquery()
    connection.execute(readers.update().where(ReaderRow.position > last).values(position=last))


def _gaps_of(state: Row[Any]) -> list[_Gap]:
    # The position may have been lowered past some of them.
    return [_Gap(*gap) for gap in json.loads(state.gaps) if gap[1] < state.position]


def _lines_in(connection: Connection, gaps: list[_Gap]) -> sa.Select[Any]:
    ranges = dialect_of(connection).rows(
        sa.literal(as_rows(gap[:2] for gap in gaps)), first=sa.BigInteger(), last=sa.BigInteger()
    )
    return history.select().join(ranges, history.c.serial.between(ranges.c.first, ranges.c.last))


def _without(gaps: list[_Gap], sorted_serials: list[int]) -> list[_Gap]:
    left = []
    for first, last, at in gaps:
        inside = slice(bisect_left(sorted_serials, first), bisect_right(sorted_serials, last))
        for serial in [*sorted_serials[inside], last + 1]:
            if serial > first:
                left.append(_Gap(first, serial - 1, at))
            first = serial + 1
    return left
