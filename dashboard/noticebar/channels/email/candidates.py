"""The one rule for whether a notice is mailed. Planning asks it, and sending asks it again."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from hashlib import sha256
from typing import Any, NamedTuple

from sqlalchemy import Connection

from noticebar.channels.email.schedule import Cadence, earliest_repeat
from noticebar.core import clock
from noticebar.notices import history
from noticebar.notices.models import NOTICE_COLUMNS, Notice, NoticeRow, State, notices
from noticebar.preferences.store import Profile, profile_of
from noticebar.preferences.wishes import Wish, wishes

#: Notices that one transaction reads.
BATCH = 200
_OWN_COLUMNS = notices.c["priority", "in_app", "mail_due_at", "mailed_at", "mailed_fingerprint"]
COLUMNS = [*NOTICE_COLUMNS, *_OWN_COLUMNS]


@dataclass(slots=True)
class Candidate:
    notice: Notice
    priority: int
    in_app: bool
    mail_due_at: datetime | None
    mailed_at: datetime | None
    mailed_fingerprint: str | None

    @classmethod
    def from_row(cls, row: Any) -> "Candidate":
        """Build one from a row that starts with COLUMNS."""
        return cls(Notice.from_row(row), *row[len(NOTICE_COLUMNS) : len(COLUMNS)])

    def fingerprint(self) -> str:
        said = [self.notice.kind, self.notice.count, self.notice.data]
        return sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()


class Wanted(NamedTuple):
    candidate: Candidate
    cadence: Cadence
    #: The end of its snooze, or of the day's rest after it was last mailed. It has passed.
    free_since: datetime | None


def sift(
    connection: Connection, candidates: Sequence[Candidate], set_up_at: datetime
) -> list[Wanted]:
    """Give those that may be mailed now. The rest are put off, or logged and let go.

    The caller holds their users' locks.
    """
    now, profile = clock.now(), cache(partial(profile_of, connection))
    wanted, later, never = [], [], defaultdict(list)
    for candidate, wish in _with_wishes(connection, candidates):
        reason = _why_never(candidate, wish, now, set_up_at)
        if reason or wish.email == "off":
            never[reason or f"e-mail is off for the category {candidate.notice.category}"].append(
                candidate
            )
            continue
        free_since = _free_since(candidate, wish.email, profile)
        if free_since and free_since > now:
            later.append((candidate, free_since))
        else:
            wanted.append(Wanted(candidate, wish.email, free_since))
    look_again(connection, later)
    for reason, skipped in never.items():
        let_go(connection, skipped, reason)
    return wanted


def let_go(connection: Connection, candidates: Sequence[Candidate], reason: str) -> None:
    look_again(connection, ((each, None) for each in candidates))
    record(connection, candidates, "not_mailed", reason)


def look_again(connection: Connection, times: Iterable[tuple[Candidate, datetime | None]]) -> None:
    """Set when the digests next look at each. None means not until its next event."""
    by_time = defaultdict(list)
    for candidate, at in times:
        by_time[at].append(candidate.notice.id)
    for at, notice_ids in by_time.items():
        connection.execute(
            notices.update().where(NoticeRow.id.in_(notice_ids)).values(mail_due_at=at)
        )


def record(
    connection: Connection, candidates: Iterable[Candidate], outcome: str, reason: str | None
) -> None:
    subjects = (
        [getattr(each.notice, column.name) for column in history.SUBJECT] for each in candidates
    )
    history.record(connection, subjects, outcome, reason)


def _with_wishes(
    connection: Connection, candidates: Sequence[Candidate]
) -> Iterator[tuple[Candidate, Wish]]:
    alike = defaultdict(list)
    for candidate in candidates:
        alike[candidate.notice.category, candidate.notice.group_key].append(candidate)
    for (category, group_key), group in alike.items():
        found = wishes(connection, {each.notice.user_id for each in group}, category, group_key)
        yield from ((each, found[each.notice.user_id]) for each in group)


def _why_never(candidate: Candidate, wish: Wish, now: datetime, set_up_at: datetime) -> str | None:
    notice = candidate.notice
    if notice.state is not State.UNREAD:
        return f"it was {notice.state} before the mail was sent"
    if notice.expires_at and notice.expires_at <= now:
        return "it expired before the mail was sent"
    if notice.updated_at < set_up_at:
        return "it is from before mail was set up"
    if candidate.mailed_fingerprint and candidate.mailed_fingerprint == candidate.fingerprint():
        return "it was mailed before, and has not changed since"
    if notice.origin != "app":
        return "notices from Overleaf are never mailed"
    if candidate.mail_due_at is None:
        return "the user had seen it before the mail was sent"
    return "the user muted its group" if wish.group_muted else None


def _free_since(
    candidate: Candidate, cadence: Cadence, profile: Callable[[str], Profile]
) -> datetime | None:
    notice, mailed_at = candidate.notice, candidate.mailed_at
    repeat = mailed_at and earliest_repeat(cadence, mailed_at, profile(notice.user_id))
    return max(filter(None, [notice.snoozed_until, repeat]), default=None)
