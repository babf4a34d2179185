"""What a queued command did to the users to whom somebody other than its caller applied it."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.core import jobs
from noticebar.core.runtime import runtime
from noticebar.db import feed, turns
from noticebar.notices.outcomes import Outcome, Status
from noticebar.notices.pending_rows import ROWS_PER_STEP
from noticebar.notices.pending_tables import QueuedResult

#: Each user's outcome of a notice, or the number of notices that a change has changed.
Result = dict[str, Outcome] | int


def leave(connection: Connection, command_id: str, user_ids: Sequence[str], result: Result) -> None:
    # A count is of all these users, and the first has it.
    by_user = result if isinstance(result, dict) else {user_ids[0]: result}
    rows = [
        {"topic": feed.topic_of(each), "result": json.dumps(by_user.get(each, 0))}
        for each in user_ids
    ]
    connection.execute(sa.insert(QueuedResult).values(command_id=command_id), rows)


def without_one(connection: Connection, command_id: str, user_ids: Sequence[str]) -> list[str]:
    """Those of the users who have no result yet."""
    theirs = sa.select(QueuedResult.topic).where(QueuedResult.command_id == command_id)
    topics = {feed.topic_of(each): each for each in user_ids}
    found = set(connection.scalars(theirs.where(QueuedResult.topic.in_(topics))))
    return [each for topic, each in topics.items() if topic not in found]


def take(command_id: str, user_ids: Sequence[str]) -> Iterator[Result]:
    """Give and delete them, once the command has been applied to all its users."""
    columns = (QueuedResult.serial, QueuedResult.topic, QueuedResult.result)
    some = sa.select(*columns).where(QueuedResult.command_id == command_id).limit(ROWS_PER_STEP)
    users: dict[int, str] = {}
    while True:
        with runtime().database.read() as connection:
            rows = connection.execute(some).all()
        if not rows:
            return
        users = users or {feed.topic_of(each): each for each in user_ids}
        for row in rows:
            left = json.loads(row.result)
            is_count = isinstance(left, int)
            yield left if is_count else {users[row.topic]: Outcome(Status(left[0]), *left[1:])}
        turns.write([], partial(_delete, [row.serial for row in rows]))
        jobs.pause_between_batches()


def _delete(serials: Sequence[int], connection: Connection) -> None:
    connection.execute(sa.delete(QueuedResult).where(QueuedResult.serial.in_(serials)))
