"""Tells a closed digest's notices, and the delivery log, what became of it."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.channels.email.batches import (
    Item,
    locked,
    next_items,
    of_digest,
    remove_items,
)
from noticebar.channels.email.candidates import BATCH, look_again, record
from noticebar.channels.email.models import HELD, IS_OPEN, Stage, d, digests, i, items
from noticebar.core import clock, jobs
from noticebar.core.runtime import runtime
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import NOW, Prepared
from noticebar.notices.models import NoticeRow, notices

_OUTCOMES = {Stage.SENT: "mailed", Stage.REFUSED: "mail_refused", Stage.FAILED: "mail_failed"}


def settle_leftovers() -> None:
    """Those dropped by a change of preferences, or left by a worker that died."""
    while True:
        with runtime().database.read() as connection:
            closed = _unsettled(connection, now=clock.now())
        if not closed:
            return
        for user_id, digest_id in closed:
            settle(user_id, digest_id)
        jobs.pause_between_batches()


def settle(user_id: str, digest_id: str) -> None:
    which, this = of_digest(user_id, digest_id), d.id == digest_id
    while True:
        with locked([user_id]) as connection:
            unsettled = digests.select().where(this, ~IS_OPEN, d.due_at.is_not(None))
            if (digest := connection.execute(unsettled).first()) is None:
                return
            batch = next_items(connection, which)
            _settle_items(connection, digest, batch)
            if len(batch) < BATCH:
                done = digests.update().values(due_at=None)
                dropped = digest.stage == Stage.DROPPED
                connection.execute((digests.delete() if dropped else done).where(this))
                return
        jobs.pause_between_batches()


def purge() -> None:
    database = runtime().database
    too_old = d.due_at.is_(None) & (d.closed_at <= clock.now() - runtime().settings.retention)
    while True:
        with database.read() as connection:
            old = connection.execute(sa.select(d.user_id, d.id).where(too_old).limit(BATCH)).all()
        if not old:
            return
        users, ids = zip(*old, strict=True)
        with database.write() as connection:
            # In an erasure's order, so that the two cannot deadlock.
            connection.execute(items.delete().where(i.user_id.in_(users), i.digest_id.in_(ids)))
            connection.execute(digests.delete().where(d.id.in_(ids)))
        jobs.pause_between_batches()


def _settle_items(connection: Connection, digest: Any, batch: list[Item]) -> None:
    which = of_digest(digest.user_id, digest.id)
    present = [(item.candidate, item.fingerprint) for item in batch if item.candidate]
    # What it said of each notice that it carried. Others joined after it was written.
    carried = [(each, said) for each, said in present if said and digest.stage != Stage.DROPPED]
    done = {each.notice.id for each, said in carried if said == each.fingerprint()}
    since = digest.scheduled_at if digest.stage == Stage.DROPPED else clock.now()
    look_again(
        connection,
        (
            (each, None if each.notice.id in done else since)
            for each, _ in present
            if each.mail_due_at == HELD
        ),
    )
    if carried:
        record(connection, (each for each, _ in carried), _OUTCOMES[digest.stage], digest.report)
    if carried and digest.stage == Stage.SENT:
        connection.execute(
            notices.update()
            .where(NoticeRow.id == sa.bindparam("notice"))
            .values(mailed_at=digest.closed_at),
            [{"notice": each.notice.id, "mailed_fingerprint": said} for each, said in carried],
        )
    elif carried:
        for_a_retry = items.update().where(which, i.notice_id.in_(done))
        connection.execute(for_a_retry.values(undelivered=True))
    remove_items(connection, which, (item.notice_id for item in batch))


@Prepared
def _unsettled(sql: Dialect) -> sa.Executable:
    # By its stage and not `closed_at`, whose index holds every digest that was ever sent.
    query = sa.select(d.user_id, d.id).where(d.due_at <= NOW, d.stage != Stage.PLANNED.value)
    return query.order_by(d.due_at).limit(BATCH)
