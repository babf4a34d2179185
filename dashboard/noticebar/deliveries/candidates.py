"""The one rule for whether a notice is sent. Planning asks it, and sending asks it again."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import NOW, Prepared, as_rows, param
from noticebar.db.tables import NAME, PUBLIC_ID
from noticebar.deliveries.models import DeliveryRow, DeliveryState, deliveries
from noticebar.notices import history
from noticebar.notices.models import NOTICE_COLUMNS, Notice, NoticeRow, State, notices
from noticebar.preferences.availability import available_channels
from noticebar.preferences.effective import EffectivePreferences, effective_preferences
from noticebar.preferences.store import profile_of

if TYPE_CHECKING:
    from noticebar.deliveries.channel import DigestChannel

#: Deliveries that one transaction reads.
BATCH = 200


@dataclass(slots=True)
class Candidate:
    """A delivery, with its notice."""

    notice: Notice
    priority: int
    in_app: bool
    may_send: bool
    due_at: datetime | None
    digest_id: str | None
    has_news: bool
    rendered_fingerprint: str | None
    sent_at: datetime | None
    sent_fingerprint: str | None

    def fingerprint(self) -> str:
        said = [self.notice.kind, self.notice.count, self.notice.data]
        return sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()

    def rank(self) -> tuple[bool, int, int]:
        """What the app does not show is highest, since a channel is its only way to be seen."""
        return not self.in_app, self.priority, self.notice.version


class Sendable(NamedTuple):
    candidate: Candidate
    preferences: EffectivePreferences
    #: When its snooze ended, or its rest after it was last sent.
    free_since: datetime | None


class Deliveries:
    """Reads and changes one channel's deliveries, in a transaction that has locked their users."""

    def __init__(self, connection: Connection, channel: "DigestChannel[Any]") -> None:
        self.connection, self.channel = connection, channel

    def load(self, which: ColumnElement[bool]) -> tuple[list[Candidate], str | None]:
        """One batch, and the notice id that it ends with if there may be more."""
        query = deliveries.select().where(which, DeliveryRow.channel == self.channel.name)
        batch = query.order_by(DeliveryRow.notice_id).limit(BATCH).subquery()
        rows = self.connection.execute(
            sa.select(
                *NOTICE_COLUMNS,
                *notices.c["priority", "in_app", "may_send"],
                *batch.c["due_at", "digest_id", "has_news"],
                *batch.c["rendered_fingerprint", "sent_at", "sent_fingerprint"],
                batch.c.notice_id,
            )
            .select_from(batch.outerjoin(notices, NoticeRow.id == batch.c.notice_id))
            .order_by(batch.c.notice_id)
        ).all()
        self._delete([row.notice_id for row in rows if row.id is None])
        found = [
            Candidate(Notice.from_row(row), *list[Any](row)[len(NOTICE_COLUMNS) : -1])
            for row in rows
            if row.id
        ]
        return found, rows[-1].notice_id if len(rows) == BATCH else None

    def filter_sendable(self, candidates: Sequence[Candidate]) -> list[Sendable]:
        """Give those that could go now. The others are rescheduled or skipped.

        Whether the user still wants them is not asked here, but when their digest is due.
        """
        if not candidates:
            return []
        now, channel = clock.now(), self.channel
        set_up_at = available_channels(self.connection)[channel.name]
        profile = cache(partial(profile_of, self.connection))
        sendable, later, never = [], [], []
        for each, preferences in _with_preferences(self.connection, candidates):
            if reason := self._why_never(each, now, set_up_at):
                never.append((each, reason))
                continue
            cadence = preferences.choice(channel.name).cadence
            repeat = each.sent_at and channel.earliest_repeat(
                cadence, each.sent_at, profile(each.notice.user_id)
            )
            free_since = max(filter(None, [each.notice.snoozed_until, repeat]), default=None)
            if free_since and free_since > now:
                later.append((each, free_since))
            else:
                sendable.append(Sendable(each, preferences, free_since))
        self.reschedule(later)
        self.skip(never)
        return sendable

    def reschedule(self, times: Iterable[tuple[Candidate, datetime]]) -> None:
        self._set_each("due_at", times, _entering(DeliveryState.WAITING))

    def hold(self, digest_ids: Iterable[tuple[Candidate, str]]) -> None:
        if rows := [(each.notice.id, each.notice.user_id, digest) for each, digest in digest_ids]:
            _hold(self.connection, rows=as_rows(rows), channel=self.channel.name, now=clock.now())

    def skip(self, reasons: Iterable[tuple[Candidate, str]]) -> None:
        """They are not sent, unless their notices get news."""
        for reason, alike in _grouped(reasons).items():
            self.log(alike, self.channel.outcomes.skipped, reason)
            self.move([each for each in alike if each.sent_at], DeliveryState.SENT)
            self._delete([each.notice.id for each in alike if not each.sent_at])

    def move(self, candidates: Iterable[Candidate], state: DeliveryState, **values: Any) -> None:
        if ids := [each.notice.id for each in candidates]:
            changes = _entering(state) | values
            self.connection.execute(deliveries.update().where(self._named(ids)).values(changes))

    def note_rendering(self, candidates: Sequence[Candidate]) -> None:
        # One that was undelivered is held again, since the outbox is retrying its message.
        said = ((each, each.fingerprint()) for each in candidates)
        self._set_each(
            "rendered_fingerprint", said, {"state": DeliveryState.HELD, "has_news": False}
        )

    def log(self, candidates: Iterable[Candidate], outcome: str, reason: str | None) -> None:
        subjects = (
            [getattr(each.notice, column.name) for column in history.SUBJECT] for each in candidates
        )
        history.record(self.connection, subjects, outcome, reason, self.channel.name)

    def _why_never(self, candidate: Candidate, now: datetime, set_up_at: datetime) -> str | None:
        notice, causes = candidate.notice, self.channel.too_late
        if notice.state is not State.UNREAD:
            return causes._asdict()[notice.state]()  # type: ignore[no-any-return]
        if notice.expires_at and notice.expires_at <= now:
            return causes.expired()
        if notice.updated_at < set_up_at:
            return causes.backlog()
        if candidate.sent_fingerprint and candidate.sent_fingerprint == candidate.fingerprint():
            return causes.unchanged()
        return None if candidate.may_send else causes.seen()

    def _set_each(
        self, column: str, values: Iterable[tuple[Candidate, Any]], shared: dict[str, Any]
    ) -> None:
        if rows := [shared | {"id": each.notice.id, column: value} for each, value in values]:
            this = DeliveryRow.notice_id == sa.bindparam("id")
            update = deliveries.update().where(this, DeliveryRow.channel == self.channel.name)
            self.connection.execute(update, rows)

    def _named(self, notice_ids: Sequence[str]) -> ColumnElement[bool]:
        return (DeliveryRow.channel == self.channel.name) & DeliveryRow.notice_id.in_(notice_ids)

    def _delete(self, notice_ids: Sequence[str]) -> None:
        if notice_ids:
            self.connection.execute(deliveries.delete().where(self._named(notice_ids)))


