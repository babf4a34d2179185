"""Cuts the mail's waits of minutes to seconds, by bringing due times forward in the database.

The nodes still plan, claim, write, send and record every mail themselves.
"""

from contextlib import suppress
from datetime import timedelta

from sqlalchemy.exc import SQLAlchemyError

from noticebar.channels.email.models import Stage, d, digests
from noticebar.core import clock
from noticebar.outbox import health
from noticebar.outbox.models import o, outbox

_LEASE = timedelta(seconds=10)


def keep_hurrying(database, crew):
    while crew.rests(0.5):
        # The faults hit this connection too.
        with suppress(SQLAlchemyError):
            _hurry(database)


def _hurry(database):
    now = clock.now()
    gathering = (d.cadence == "immediate") & (d.stage == Stage.PLANNED) & (d.due_at > now)
    put_off = (o.due_at > now) & (o.claim.is_(None) | (o.attempted_at < now - _LEASE))
    # Never two tables in one transaction, which could deadlock with a node's.
    for table, waiting in [(digests, gathering), (outbox, put_off)]:
        with database.write() as connection:
            connection.execute(table.update().where(waiting).values(due_at=now))
    with database.write() as connection:
        health.try_now(connection)
