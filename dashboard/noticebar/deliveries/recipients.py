"""All that is known of a user who is not looking: what is stored, and what the host says."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from noticebar.broadcasts import user_tags
from noticebar.core.recipient import Recipient
from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import runtime
from noticebar.outbox.setup import site_url
from noticebar.preferences.addresses import addresses_of
from noticebar.preferences.languages import locale_of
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
