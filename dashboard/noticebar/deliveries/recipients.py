"""All that is known of a user who is not looking: what is stored, and what the host says."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from noticebar.broadcasts import user_tags
from noticebar.core.recipient import Recipient
from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import runtime
from noticebar.db.dialects import Dialect
from noticebar.db.prepared import Prepared, among_users, as_users
from noticebar.outbox.setup import site_url
from noticebar.preferences.addresses import addresses_of
from noticebar.preferences.languages import locale_of
from noticebar.preferences.models import profiles
from noticebar.preferences.store import Profile, profile_of


class Known(NamedTuple):
    recipient: Recipient
    profile: Profile


def look_up(user_id: str) -> Known:
    """Call it outside any transaction: the host's hook may be slow, or use the database."""
    found = runtime().hooks.find_recipient(user_id)
    host = found or Recipient(user_id)
    with runtime().database.read() as connection:
        profile = profile_of(connection, user_id)
        tags = user_tags.of_users(connection, [user_id])[user_id]
        addresses: Mapping[str, str] = {**host.addresses, **addresses_of(connection, user_id)}
        recipient = Recipient(
            user_id,
            profile.email or host.email,
            profile.name or host.name,
            host.is_admin,
            locale=locale_of(connection, user_id, found),
            tags=tags if host.tags is None else host.tags,
            addresses=addresses,
        )
    return Known(recipient, profile)


@contextmanager
def rendering_for(known: Known) -> Iterator[None]:
    """In their language and zone. Links come from the settings, never from somebody's request."""
    settings = runtime().settings
    locale = known.recipient.locale or settings.default_locale
    with rendering(runtime(), RenderContext(site_url(settings), known.profile.zone, locale)):
        yield


def profiles_of(connection: Connection, user_ids: Collection[str]) -> dict[str, Profile]:
    found = dict.fromkeys(user_ids, Profile())
    for user_id, *values in _profiles(connection, users=as_users(user_ids)):
        saved = zip(Profile._fields, values, strict=True)
        found[user_id] = Profile(**{name: value for name, value in saved if value is not None})
    return found


@Prepared
def _profiles(sql: Dialect) -> sa.Executable:
    columns = profiles.c["user_id", *Profile._fields]
    return sa.select(*columns).where(among_users(sql, profiles.c.user_id))
