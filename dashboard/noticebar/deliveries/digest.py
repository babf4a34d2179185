"""A digest in the outbox: `fill` decides what it holds, and `record` notes what became of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock, jobs
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.database import after_commit
from noticebar.deliveries import causes
from noticebar.deliveries.candidates import Candidate, Deliveries, Sendable
from noticebar.deliveries.models import (
    IS_OPEN,
    DeliveryRow,
    DeliveryState,
    DigestRow,
    Stage,
    digests,
)
from noticebar.deliveries.recipients import Known, look_up
from noticebar.outbox.channel import Item
from noticebar.outbox.models import State
from noticebar.preferences.effective import CHANNEL_OFF, GROUP_MUTED
from noticebar.preferences.store import profile_of

if TYPE_CHECKING:
    from noticebar.deliveries.channel import DigestChannel

_LEFTOVERS_AT_A_TIME = 20


@dataclass
class Contents:
    """What a channel composes its message from."""

    id: str
    known: Known
    address: str
    cadence: str
    listed: list[Candidate] = field(default_factory=list)
    total: int = 0
    #: How many of the total wait for a later message.
    left_over: int = 0


def fill(channel: "DigestChannel[Any]", item: Item) -> Contents | datetime | None:
    """What is still to be sent, or the time until which it has to wait, or None for nothing."""
    now = clock.now()
    with runtime().database.read() as connection:
        digest = connection.execute(digests.select().where(DigestRow.id == item.id)).first()
        profile = profile_of(connection, item.user_id)
        earliest = max(now, channel.not_before(connection, item.user_id, item.id) or now)
    if digest is None:
        return None
    if (later := profile.after_quiet_hours(earliest)) > now:
        return later
    if digest.stage != Stage.QUEUED:
        finish(channel, item.user_id, item.id)
        # The outbox is trying a failed digest again. It takes back what no later one has taken.
        hold = partial(Deliveries.move, state=DeliveryState.HELD, digest_id=item.id)
        _for_each_batch(channel, item.user_id, item.id, hold, DeliveryState.UNDELIVERED)

    known = look_up(item.user_id)
    address, obstacle = address_or_obstacle(channel, known)
    contents = Contents(item.id, known, address, digest.cadence)

    def add(batch: Deliveries, held: list[Candidate]) -> None:
        wanted = still_wanted(batch, batch.filter_sendable(held), digest.cadence, obstacle)
        kept = [each.candidate for each in wanted]
        batch.note_rendering(kept)
        contents.listed, left_over = channel.choose(contents.listed + kept)
        later = channel.earliest_repeat(digest.cadence, now, profile)
        batch.reschedule((each, later) for each in left_over)
        contents.total += len(kept)
        contents.left_over += len(left_over)

    _for_each_batch(channel, item.user_id, item.id, add)
    return contents if contents.total else None


def address_or_obstacle(channel: "DigestChannel[Any]", known: Known) -> tuple[str, str | None]:
    if not (given := channel.address_for(known.recipient)):
        return "", causes.NO_ADDRESS(label=str(channel.label))
    address = channel.valid_address(given)
    return (address, None) if address else ("", causes.BAD_ADDRESS())


def still_wanted(
    batch: Deliveries, sendable: list[Sendable], cadence: str, obstacle: str | None = None
) -> list[Sendable]:
    channel, kept, moved = batch.channel, [], []
    skipped: list[tuple[Candidate, str]] = []
    for each in sendable:
        candidate, preferences = each.candidate, each.preferences
        choice, category = preferences.choice(channel.name), candidate.notice.category
        if choice.cadence != cadence:
            moved.append((candidate, clock.now()))
        elif preferences.group_muted:
            skipped.append((candidate, GROUP_MUTED()))
        elif not choice.enabled:
            skipped.append((candidate, CHANNEL_OFF(label=str(channel.label), category=category)))
        elif obstacle:
            skipped.append((candidate, obstacle))
        else:
            kept.append(each)
    batch.reschedule(moved)
    batch.skip(skipped)
    return kept


def record(
    connection: Connection,
    channel: "DigestChannel[Any]",
    item: Item,
    state: State | None,
    answer: str,
) -> None:
    """This only closes the digest. It may hold any number of deliveries, so they follow after."""
    report, now = report_on(item, state, answer), clock.now()

    def log_deferral(batch: Deliveries, held: list[Candidate]) -> None:
        note_result(batch, held, State.WAITING, {item.id: report}, now)

    if state is State.WAITING:
        # Once is enough: the outbox has the latest answer.
        if item.attempts == 1:
            log = partial(_for_each_batch, channel, item.user_id, item.id, log_deferral)
            after_commit(connection, log)
        return
    closed = {"stage": state, "report": report, "due_at": now, "changed_at": now}
    changes = closed if state else dropped(now) | {"waiting_since": now}
    connection.execute(digests.update().where(DigestRow.id == item.id).values(changes))
    after_commit(connection, partial(finish, channel, item.user_id, item.id))


def report_on(item: Item, state: State | None, answer: str) -> str:
    which = {"purpose": item.purpose, "id": item.id}
    if state is State.SENT:
        return causes.SENT_IN(**which)
    return causes.NOT_TAKEN(**which, answer=answer)


def dropped(now: datetime) -> dict[str, Any]:
    """The changes that give up a digest and free its period."""
    return {"stage": Stage.DROPPED, "period": None, "due_at": now, "changed_at": now}


def finish(channel: "DigestChannel[Any]", user_id: str, digest_id: str) -> None:
    """Tell a closed digest's deliveries, and the delivery log, what became of it."""
    this = DigestRow.id == digest_id
    unfinished = digests.select().where(this, ~IS_OPEN, DigestRow.due_at.is_not(None))
    while True:
        with _locked(channel, user_id) as batch:
            if (digest := batch.connection.execute(unfinished).first()) is None:
                return
            held, more = batch.load(_in_digest(digest_id))
            _finish_batch(batch, digest, held)
            if not more:
                is_dropped = digest.stage == Stage.DROPPED
                end = digests.delete() if is_dropped else digests.update().values(due_at=None)
                batch.connection.execute(end.where(this))
                return
        jobs.pause_between_batches()


