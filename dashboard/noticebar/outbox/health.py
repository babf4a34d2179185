"""Whether the mail server takes mail, as all workers know it."""

import logging
from datetime import timedelta
from typing import Any

from blinker import Signal
from sqlalchemy import Connection, Row

from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.db.database import after_commit
from noticebar.outbox.models import outbox_state

log = logging.getLogger("noticebar")
_SHORTEST_WAIT, _LONGEST_WAIT = timedelta(seconds=30), timedelta(minutes=5)
#: A server that is out of reach for less is probably being restarted.
_WORTH_AN_ALARM = timedelta(minutes=30)

#: Sent after each attempt that shows that somebody must act, and when mail flows again.
alarm = Signal()
all_clear = Signal()


def read(connection: Connection) -> Row[Any]:
    return connection.execute(outbox_state.select()).one()


def lock(connection: Connection) -> Row[Any]:
    return connection.execute(outbox_state.select().with_for_update()).one()


def report_trouble(trouble: str, *, paused: bool) -> None:
    current, now = runtime(), clock.now()
    with current.database.write() as connection:
        before = lock(connection)
        since = before.trouble_since or now
        wait = min(max(now - since, _SHORTEST_WAIT), _LONGEST_WAIT)
        connection.execute(
            outbox_state.update().values(
                trouble=trouble, trouble_since=since, next_try_at=now + wait, paused=paused
            )
        )
        if paused or now - since >= _WORTH_AN_ALARM:
            after_commit(connection, lambda: alarm.send(current.app))
    log.error("Mail waits in the outbox. %s", trouble)


def report_recovery() -> None:
    current = runtime()
    well = dict.fromkeys(["trouble", "trouble_since", "next_try_at"])
    with current.database.write() as connection:
        connection.execute(outbox_state.update().values(**well, paused=False))
        after_commit(connection, lambda: all_clear.send(current.app))
    log.info("The mail server takes mail again")


def try_now(connection: Connection) -> None:
    troubled = outbox_state.c.trouble.is_not(None)
    connection.execute(outbox_state.update().where(troubled).values(next_try_at=clock.now()))
