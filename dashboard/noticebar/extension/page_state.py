"""What a page's fragments need to know of its user. It is read once, so that they agree."""

import sqlalchemy as sa
from flask import request

from noticebar.broadcasts.dismissing import Dismissals, select_dismissals
from noticebar.core import clock
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared
from noticebar.notices import unread
from noticebar.notices.fragments import Waiting, waiting_for
from noticebar.preferences.languages import SEEN

_KEY = "noticebar.page_state"


class PageState:
    """It takes one statement, and a second only if something may be unread."""

    def __init__(self, user_id: str) -> None:
        now = clock.now()
        with runtime().database.read() as connection:
            rows = _read(connection, user_id=user_id, topic=feed.topic_of(user_id), now=now)
        self.dismissals = Dismissals.from_rows(rows, now)
        self.seen_locale: str | None = rows[0].seen_locale
        self._user_id = user_id
        # A page has no use for `changes_at`: its socket or its poll follows the clock.
        nothing = Waiting(unread.Summary(self.dismissals.stamp, 0, None, rows[0].zone), [], None)
        self._waiting = None if rows[0].unread_at_most else nothing

    def waiting(self) -> Waiting:
        if self._waiting is None:
            self._waiting = waiting_for(self._user_id, announce=False)
        return self._waiting


def page_state(recipient: Recipient) -> PageState:
    environ = request.environ
    if _KEY not in environ:
        environ[_KEY] = PageState(recipient.id)
    state: PageState = environ[_KEY]
    return state


@Prepared
def _read(sql: Dialect) -> sa.Executable:
    return select_dismissals(
        unread.AT_MOST.label("unread_at_most"),
        unread.SAVED_ZONE.label("zone"),
        SEEN.label("seen_locale"),
    )
