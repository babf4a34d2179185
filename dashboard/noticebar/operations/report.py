"""Each process writes down its counters, its sockets and how its jobs are, for the others."""

import threading
from collections import Counter
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection
from sqlalchemy.orm import QueryableAttribute

from noticebar.core import clock, jobs
from noticebar.core.ids import new_id
from noticebar.core.runtime import Runtime, runtime
from noticebar.db.dialects import dialect_of
from noticebar.live import hub
from noticebar.operations.models import HeartbeatRow, ProcessRow, counters, heartbeats, processes

#: Long enough for a `noticebar work --once` that cron runs every minute.
HEARTBEAT_LASTS = timedelta(minutes=2)
PROCESS_LASTS = timedelta(seconds=45)
_WHEN_IDLE_EVERY = timedelta(seconds=15)

Counts = Counter[tuple[str, str]]


class _Reporter:
    def __init__(self, current: Runtime) -> None:
        self._runtime = current
        self._id = new_id()
        self._one_at_a_time = threading.Lock()
        self._reported: Counts = Counter()
        self._last_state: object = None
        self._last_at = clock.now()

    def report(self, *, leaving: bool = False) -> None:
        with self._one_at_a_time:
            now, counts = clock.now(), self._runtime.counts.copy()
            news = counts - self._reported
            wellness = jobs.wellness(self._runtime)
            wellness.pop(JOB.name, None)
            sockets = hub.open_sockets(self._runtime)
            state = (wellness, sockets, leaving)
            is_recent = abs(now - self._last_at) < _WHEN_IDLE_EVERY
            if not news and state == self._last_state and is_recent:
                return
            with self._runtime.database.write() as connection:
                _add(connection, news)
                _beat(connection, wellness, now)
                self._sign(connection, sockets, now if leaving else now + PROCESS_LASTS)
            self._reported, self._last_state, self._last_at = counts, state, now

    def _sign(self, connection: Connection, sockets: int, alive_until: datetime) -> None:
        values = {"sockets": sockets, "alive_until": alive_until}
        insert = dialect_of(connection).insert(processes).values(id=self._id, **values)
        connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))
        # What is far ahead was written while a clock was wrong.
        day = timedelta(days=1)
        is_recent = ProcessRow.alive_until.between(alive_until - day, alive_until + day)
        connection.execute(sa.delete(ProcessRow).where(~is_recent))


# Both of these write their rows in sorted order, so two processes cannot deadlock.


def _add(connection: Connection, news: Counts) -> None:
    if news:
        rows = [(metric, str(label), total) for (metric, label), total in sorted(news.items())]
        insert = dialect_of(connection).insert(counters).values(rows)
        added = {"total": counters.c.total + insert.excluded.total}
        connection.execute(
            insert.on_conflict_do_update(index_elements=["metric", "label"], set_=added)
        )


def _beat(connection: Connection, wellness: dict[str, bool], now: datetime) -> None:
    if wellness:
        rows = [(job, now + HEARTBEAT_LASTS * well) for job, well in sorted(wellness.items())]
        insert = dialect_of(connection).insert(heartbeats).values(rows)
        # It is enough that some process does the job.
        stored, new = HeartbeatRow.well_until, insert.excluded.well_until
        latest = sa.case((holds_at(stored, now) & (stored > new), stored), else_=new)
        connection.execute(
            insert.on_conflict_do_update(index_elements=["job"], set_={"well_until": latest})
        )
        # A process that works runs every job, so any other belongs to an earlier release.
        unknown = HeartbeatRow.job.not_in(wellness) & ~holds_at(stored, now)
        connection.execute(sa.delete(HeartbeatRow).where(unknown))


def holds_at(until: QueryableAttribute[datetime], now: datetime) -> ColumnElement[bool]:
    """A time that lies further ahead than any report lasts was written by a wrong clock."""
    return (until > now) & (until < now + 5 * HEARTBEAT_LASTS)


def report() -> None:
    runtime().service(_Reporter).report()


def report_leaving() -> None:
    runtime().service(_Reporter).report(leaving=True)


JOB = jobs.Job("report", 2, report, in_every_process=True)
