"""What Overleaf's service does, in terms of the notice store."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement

from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import USER, Prepared, values_for
from noticebar.notices.commands import Dismiss
from noticebar.notices.key_commands import Retract
from noticebar.notices.models import HOLDS_KEY, UNEXPIRED, UNREAD, NoticeRow, State
from noticebar.notices.send import apply_now, catch_up

_FIRST_CREATED = (NoticeRow.created_at, NoticeRow.serial)


def unread_of(user_id: str) -> Sequence[Any]:
    """The id, key, kind, JSON text and expiry of each. Preferences and snooze do not apply."""
    with runtime().database.read() as connection:
        return select_unread(connection, user_id=user_id, now=clock.now())


@Prepared
def select_unread(sql: Dialect) -> sa.Executable:
    # If PostgreSQL's planner sees that this user has very many notices, it reads them all.
    anyone = sa.select(USER).scalar_subquery()
    return (
        sa.select(NoticeRow.id, NoticeRow.key, NoticeRow.kind, NoticeRow.data, NoticeRow.expires_at)
        .where(NoticeRow.user_id == anyone, UNREAD, NoticeRow.key.is_not(None), UNEXPIRED)
        .order_by(*_FIRST_CREATED)
    )


def dismiss_by_id(user_id: str, notice_id: str) -> None:
    catch_up(user_id)
    _dismiss_oldest((NoticeRow.user_id == user_id) & (NoticeRow.id == notice_id), by_key=False)


def dismiss_by_key(key: str, user_id: str | None = None) -> None:
    """Without a user, it is one user's all the same: some keys are shared by everybody."""
    catch_up(user_id, key=key)
    holders = HOLDS_KEY & (NoticeRow.key == key)
    _dismiss_oldest(
        holders if user_id is None else holders & (NoticeRow.user_id == user_id), by_key=True
    )


def _dismiss_oldest(which: ColumnElement[bool], *, by_key: bool) -> None:
    found = (
        sa.select(
            NoticeRow.id, NoticeRow.user_id, NoticeRow.state, NoticeRow.undo_until, NoticeRow.origin
        )
        .where(which, UNEXPIRED)
        .order_by(*_FIRST_CREATED)
    )
    with runtime().database.read() as connection:
        oldest = connection.execute(found.limit(1), values_for(now=clock.now())).first()
    # Overleaf often dismisses what it never sent, and that should cost no write.
    if oldest and (oldest.state != State.DISMISSED or oldest.undo_until):
        # An id comes from a user's click. By key, Overleaf may end a sticky notice of its own.
        its_own = by_key and oldest.origin == "overleaf"
        apply_now(Dismiss(user_id=oldest.user_id, notice_id=oldest.id, by_its_producer=its_own))


def count_unread(key: str) -> int:
    with runtime().database.read() as connection:
        return Retract(key=key, all_users=True).count_sent(connection)


def check_database() -> None:
    with runtime().database.read() as connection:
        connection.execute(sa.select(NoticeRow.serial).limit(1)).all()
