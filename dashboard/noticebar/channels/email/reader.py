"""What an admin needs to know of one user, to say why a mail has not come."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from noticebar.channels.email.mailing import address_of
from noticebar.channels.email.models import IS_OPEN, PURPOSES, Stage, d, digests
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
    planned = (d.user_id == user_id) & IS_OPEN & (d.stage == Stage.PLANNED)
    with runtime().database.read() as connection:
        profile = profile_of(connection, user_id)
        rows = connection.execute(sa.select(digests).where(planned).order_by(d.due_at)).all()
    return Reader(
        user_id,
        address_of(user_id, profile),
        preferences_of(user_id),
        [(PURPOSES[row.cadence], row.due_at) for row in rows],
    )
