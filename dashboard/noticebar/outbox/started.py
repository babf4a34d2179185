"""When mail was first set up: the start of the first process that had the settings."""

from datetime import datetime

import sqlalchemy as sa

from noticebar.core import clock
from noticebar.core.runtime import Runtime, runtime
from noticebar.db import feed
from noticebar.db.tables import Instant
from noticebar.outbox import health

_mail = sa.table("noticebar_channels", sa.column("set_up_at", Instant))


class _Start:
    def __init__(self, current: Runtime) -> None:
        self._database = current.database
        self._at = clock.now()
        self._stored = False

    def store(self, _engine: object = None) -> None:
        if self._stored:
            return
        with self._database.write() as connection:
            health.lock(connection, "email")
            at = min(connection.scalar(sa.select(_mail.c.set_up_at)) or self._at, self._at)
            connection.execute(_mail.update().values(set_up_at=at))
        self._stored = True
        feed.changed.disconnect(self.store)


def note_start(current: Runtime) -> None:
    # The tables may not exist yet, and a command never runs a job: its first write stores it.
    feed.changed.connect(current.service(_Start).store, current.database.engine)


def set_up_at() -> datetime:
    """For a process that has the mail settings."""
    current = runtime()
    current.service(_Start).store()
    with current.database.read() as connection:
        at: datetime = connection.scalar(sa.select(_mail.c.set_up_at))
    return at
