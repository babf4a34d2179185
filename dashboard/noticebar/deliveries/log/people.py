"""Who the log's user ids are, as far as the host can say."""

import logging
from dataclasses import dataclass
from datetime import datetime, time
from typing import NamedTuple

from sqlalchemy.exc import DataError

from noticebar.core.recipient import Recipient
from noticebar.core.runtime import Hooks, runtime
from noticebar.core.times import clock_words
from noticebar.deliveries.planning import planned_digests
from noticebar.preferences.store import Preferences, Profile, preferences_of, profile_of

log = logging.getLogger("noticebar")


class Person(NamedTuple):
    id: str
    name: str | None
    address: str | None
    #: None if the host cannot say.
    exists: bool | None


@dataclass(frozen=True)
class Card:
    """What an admin needs to know of one user, to say why a mail has not come."""

    person: Person
    preferences: Preferences
    categories: list[str]
    #: The name and time of each digest that is gathering notices.
    planned: list[tuple[str, datetime]]

    def hour_words(self, hour: int) -> str:
        return clock_words(time(hour))


def person(user_id: str) -> Person:
    """A user exists if the host has their account, or the API or their choices made a profile."""
    with runtime().database.read() as connection:
        profile = profile_of(connection, user_id)
    account, exists = _account(user_id)
    return Person(
        user_id,
        profile.name or (account.name if account else None),
        profile.email or (account.email if account else None),
        profile != Profile() or exists,
    )


def card(who: Person) -> Card:
    with runtime().database.read() as connection:
        planned = planned_digests(connection, who.id)
        categories = list(runtime().offered_categories(connection))
    return Card(who, preferences_of(who.id), categories, planned)


def _account(user_id: str) -> tuple[Recipient | None, bool | None]:
    current = runtime()
    if current.hooks.find_recipient is Hooks.find_recipient:
        return None, None
    try:
        # A context of its own, so that a query which fails does not spoil the host's session.
        with current.app.app_context():
            account = current.hooks.find_recipient(user_id)
    except (ValueError, LookupError, DataError):
        # The host's ids are numbers or UUIDs, say, and this one is not.
        return None, False
    except Exception:
        log.exception("find_recipient failed for a user of the delivery log")
        return None, None
    return account, account is not None
