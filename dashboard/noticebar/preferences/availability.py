"""Which channels some process has the settings for.

The database knows, because a process that only calls notify() has no channel's settings itself.
"""

from datetime import datetime, timedelta
from functools import partial

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.orm import Mapped, mapped_column

from noticebar.core import clock
from noticebar.core.runtime import Runtime, runtime
from noticebar.db import feed, turns
from noticebar.db.dialects import dialect_of
from noticebar.db.tables import Model

_ANNOUNCE_EVERY = timedelta(hours=1)
# Longer than any restart, and than the gap between two runs of a weekly `work --once`.
_LAPSES_AFTER = timedelta(days=8)


class AvailableChannelRow(Model):
    __tablename__ = "noticebar_available_channels"

    name: Mapped[str] = mapped_column(sa.String(64), primary_key=True)
    #: The start of the first process that had its settings. Older notices are not sent.
    set_up_at: Mapped[datetime]
    announced_at: Mapped[datetime]


class _ThisProcess:
    def __init__(self, _current: Runtime) -> None:
        self.set_up_at: dict[str, datetime] = {}
        self.announced_at: datetime | None = None

    def announce(self, _engine: object = None) -> None:
        now = clock.now()
        if self.announced_at and abs(now - self.announced_at) < _ANNOUNCE_EVERY:
            return
        # As a call writes: a commit from elsewhere would break a caller who is reading from SQLite.
        turns.write([], partial(self._write, now))
        self.announced_at = now
        feed.changed.disconnect(self.announce)

    def _write(self, now: datetime, connection: Connection) -> None:
        for name, at in self.set_up_at.items():
            # Never later than now, in case the clock was ahead when the process started.
            first = self.set_up_at[name] = min(at, now)
            stored = AvailableChannelRow.set_up_at
            earliest = sa.case((stored < first, stored), else_=sa.literal(first, stored.type))
            insert = dialect_of(connection).insert(AvailableChannelRow.__table__)
            connection.execute(
                insert.values(name=name, set_up_at=first, announced_at=now).on_conflict_do_update(
                    index_elements=["name"], set_={"set_up_at": earliest, "announced_at": now}
                )
            )


def offer(current: Runtime, channel: str) -> None:
    """This process, which is starting, has the channel's settings."""
    process = current.service(_ThisProcess)
    process.set_up_at[channel], process.announced_at = clock.now(), None
    # The tables may not exist yet, and a command runs no job: its first write announces it.
    feed.changed.connect(process.announce, current.database.engine)


def announce() -> None:
    """Tell the other processes what this one offers. It writes at most hourly."""
    runtime().service(_ThisProcess).announce()


def available_channels(connection: Connection) -> dict[str, datetime]:
    """When each was set up, by name."""
    current = runtime()
    here = current.service(_ThisProcess).set_up_at
    lapsed_at = clock.now() - min(_LAPSES_AFTER, current.settings.retention)
    return here | {
        row.name: min(row.set_up_at, here.get(row.name, row.set_up_at))
        for row in connection.execute(AvailableChannelRow.__table__.select())
        if row.announced_at > lapsed_at or row.name in here
    }
