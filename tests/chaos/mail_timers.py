"""Cuts the mail's waits of minutes to seconds, by bringing due times forward in the database.

The nodes still plan, claim, write, send and record every mail themselves.
"""

from contextlib import suppress
from datetime import timedelta

from sqlalchemy.exc import SQLAlchemyError

from noticebar.core import clock
from noticebar.deliveries.models import IS_PLANNED, DigestRow, digests
from noticebar.outbox import health
from noticebar.outbox.models import OutboxRow, outbox

_LEASE = timedelta(seconds=10)


def keep_hurrying(database, crew):
    while crew.rests(0.5):
        # The faults hit this connection too.
        with suppress(SQLAlchemyError):
            _hurry(database)


def _hurry(database):
    now = clock.now()
    gathering = IS_PLANNED & (DigestRow.cadence == "immediate") & (DigestRow.due_at > now)
    is_free = OutboxRow.claim.is_(None) | (OutboxRow.attempted_at < now - _LEASE)
    put_off = (OutboxRow.due_at > now) & is_free
    # Never two tables in one transaction, which could deadlock with a node's.
    for table, waiting in [(digests, gathering), (outbox, put_off)]:
        with database.write() as connection:
            connection.execute(table.update().where(waiting).values(due_at=now))
    with database.write() as connection:
        health.try_now(connection)
