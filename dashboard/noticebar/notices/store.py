"""Turns events into a notice for each of their users, in a fixed number of statements each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from sqlalchemy import Connection

from noticebar.core import clock
from noticebar.core.ids import new_ids
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.database import after_commit
from noticebar.db.prepared import as_rows, as_users
from noticebar.notices import history, signals, upserts
from noticebar.notices.event import Event
from noticebar.notices.kinds import Kind, kind_named
from noticebar.notices.outcomes import Outcome, Status
from noticebar.preferences.wishes import Wish, wishes


@dataclass(slots=True)
class _Delivery:
    """An event on its way to one user."""

    event: Event
    user_id: str
    version: int
    new_id: str
    notice_id: str | None = None
    in_app: bool = True
    mail: bool = False
    status: Status | None = None
    reason: str | None = None

    def settle(self, status: Status, notice_id: str | None, reason: str | None = None) -> None:
        self.status, self.notice_id, self.reason = status, notice_id, reason or self.reason


#: By user.
_Deliveries = dict[str, _Delivery]


def deliver(connection: Connection, events: Sequence[Event]) -> list[dict[str, Outcome]]:
    """As if one after another. Events for different users share all statements that they can."""
    return [each for run in _without_repeats(events) for each in _deliver_run(connection, run)]


def _without_repeats(events: Iterable[Event]) -> Iterator[list[Event]]:
    """Runs that name each user once, since a user's second event must see the first."""
    run: list[Event] = []
    named: set[str] = set()
    for event in events:
        if not named.isdisjoint(event.user_ids):
            yield run
            run, named = [], set()
        run.append(event)
        named.update(event.user_ids)
    if run:
        yield run


def _deliver_run(connection: Connection, events: list[Event]) -> list[dict[str, Outcome]]:
    versions = feed.mark_changed(
        connection, [user_id for event in events for user_id in event.user_ids]
    )
    now = clock.now()
    # In the order of the indexes, so that a large batch visits each of their pages once.
    ids = iter(sorted(new_ids(len(versions))))
    planned = []
    asking: dict[tuple[str, str | None], _Deliveries] = defaultdict(dict)
    for event in events:
        kind = kind_named(event.kind)
        deliveries = {
            user_id: _Delivery(event, user_id, versions[user_id], next(ids))
            for user_id in sorted(set(event.user_ids))
        }
        first_time = _first_time(connection, event, deliveries, now)
        asking[kind.category, event.group_key] |= first_time
        planned.append((event, kind, deliveries, first_time))

    for (category, group_key), alike in asking.items():
        _apply_wishes(connection, category, group_key, alike)
    for event, kind, _, first_time in planned:
        if wanted := _unsettled(first_time):
            _store(connection, event, kind, wanted, now)
        if event.dedupe_key is not None:
            _point_dedupe_keys_at_their_notices(connection, event, first_time)
    _log(connection, (each for _, _, deliveries, _ in planned for each in deliveries.values()), now)
    return [_report(connection, event, deliveries) for event, _, deliveries, _ in planned]


def _first_time(
    connection: Connection, event: Event, deliveries: _Deliveries, now: datetime
) -> _Deliveries:
    if event.dedupe_key is None:
        return deliveries
    claims = upserts.claim_dedupe_key(
        connection,
        rows=as_rows((each.user_id, each.new_id) for each in deliveries.values()),
        dedupe_key=event.dedupe_key,
        now=now,
        forgotten_before=now - runtime().settings.retention,
    )
    for user_id, notice_id in claims:
        if notice_id != deliveries[user_id].new_id:
            deliveries[user_id].settle(
                Status.DUPLICATE, notice_id, "its dedupe key was seen before"
            )
    return _unsettled(deliveries)


