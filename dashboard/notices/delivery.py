"""Turns one event into a notice for each of its users, in a fixed number of statements."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from sqlalchemy import Connection

from dashboard.core import clock, feed
from dashboard.core.database import after_commit
from dashboard.core.ids import new_ids
from dashboard.core.prepared import as_rows, as_users
from dashboard.core.runtime import runtime
from dashboard.notices import history, signals, upserts
from dashboard.notices.event import Event
from dashboard.notices.kinds import kind_named
from dashboard.notices.outcomes import Outcome, Status
from dashboard.preferences.wishes import Wish, wishes


@dataclass(slots=True)
class _Delivery:
    """The event on its way to one user."""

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


def deliver(connection: Connection, event: Event) -> dict[str, Outcome]:
    versions = feed.touch(connection, event.user_ids)
    now = clock.now()
    # In the order of the indexes, so that a large batch visits each of their pages once.
    deliveries = {
        user_id: _Delivery(user_id, versions[user_id], notice_id)
        for user_id, notice_id in zip(sorted(versions), sorted(new_ids(len(versions))), strict=True)
    }
    kind = kind_named(event.kind)
    values = {
        **vars(event),
        "now": now,
        "category": kind.category,
        "priority": kind.priority(event.data),
        "window_start": now - kind.window,
    }

    first_time = _first_time(connection, event, deliveries, now)
    wanted = _wanted(connection, event, kind.category, first_time)
    if wanted:
        _store(connection, event, wanted, values)
    if event.dedupe_key is not None:
        _point_dedupe_keys_at_their_notices(connection, event, first_time)
    outcomes = _report(connection, event, deliveries, values)
    return {user_id: outcomes[user_id] for user_id in versions}


def _first_time(
    connection: Connection, event: Event, deliveries: dict[str, _Delivery], now: datetime
) -> dict[str, _Delivery]:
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


def _wanted(
    connection: Connection, event: Event, category: str, deliveries: dict[str, _Delivery]
) -> dict[str, _Delivery]:
    from_app = event.origin == "app"
    for user_id, wish in wishes(connection, deliveries, category, event.group_key).items():
        delivery = deliveries[user_id]
        delivery.in_app, delivery.mail = wish.in_app, from_app and wish.email != "off"
        if not wish.in_app:
            delivery.reason = _why_not_shown(wish, category)
            if from_app and wish.wants_nothing:
                delivery.settle(Status.MUTED, None)
        elif from_app and not delivery.mail:
            delivery.reason = f"e-mail is off for the category {category}"
    return _unsettled(deliveries)


def _why_not_shown(wish: Wish, category: str) -> str:
    if wish.group_muted:
        return "the user muted its group"
    if wish.wants_nothing:
        return f"in-app and e-mail are off for the category {category}"
    return f"in-app is off for the category {category}, so it is not shown"


def _store(
    connection: Connection, event: Event, deliveries: dict[str, _Delivery], values: dict[str, Any]
) -> None:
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
            **values,
        )
        upsert, on_conflict = upserts.collapse_into_group, Status.COLLAPSED
    else:
        upsert, on_conflict = upserts.insert, Status.CREATED

    reason = "a notice already holds its key" if on_conflict is Status.DUPLICATE else None
    for user_id, notice_id in upsert(connection, rows=rows, **values):
        delivery = deliveries[user_id]
        if notice_id == delivery.new_id:
            delivery.settle(Status.CREATED, notice_id)
        else:
            delivery.settle(on_conflict, notice_id, reason)


def _point_dedupe_keys_at_their_notices(
    connection: Connection, event: Event, deliveries: dict[str, _Delivery]
) -> None:
    if moved := [each for each in deliveries.values() if each.notice_id != each.new_id]:
        rows = as_rows((each.user_id, each.notice_id) for each in moved)
        upserts.repoint_dedupe_key(
            connection, rows=rows, dedupe_key=event.dedupe_key, now=clock.now()
        )


def _report(
    connection: Connection, event: Event, deliveries: dict[str, _Delivery], values: dict[str, Any]
) -> dict[str, Outcome]:
    settled = deliveries.values()
    rows = as_rows((each.user_id, each.status, each.notice_id, each.reason) for each in settled)
    history.record_event(connection, rows=rows, **values)
    created = (
        (each.user_id, each.notice_id, event.kind, event.key, event.group_key)
        for each in settled
        if each.status is Status.CREATED
    )
    signals.send_after_commit(connection, signals.notice_created, created)
    outcomes = {
        each.user_id: Outcome(each.status, each.notice_id) for each in settled if each.status
    }
    if signals.event_settled.receivers:
        send = partial(signals.event_settled.send, runtime().app, event=event, outcomes=outcomes)
        after_commit(connection, send)
    return outcomes


def _unsettled(deliveries: dict[str, _Delivery]) -> dict[str, _Delivery]:
    return {user_id: each for user_id, each in deliveries.items() if each.status is None}
