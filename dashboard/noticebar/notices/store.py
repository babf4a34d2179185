"""Turns events into a notice for each of their users, in a fixed number of statements."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from hashlib import sha256

from sqlalchemy import Connection

from noticebar.core import clock
from noticebar.core.ids import new_ids
from noticebar.core.reasons import Cause, together
from noticebar.core.runtime import runtime
from noticebar.core.translation import N_
from noticebar.db import feed
from noticebar.db.database import after_commit
from noticebar.db.prepared import as_rows, as_users
from noticebar.notices import actors, history, scheduled, signals, upserts, used_kinds
from noticebar.notices.event import Event
from noticebar.notices.kinds import Kind, kind_named
from noticebar.notices.models import Priority
from noticebar.notices.outcomes import Outcome, Status
from noticebar.preferences.availability import available_channels
from noticebar.preferences.effective import effective_preferences

_SEEN_BEFORE = Cause("dedupe_key_seen", N_("its dedupe key was seen before"))
_KEY_HELD = Cause("key_held", N_("a notice already holds its key"))
_KEY_SCHEDULED = Cause("key_scheduled", N_("a notice with its key is already scheduled"))
_OWN_ACTION = Cause("own_action", N_("it is the user's own action"))


@dataclass(slots=True)
class _Copy:
    """One user's copy of an event, on its way to being stored."""

    event: Event
    user_id: str
    version: int
    new_id: str
    notice_id: str | None = None
    in_app: bool = True
    for_channels: bool = False
    status: Status | None = None
    reason: str | None = None

    def decide(self, status: Status, notice_id: str | None, reason: str | None = None) -> None:
        self.status, self.notice_id, self.reason = status, notice_id, reason or self.reason


#: By user.
_Copies = dict[str, _Copy]


def store_event(connection: Connection, event: Event, *alike: Event) -> dict[str, Outcome]:
    """Store `event`, and with it any others that have its `likeness` and other users."""
    events = {user_id: each for each in (event, *alike) for user_id in each.user_ids}
    is_for_later = event.send_at is not None and event.send_at > clock.now()
    if is_for_later:
        # Nothing that a tab shows will change, so nothing is pushed.
        feed.lock_users(connection, events)
        versions = dict.fromkeys(events, 0)
    else:
        versions = feed.mark_changed(connection, events)
    now, kind = clock.now(), kind_named(event.kind)
    used_kinds.record_use(connection, kind)
    # In the order of the indexes, so that a large batch visits each of their pages once.
    copies = {
        user_id: _Copy(events[user_id], user_id, versions[user_id], new_id)
        for user_id, new_id in zip(sorted(versions), sorted(new_ids(len(versions))), strict=True)
    }
    moves = event.force and event.send_at is not None
    if moves:
        scheduled.remove_by_dedupe_key(connection, event)
    first_time = _first_time(connection, event, copies, now)
    if moves and event.key is not None:
        scheduled.remove_by_key(connection, event.key, first_time)
    if is_for_later:
        _schedule(connection, event, first_time)
    else:
        _send(connection, event, kind, first_time, now)
    if event.dedupe_key is not None:
        _point_dedupe_keys_at_their_notices(connection, first_time)
    _log(connection, kind, copies, now)
    outcomes: dict[str, Outcome] = {}
    for each in (event, *alike):
        outcomes |= _report(connection, each, [copies[user_id] for user_id in each.user_ids])
    return outcomes


def _first_time(connection: Connection, event: Event, copies: _Copies, now: datetime) -> _Copies:
    if event.dedupe_key is None:
        return copies
    claims = upserts.claim_dedupe_key(
        connection,
        rows=as_rows(
            (each.user_id, each.new_id, each.event.dedupe_key) for each in copies.values()
        ),
        # It is remembered from when it is sent, however far off that is.
        now=max(now, event.send_at or now),
        forgotten_before=now - runtime().settings.retention,
    )
    for user_id, notice_id in claims:
        if notice_id != copies[user_id].new_id:
            copies[user_id].decide(Status.DUPLICATE, notice_id, _SEEN_BEFORE())
    return _undecided(copies)


def _schedule(connection: Connection, event: Event, copies: _Copies) -> None:
    added = scheduled.add(connection, event, copies)
    for user_id, copy in copies.items():
        if user_id in added:
            copy.decide(Status.SCHEDULED, None)
        else:
            copy.decide(Status.DUPLICATE, None, _KEY_SCHEDULED())


def _send(connection: Connection, event: Event, kind: Kind, copies: _Copies, now: datetime) -> None:
    if event.actor and (own := copies.get(event.actor.id)):
        own.decide(Status.MUTED, None, _OWN_ACTION())
    _apply_preferences(connection, event, kind, _undecided(copies))
    if wanted := _undecided(copies):
        _store(connection, event, kind, wanted, now)
        changed = [each for each in wanted.values() if each.status is not Status.DUPLICATE]
        if event.actor and changed:
            actors.add(connection, event.actor, [str(each.notice_id) for each in changed])