def _apply_wishes(
    connection: Connection, category: str, group_key: str | None, deliveries: _Deliveries
) -> None:
    for user_id, wish in wishes(connection, deliveries, category, group_key).items():
        delivery = deliveries[user_id]
        from_app = delivery.event.origin == "app"
        delivery.in_app, delivery.mail = wish.in_app, from_app and wish.email != "off"
        if not wish.in_app:
            delivery.reason = _why_not_shown(wish, category)
            if from_app and wish.wants_nothing:
                delivery.settle(Status.MUTED, None)
        elif from_app and not delivery.mail:
            delivery.reason = f"e-mail is off for the category {category}"


def _why_not_shown(wish: Wish, category: str) -> str:
    if wish.group_muted:
        return "the user muted its group"
    if wish.wants_nothing:
        return f"in-app and e-mail are off for the category {category}"
    return f"in-app is off for the category {category}, so it is not shown"


def _store(
    connection: Connection, event: Event, kind: Kind, deliveries: _Deliveries, now: datetime
) -> None:
    values = vars(event) | {
        "now": now,
        "category": kind.category,
        "priority": kind.priority(event.data),
    }
    rows = as_rows(
        (each.user_id, each.new_id, each.version, each.in_app, each.mail)
        for each in deliveries.values()
    )
    # An index cannot read the clock, so a stale holder of the key or group lets go first.
    if event.key is not None:
        expired = upserts.release_expired_key(connection, users=as_users(deliveries), **values)
        history.record(connection, expired, "expired")
        upsert, on_conflict = upserts.keep_key_holder, Status.DUPLICATE
        if event.force:
            upsert, on_conflict = upserts.rewrite_key_holder, Status.REPLACED
    elif event.group_key is not None:
        upserts.close_stale_group(
            connection,
            users=as_users(deliveries),
            shown_to=as_users(each.user_id for each in deliveries.values() if each.in_app),
            window_start=now - kind.window,
            **values,
        )
        upsert, on_conflict = upserts.collapse_into_group, Status.COLLAPSED
    else:
        upserts.insert(connection, rows=rows, **values)
        for each in deliveries.values():
            each.settle(Status.CREATED, each.new_id)
        return

    reason = "a notice already holds its key" if on_conflict is Status.DUPLICATE else None
    for user_id, notice_id in upsert(connection, rows=rows, **values):
        delivery = deliveries[user_id]
        if notice_id == delivery.new_id:
            delivery.settle(Status.CREATED, notice_id)
        else:
            delivery.settle(on_conflict, notice_id, reason)


def _point_dedupe_keys_at_their_notices(
    connection: Connection, event: Event, deliveries: _Deliveries
) -> None:
    if moved := [each for each in deliveries.values() if each.notice_id != each.new_id]:
        rows = as_rows((each.user_id, each.notice_id) for each in moved)
        upserts.repoint_dedupe_key(
            connection, rows=rows, dedupe_key=event.dedupe_key, now=clock.now()
        )


def _log(connection: Connection, deliveries: Iterable[_Delivery], now: datetime) -> None:
    lines = (
        (
            each.user_id,
            each.notice_id,
            each.event.kind,
            each.event.key,
            each.event.group_key,
            each.event.dedupe_key,
            each.status,
            each.reason,
        )
        for each in deliveries
    )
    history.write(connection, rows=as_rows(lines), now=now)


def _report(connection: Connection, event: Event, deliveries: _Deliveries) -> dict[str, Outcome]:
    created = (
        (each.user_id, each.notice_id, event.kind, event.key, event.group_key)
        for each in deliveries.values()
        if each.status is Status.CREATED
    )
    signals.send_after_commit(connection, signals.notice_created, created)
    as_given = (deliveries[user_id] for user_id in event.user_ids)
    outcomes = {
        each.user_id: Outcome(each.status, each.notice_id) for each in as_given if each.status
    }
    if signals.event_settled.receivers:
        send = partial(signals.event_settled.send, runtime().app, event=event, outcomes=outcomes)
        after_commit(connection, send)
    return outcomes


def _unsettled(deliveries: _Deliveries) -> _Deliveries:
    return {user_id: each for user_id, each in deliveries.items() if each.status is None}