def _finish_batch(batch: Deliveries, digest: Any, held: list[Candidate]) -> None:
    now = clock.now()
    if digest.stage == Stage.DROPPED:
        batch.reschedule((each, min(digest.waiting_since, now)) for each in held)
        return
    note_result(batch, held, State(digest.stage), {digest.id: digest.report}, digest.changed_at)


def note_result(
    batch: Deliveries, held: list[Candidate], state: State, reports: dict[str, str], at: datetime
) -> None:
    """Log and store what became of the deliveries of some messages, whose ids `reports` has."""
    outcome = getattr(batch.channel.outcomes, "deferred" if state is State.WAITING else state)
    carried = [each for each in held if each.rendered_fingerprint]
    for message_id, report in reports.items():
        batch.log([each for each in carried if each.digest_id == message_id], outcome, report)
    if state is State.WAITING:
        return
    if state is State.SENT:
        said = DeliveryRow.rendered_fingerprint
        batch.move(carried, DeliveryState.SENT, sent_at=at, sent_fingerprint=said)
    else:
        batch.move(carried, DeliveryState.UNDELIVERED, digest_id=DeliveryRow.digest_id)
    # These joined, or had news, after the message was rendered.
    batch.reschedule(
        (each, clock.now())
        for each in held
        if each.rendered_fingerprint != each.fingerprint()
        and (each.has_news or not each.rendered_fingerprint)
    )


def finish_leftovers(channel: "DigestChannel[Any]") -> None:
    """Those dropped by a change of preferences, or left by a worker that died."""
    closed = (DigestRow.stage != Stage.PLANNED) & (DigestRow.channel == channel.name)
    query = sa.select(DigestRow.user_id, DigestRow.id).where(
        closed, DigestRow.due_at <= clock.now()
    )
    while True:
        with runtime().database.read() as connection:
            rows = connection.execute(query.order_by("due_at").limit(_LEFTOVERS_AT_A_TIME)).all()
        for user_id, digest_id in rows:
            finish(channel, user_id, digest_id)
        if len(rows) < _LEFTOVERS_AT_A_TIME:
            return
        jobs.pause_between_batches()


def _for_each_batch(
    channel: "DigestChannel[Any]",
    user_id: str,
    digest_id: str,
    handle: Callable[[Deliveries, list[Candidate]], None],
    state: str = DeliveryState.HELD,
) -> None:
    after: str | None = ""
    while True:
        with _locked(channel, user_id) as batch:
            found, after = batch.load(
                _in_digest(digest_id, state) & (DeliveryRow.notice_id > after)
            )
            handle(batch, found)
        if after is None:
            return
        jobs.pause_between_batches()


@contextmanager
def _locked(channel: "DigestChannel[Any]", user_id: str) -> Iterator[Deliveries]:
    with runtime().database.write() as connection:
        feed.lock_users(connection, [user_id])
        yield Deliveries(connection, channel)


def _in_digest(digest_id: str, state: str = DeliveryState.HELD) -> ColumnElement[bool]:
    return (DeliveryRow.digest_id == digest_id) & (DeliveryRow.state == state)
