"""The one rule for whether, and how, a user wants a notice."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.core.runtime import runtime
from noticebar.core.settings import MailChoice
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared, among_users, as_users, param
from noticebar.preferences.models import EVERY_CATEGORY, choices, muted_groups


class Wish(NamedTuple):
    in_app: bool
    email: MailChoice
    group_muted: bool = False

    @property
    def wants_nothing(self) -> bool:
        return not self.in_app and self.email == "off"


def is_required(category: str) -> bool:
    """A required category always shows in the app, and its groups cannot be muted."""
    return category in runtime().settings.required_categories


def wish_from(category: str, in_app: bool | None, email: MailChoice | None) -> Wish:
    """Fill in the defaults for what the user has not chosen."""
    settings = runtime().settings
    in_app = settings.default_in_app if in_app is None else bool(in_app)
    return Wish(in_app or is_required(category), email or settings.default_email)


def wishes(
    connection: Connection, user_ids: Collection[str], category: str, group_key: str | None
) -> dict[str, Wish]:
    found = dict.fromkeys(user_ids, wish_from(category, None, None))
    users = as_users(user_ids)
    for user_id, in_app, email in _chosen(connection, users=users, category=category):
        found[user_id] = wish_from(category, in_app, email or found[user_id].email)
    if group_key is not None and not is_required(category):
        for (user_id,) in _muting(connection, users=users, group_key=group_key):
            found[user_id] = Wish(in_app=False, email="off", group_muted=True)
    return found


def wishes_by_category(connection: Connection, user_id: str) -> dict[str, Wish]:
    return {
        category: wishes(connection, [user_id], category, None)[user_id]
        for category in runtime().categories()
    }


@Prepared
def _chosen(sql: Dialect) -> sa.Executable:
    category = choices.c.category
    return (
        sa.select(choices.c.user_id, choices.c.in_app, choices.c.email)
        .where(among_users(sql, choices.c.user_id))
        .where((category == param("category")) | (category == EVERY_CATEGORY))
        # The choice for every category comes first, so that the particular one overrides it.
        .order_by(category)
    )


@Prepared
def _muting(sql: Dialect) -> sa.Executable:
    return sa.select(muted_groups.c.user_id).where(
        among_users(sql, muted_groups.c.user_id), muted_groups.c.group_key == param("group_key")
    )
