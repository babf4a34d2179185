"""Puts each notice that is to be mailed into its reader's next digest, and queues those due.

A reader has one open digest for each cadence, which gathers notices until it is sent. So the
periods that were missed while the service or the mail server was down make one mail.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.channels.email.batches import locked
from noticebar.channels.email.candidates import BATCH, COLUMNS, Candidate, Wanted, look_again, sift
from noticebar.channels.email.models import HELD, IS_OPEN, PURPOSES, Stage, d, digests, items
from noticebar.channels.email.schedule import GATHERING, Cadence, Slot, after_quiet_hours, next_slot
from noticebar.core import clock, jobs
from noticebar.core.ids import new_id
from noticebar.core.runtime import runtime
from noticebar.db.dialects import Dialect, dialect_of
from noticebar.db.prepared import NOW, USER, Prepared, param
from noticebar.notices.models import NoticeRow
from noticebar.outbox import outbox
from noticebar.preferences.store import profile_of


def plan(set_up_at: datetime) -> None:
    now = clock.now()
    while True:
        with runtime().database.read() as connection:
            due = _notices_due(connection, now=now)
        if not due:
            return
        with locked({user_id for _, user_id in due}) as connection:
            # By id alone, so that no planner prefers the index of times.
            query = sa.select(*COLUMNS).where(NoticeRow.id.in_([notice_id for notice_id, _ in due]))
            found = map(Candidate.from_row, connection.execute(query))
            still_due = [each for each in found if each.mail_due_at and each.mail_due_at <= now]
            _gather(connection, sift(connection, still_due, set_up_at))
        if len(due) == BATCH:
            jobs.pause_between_batches()


def queue_due() -> None:
    database = runtime().database
    while True:
        with database.read() as connection:
            due = [digest_id for (digest_id,) in _digests_due(connection, now=clock.now())]
        if not due:
            return
        with database.write() as connection:
            queued = queue(connection, d.id.in_(due), d.due_at <= clock.now())
        # Either more are due, or another worker has these in hand.
        if queued in (0, BATCH):
            jobs.pause_between_batches()


def queue(connection: Connection, *which: sa.ColumnElement[bool], **changes: Any) -> int:
    planned = sa.select(d.id).where(d.stage == Stage.PLANNED, *which)
    claim = (
        digests.update()
        .where(d.id.in_(planned.with_for_update(skip_locked=True)))
        .values(stage=Stage.QUEUED, due_at=None, **changes)
        .returning(d.id, d.user_id, d.cadence)
    )
    claimed = connection.execute(claim).all()
    for digest_id, user_id, cadence in claimed:
        urgent = cadence == "immediate"
        outbox.queue(connection, PURPOSES[cadence], user_id, mail_id=digest_id, urgent=urgent)
    return len(claimed)


def plan_anew(connection: Connection, user_id: str) -> None:
    """The user's preferences changed: drop what was planned, for the job to plan again."""
    now = clock.now()
    planned = (d.user_id == user_id) & IS_OPEN & (d.stage == Stage.PLANNED)
    for digest in connection.execute(digests.select().where(planned)).all():
        # A digest that is overdue stays so, and the two minutes do not start again.
        at = digest.scheduled_at
        since = min(now, at - GATHERING if digest.cadence == "immediate" else at)
        dropped = {"stage": Stage.DROPPED, "period": None, "closed_at": now, "due_at": now}
        connection.execute(
            digests.update().where(planned, d.id == digest.id).values(**dropped, scheduled_at=since)
        )


def _gather(connection: Connection, wanted: Sequence[Wanted]) -> None:
    by_digest = defaultdict(list)
    for each in wanted:
        by_digest[each.candidate.notice.user_id, each.cadence].append(each)
    if not by_digest:
        return
    users = {user_id for user_id, _ in by_digest}
    query = sa.select(d.user_id, d.cadence, d.id).where(IS_OPEN, d.user_id.in_(users))
    already_open = {(row.user_id, row.cadence): row.id for row in connection.execute(query)}
    rows = []
    for (user_id, cadence), joining in by_digest.items():
        since = min(
            max(filter(None, [each.candidate.mail_due_at, each.free_since])) for each in joining
        )
        digest_id = already_open.get((user_id, cadence)) or _open(
            connection, user_id, cadence, since
        )
        shared = {"user_id": user_id, "digest_id": digest_id, "undelivered": False}
        rows += [shared | {"notice_id": each.candidate.notice.id} for each in joining]
    connection.execute(dialect_of(connection).insert(items).on_conflict_do_nothing(), rows)
    look_again(connection, ((each.candidate, HELD) for each in wanted))


def _open(connection: Connection, user_id: str, cadence: Cadence, since: datetime) -> str:
    profile = profile_of(connection, user_id)
    last = [Slot(*row) for row in _last_period(connection, user_id=user_id, cadence=cadence)]
    slot = next_slot(cadence, since, profile, last[0] if last else None)
    digest_id = new_id()
    values = {
        "id": digest_id,
        "user_id": user_id,
        "cadence": cadence,
        "period": slot.period,
        "stage": Stage.PLANNED,
        "scheduled_at": slot.at,
        "due_at": after_quiet_hours(slot.at, profile),
    }
    connection.execute(digests.insert(), values)
    return digest_id


@Prepared
def _notices_due(sql: Dialect) -> sa.Executable:
    query = sa.select(NoticeRow.id, NoticeRow.user_id).where(NoticeRow.mail_due_at <= NOW)
    return query.order_by(NoticeRow.mail_due_at).limit(BATCH)


@Prepared
def _digests_due(sql: Dialect) -> sa.Executable:
    query = sa.select(d.id).where(d.due_at <= NOW, d.stage == Stage.PLANNED.value)
    return query.order_by(d.due_at).limit(BATCH)


@Prepared
def _last_period(sql: Dialect) -> sa.Executable:
    return (
        sa.select(d.period, d.scheduled_at)
        .where(d.user_id == USER, d.cadence == param("cadence"), d.period.is_not(None))
        .order_by(d.period.desc())
        .limit(1)
    )
