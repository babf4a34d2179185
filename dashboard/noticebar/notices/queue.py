"""Commands that wait for their caller's commit.

Inside the caller's transaction a command is only inserted here. That locks no notice, so a slow
caller holds up nobody's clicks and two callers cannot deadlock. It is applied right after the
commit, or by the background work if the caller died in between.
"""

import json
import logging

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.core import jobs
from noticebar.core.ids import new_id
from noticebar.core.runtime import Runtime, runtime
from noticebar.db.feed import feed
from noticebar.db.prepared import Prepared
from noticebar.notices.commands import Command, apply_queued
from noticebar.notices.history import history
from noticebar.notices.models import events, notices, unread_counts
from noticebar.notices.outcomes import Status
from noticebar.notices.queue_table import queue
from noticebar.preferences.models import choices, muted_groups

log = logging.getLogger("noticebar")

_DELIVERY_TABLES = (feed, notices, unread_counts, events, history, choices, muted_groups)
# "Queued" is a promise, so a table that is missing or locked must show now, not after the commit.
_CAN_DELIVER = sa.select(
    *(sa.exists().select_from(table).where(sa.false()) for table in _DELIVERY_TABLES)
)
_WAITING = Prepared(lambda sql: sa.select(queue.c.id).order_by(queue.c.serial))


def add(connection: Connection, command: Command) -> str:
    connection.execute(_CAN_DELIVER)
    entry_id = new_id()
    text = json.dumps(command.model_dump(mode="json"))
    connection.execute(queue.insert(), {"id": entry_id, "command": text})
    return entry_id


def apply_after_commit(current: Runtime, entry_ids: list[str]) -> None:
    """Never raises: the caller's commit has succeeded, and the commands are safe in the queue."""
    try:
        # A context of its own, so that a signal's receiver gets a session of its own.
        with current.app.app_context():
            for entry_id in entry_ids:
                _apply(entry_id)
    except Exception:
        current.counts["outcomes", Status.FAILED] += 1
        log.exception("A queued command could not be applied yet; the background work will retry")


def apply_leftovers() -> None:
    with runtime().database.read() as connection:
        waiting = _WAITING(connection)
    for (entry_id,) in waiting:
        _apply(entry_id)
        jobs.pause_between_batches()


def _apply(entry_id: str) -> None:
    with runtime().database.write() as connection:
        apply_queued(connection, queue.c.id == entry_id)
