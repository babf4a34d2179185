"""Sends the scheduled notices that are due, a little in each transaction.

A row is deleted in the transaction that stores its notice, so no race or crash can send it twice.
"""

import json
import logging
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.core import clock, jobs
from noticebar.core.runtime import runtime
from noticebar.db import feed, turns
from noticebar.db.dialects import Dialect
from noticebar.db.failures import named_reason_of
from noticebar.db.prepared import NOW, Prepared, as_rows, param
from noticebar.notices import history, pending, scheduled
from noticebar.notices.commands import Notify, from_json
from noticebar.notices.outcomes import Status
from noticebar.notices.pending_rows import slices
from noticebar.notices.scheduled import ScheduledRow

log = logging.getLogger("noticebar")

# Either limit keeps a transaction to about a twentieth of a second.
ROWS_PER_BATCH = 500
CALLS_PER_BATCH = 40
_RETRY_AFTER = timedelta(minutes=1)


def send_due() -> None:
    while batch := _next_batch():
        _send(batch)
        jobs.pause_between_batches()


def _next_batch() -> list[Any]:
    with runtime().database.read() as connection:
        rows = _due(connection, now=clock.now(), limit=ROWS_PER_BATCH)
    return list(chain.from_iterable(islice(_calls_in(rows), CALLS_PER_BATCH)))


def _calls_in(rows: Sequence[Any]) -> Any:
    return (list(call) for _, call in groupby(rows, attrgetter("call_id")))


def _send(batch: Sequence[Any], wait: float | None = None) -> None:
    """A batch that fails is halved, so that a locked user holds up nobody else."""
    user_ids = list({row.user_id for row in batch})
    try:
        # A resolve() that is still in the queue came first, and cancels its notice.
        pending.catch_up(user_ids, wait=wait)
        turns.write(user_ids, partial(_store, batch, user_ids), wait)
    except Exception as error:
        if len(user_ids) == 1:
            _postpone(batch, named_reason_of(error))
            return
        for half in slices(user_ids, (len(user_ids) + 1) // 2):
            jobs.pause_between_batches()
            # Once a lock has been waited for in vain, it is not waited for again.
            _send([row for row in batch if row.user_id in half], wait=0)


def _store(batch: Sequence[Any], user_ids: Sequence[str], connection: Connection) -> None:
    feed.lock_users(connection, user_ids)
    # Another process may have sent, cancelled or moved some meanwhile.
    claimed = _claim(connection, rows=_names(batch))
    for call in _calls_in(sorted(claimed, key=attrgetter("due_at", "serial"))):
        first, theirs = call[0], [row.user_id for row in call]
        actor = first.actor_id and {"id": first.actor_id, "name": first.actor_name}
        event = from_json(json.loads(first.event) | {"user_ids": theirs, "actor": actor})
        assert isinstance(event, Notify)
        if event.expires_at and event.expires_at <= clock.now():
            subjects = [(each, None, event.kind, event.key, event.group_key) for each in theirs]
            history.record(connection, subjects, "expired")
            continue
        if event.dedupe_key is not None:
            scheduled.free_dedupe_key(connection, event.dedupe_key, theirs)
        pending.execute(connection, event, theirs)


def _postpone(batch: Sequence[Any], reason: str) -> None:
    log.error("A scheduled notice failed, and is tried again in a minute: %s", reason)
    runtime().counts["outcomes", Status.FAILED] += 1
    with runtime().database.write() as connection:
        for place, row in enumerate(batch):
            # A microsecond apart, to keep their order.
            again = clock.now() + _RETRY_AFTER + timedelta(microseconds=place)
            this = (ScheduledRow.serial == row.serial) & (ScheduledRow.call_id == row.call_id)
            connection.execute(sa.update(ScheduledRow).where(this).values(due_at=again))


def _names(batch: Sequence[Any]) -> str:
    return as_rows((row.serial, row.call_id) for row in batch)


@Prepared
def _due(sql: Dialect) -> sa.Executable:
    return (
        sa.select(ScheduledRow.serial, ScheduledRow.user_id, ScheduledRow.call_id)
        .where(ScheduledRow.due_at <= NOW)
        .order_by(ScheduledRow.due_at, ScheduledRow.serial)
        .limit(param("limit", sa.Integer))
    )


@Prepared
def _claim(sql: Dialect) -> sa.Executable:
    table = scheduled.scheduled
    rows = sql.rows(param("rows", sa.Text), serial=sa.BigInteger(), call_id=sa.Text())
    return (
        table.delete()
        .where(ScheduledRow.serial.in_(sa.select(rows.c.serial)))
        # SQLite uses a deleted row's serial again.
        .where(ScheduledRow.call_id.in_(sa.select(rows.c.call_id)))
        .returning(*table.c)
    )