def _is_sticky(event: Event, kind: Kind) -> bool:
    # The kind may have become sticky while the event waited.
    return kind.sticky and event.can_end


def _apply_preferences(connection: Connection, event: Event, kind: Kind, copies: _Copies) -> None:
    category, sticky = kind.category, _is_sticky(event, kind)
    # Most notices need no answer to this, and so no query.
    available = cache(partial(available_channels, connection))
    found = effective_preferences(connection, copies, category, None if sticky else event.group_key)
    for user_id, wanted in found.items():
        copy = copies[user_id]
        copy.in_app = wanted.in_app or sticky
        copy.for_channels = event.use_channels and wanted.needs_a_channel(available)
        if copy.in_app == wanted.in_app and (event.use_channels or not wanted.in_app):
            copy.reason = wanted.explain(category, copy.for_channels)
        if not (copy.in_app or copy.for_channels or event.always_store):
            copy.decide(Status.MUTED, None)


def _store(
    connection: Connection, event: Event, kind: Kind, copies: _Copies, now: datetime
) -> None:
    is_sticky = _is_sticky(event, kind)
    priorities = {
        data: (Priority.STICKY if is_sticky else kind.priority(data)).value
        for data in _payloads(copies)
    }
    values = vars(event) | {
        "now": now,
        "group_hash": event.group_key and sha256(event.group_key.encode()).hexdigest(),
        "category": kind.category,
        "is_sticky": is_sticky,
    }
    rows = as_rows(
        (
            *(each.user_id, each.new_id, each.version, each.in_app, each.for_channels),
            priorities[each.event.data],
            # The first event's payload is sent once, however many users it has.
            None if each.event is event else each.event.data,
        )
        for each in copies.values()
    )
    # An index cannot read the clock, so a stale holder of the key or group is released first.
    if event.key is not None:
        expired = upserts.release_expired_key(connection, users=as_users(copies), **values)
        history.record(connection, expired, "expired")
        upsert, on_conflict = upserts.keep_key_holder, Status.DUPLICATE
        if event.force:
            upsert, on_conflict = upserts.rewrite_key_holder, Status.REPLACED
    elif event.group_key is not None:
        upserts.close_stale_group(
            connection,
            users=as_users(copies),
            shown_to=as_users(each.user_id for each in copies.values() if each.in_app),
            window_start=now - kind.window,
            **values,
        )
        upsert, on_conflict = upserts.collapse_into_group, Status.COLLAPSED
    else:
        upserts.insert(connection, rows=rows, **values)
        for each in copies.values():
            each.decide(Status.CREATED, each.new_id)
        return

    reason = _KEY_HELD() if on_conflict is Status.DUPLICATE else None
    for user_id, notice_id in upsert(connection, rows=rows, **values):
        copy = copies[user_id]
        if notice_id == copy.new_id:
            copy.decide(Status.CREATED, notice_id)
        else:
            copy.decide(on_conflict, notice_id, reason)


def _point_dedupe_keys_at_their_notices(connection: Connection, copies: _Copies) -> None:
    if moved := [each for each in copies.values() if each.notice_id != each.new_id]:
        rows = as_rows((each.user_id, each.notice_id, each.event.dedupe_key) for each in moved)
        upserts.repoint_dedupe_key(connection, rows=rows, now=clock.now())


def _log(connection: Connection, kind: Kind, copies: _Copies, now: datetime) -> None:
    dropped_links = {data: kind.dropped_link(data) for data in _payloads(copies)}

    def line(copy: _Copy) -> tuple[str | None, ...]:
        event, reason = copy.event, copy.reason
        dropped = dropped_links[event.data]
        if dropped and copy.status not in (Status.DUPLICATE, Status.MUTED):
            reason = together(reason, dropped)
        keys = (event.kind, event.key, event.group_key, event.dedupe_key)
        return (copy.user_id, copy.notice_id, *keys, copy.status, reason)

    history.record_lines(connection, map(line, copies.values()), now)


def _report(connection: Connection, event: Event, copies: list[_Copy]) -> dict[str, Outcome]:
    outcomes = {
        each.user_id: Outcome(each.status, each.notice_id) for each in copies if each.status
    }
    created = (
        (user_id, outcome.id, event.kind, event.key, event.group_key)
        for user_id, outcome in outcomes.items()
        if outcome.status is Status.CREATED
    )
    signals.send_after_commit(connection, signals.notice_created, created)
    if signals.event_decided.receivers:
        send = partial(signals.event_decided.send, runtime().app, event=event, outcomes=outcomes)
        after_commit(connection, send)
    return outcomes


def _payloads(copies: _Copies) -> set[str]:
    return {each.event.data for each in copies.values()}


def _undecided(copies: _Copies) -> _Copies:
    return {user_id: each for user_id, each in copies.items() if each.status is None}
