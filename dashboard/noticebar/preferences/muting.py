"""A muted group sends the user nothing more. What it sent before stays as it is."""

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.core.fields import MAX_NAME_LENGTH
from noticebar.core.text import cut
from noticebar.core.translation import _
from noticebar.db.dialects import dialect_of
from noticebar.preferences.effective import is_required
from noticebar.preferences.models import muted_groups
from noticebar.preferences.schema import MAX_MUTED_GROUPS
from noticebar.preferences.store import changing


class CannotMute(ValueError):
    """The message is for the user."""


def can_mute(group_key: str | None, category: str) -> bool:
    return group_key is not None and not is_required(category)


def mute(user_id: str, group_key: str | None, category: str, label: str) -> None:
    """The label says in words which group this is, since its key is the producer's."""
    if not can_mute(group_key, category):
        raise CannotMute(_("This notice cannot be muted."))
    row = {"user_id": user_id, "group_key": group_key, "label": cut(label, MAX_NAME_LENGTH)}
    with changing(user_id) as connection:
        insert = dialect_of(connection).insert(muted_groups).values(row)
        connection.execute(insert.on_conflict_do_nothing())
        if len(muted_by(connection, user_id)) > MAX_MUTED_GROUPS:
            raise CannotMute(
                _("At most %(most)s groups can be muted. Unmute one first.", most=MAX_MUTED_GROUPS)
            )


def unmute(user_id: str, group_key: str) -> None:
    with changing(user_id) as connection:
        connection.execute(muted_groups.delete().filter_by(user_id=user_id, group_key=group_key))


def muted_by(connection: Connection, user_id: str) -> dict[str, str | None]:
    """The label of each muted group, by its key."""
    query = sa.select(*muted_groups.c["group_key", "label"]).filter_by(user_id=user_id)
    return {row.group_key: row.label for row in connection.execute(query.order_by("group_key"))}
