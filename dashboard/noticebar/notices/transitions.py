"""What each change of state does to a notice. Callers hold the user's lock."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from blinker import NamedSignal, Signal
from sqlalchemy import ColumnElement, Connection

from noticebar.core import clock
from noticebar.db.prepared import NOW, values_for
from noticebar.notices import history, signals
from noticebar.notices.models import (
    EARLIER,
    NO_ACTORS,
    NO_UNDO,
    NOT_DISMISSED,
    SNOOZED,
    UNEXPIRED,
    UNREAD,
    NoticeRow,
    Priority,
    State,
    in_state,
    notices,
)

#: Sent as `send(connection, notice_ids=…)` inside the transaction that snoozes or wakes them.
snooze_changed = Signal()


@dataclass(frozen=True)
class Transition:
    outcome: str
    applies_to: ColumnElement[bool]
    changes: dict[str, Any]
    signal: NamedSignal | None = None

    def apply(
        self, connection: Connection, *which: ColumnElement[bool], **changes: Any
    ) -> Sequence[Any]:
        """Change the notices `which`, and return `history.SUBJECT` of each."""
        chosen, now = sa.and_(self.applies_to, UNEXPIRED, *which), values_for(now=clock.now())
        update = notices.update().where(chosen).values(self.changes | changes)
        if "key" in self.changes:
            # The log is searched by key, and RETURNING cannot give one that was just cleared.
            changed = connection.execute(sa.select(*history.SUBJECT).where(chosen), now).all()
            connection.execute(update, now)
        else:
            changed = connection.execute(update.returning(*history.SUBJECT), now).all()
        history.record(connection, changed, self.outcome)
        if changed and self.outcome in (SNOOZE.outcome, WAKE.outcome):
            snooze_changed.send(connection, notice_ids=[each.id for each in changed])
        if self.signal:
            signals.send_after_commit(connection, self.signal, changed)
        return changed


NO_PAYLOAD: dict[str, Any] = dict.fromkeys(("data", *EARLIER)) | NO_ACTORS
_NO_LONGER_UNREAD = {
    "settled_at": NOW,
    "open_group": None,
    "snoozed_until": None,
    "news_at": None,
    "may_send": False,
}

READ = Transition("read", UNREAD, _NO_LONGER_UNREAD | {"state": State.READ}, signals.notice_read)
# Once its producer has ended it, nobody would end it again.
_NOT_STICKY_AGAIN = sa.case(
    (NoticeRow.priority == Priority.STICKY.value, Priority.ASKS.value), else_=NoticeRow.priority
)
MARK_UNREAD = Transition(
    "unread",
    in_state(State.READ),
    {"state": State.UNREAD, "settled_at": None, "priority": _NOT_STICKY_AGAIN},
)
# The payload may hold an invite token, so it goes. The row stays, to hold the key.
DISMISS = Transition(
    "dismissed",
    NOT_DISMISSED,
    _NO_LONGER_UNREAD
    | NO_PAYLOAD
    | {"state": State.DISMISSED, "key": sa.case((~in_state(State.RESOLVED), NoticeRow.key))},
    signals.notice_dismissed,
)
UNDO_DISMISSAL = Transition("restored", NoticeRow.undo_until > NOW, NO_UNDO)
SNOOZE = Transition("snoozed", UNREAD, {"open_group": None})
WAKE = Transition("woken", UNREAD & SNOOZED, {"snoozed_until": NOW})
RESOLVE = Transition("resolved", NOT_DISMISSED, _NO_LONGER_UNREAD | {"state": State.RESOLVED})
# A dismissed notice stays hidden; it only frees its key.
FREE_KEY = Transition(
    "resolved", in_state(State.DISMISSED), NO_UNDO | {"key": None, "settled_at": NOW}
)
