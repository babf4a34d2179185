"""What an admin needs to know of one user, to say why a mail has not come."""

from dataclasses import dataclass
from datetime import datetime

from noticebar.core.runtime import runtime
from noticebar.preferences.store import Preferences, preferences_of, profile_of


@dataclass(frozen=True)
class Reader:
    id: str
    address: str | None
    preferences: Preferences
    #: The name and time of each digest that is gathering notices.
    planned: list[tuple[str, datetime]]


def reader(user_id: str) -> Reader:
    with runtime().database.read() as connection:
        profile = profile_of(connection, user_id)
        try:
            from noticebar.deliveries.planning import planned_digests
        except ImportError:
            planned = []
        else:
            planned = planned_digests(connection, user_id)
    recipient = runtime().hooks.find_recipient(user_id)
    address = profile.email or (recipient.email if recipient else None)
    return Reader(user_id, address, preferences_of(user_id), planned)