def _entering(state: DeliveryState) -> dict[str, Any]:
    cleared = dict.fromkeys(["due_at", "digest_id", "rendered_fingerprint"])
    return cleared | {"state": state, "changed_at": clock.now()}


@Prepared
def _hold(sql: Dialect) -> sa.Executable:
    given = sql.rows(param("rows", sa.Text), notice_id=PUBLIC_ID, user_id=NAME, digest_id=PUBLIC_ID)
    held = sa.select(given, param("channel"), sa.literal(DeliveryState.HELD.value), NOW)
    names = [*given.c.keys(), "channel", "state", "changed_at"]
    # The rows exist. An upsert finds each by its key, where a join may read the whole table.
    insert = sql.insert(deliveries).from_select(names, held.where(sa.true()))
    changes = {name: insert.excluded[name] for name in ("state", "digest_id", "changed_at")}
    return insert.on_conflict_do_update(
        index_elements=deliveries.primary_key,
        set_=changes | {"due_at": sa.null(), "rendered_fingerprint": sa.null()},
    )


def _with_preferences(
    connection: Connection, candidates: Iterable[Candidate]
) -> Iterable[tuple[Candidate, EffectivePreferences]]:
    # A sticky notice's group cannot be muted.
    asked = (
        (each, (each.notice.category, None if each.notice.sticky else each.notice.group_key))
        for each in candidates
    )
    for (category, group_key), alike in _grouped(asked).items():
        users = {each.notice.user_id for each in alike}
        found = effective_preferences(connection, users, category, group_key)
        yield from ((each, found[each.notice.user_id]) for each in alike)


def _grouped(pairs: Iterable[tuple[Candidate, Any]]) -> dict[Any, list[Candidate]]:
    groups = defaultdict(list)
    for candidate, label in pairs:
        groups[label].append(candidate)
    return groups
