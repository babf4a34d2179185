"""Reads and changes preferences. Only what a user chose is stored, so defaults keep applying."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from blinker import Signal
from sqlalchemy import Connection

from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.dialects import Dialect, dialect_of
from noticebar.db.prepared import USER, Prepared
from noticebar.preferences.models import EVERY_CATEGORY, choices, muted_groups, profiles
from noticebar.preferences.schema import Channels, Preferences, PreferencesPatch, QuietHours
from noticebar.preferences.wishes import wishes_by_category

__all__ = [
    "Preferences",
    "PreferencesPatch",
    "Profile",
    "changed",
    "preferences_of",
    "profile_of",
    "save_profile",
    "turn_off_mail",
    "update",
]

#: Sent as `changed.send(connection, user_id=…)` inside the writing transaction, after the writes.
changed = Signal()


class Profile(NamedTuple):
    email: str | None = None
    name: str | None = None
    timezone: str = "UTC"
    digest_hour: int = 8
    #: Whole hours in the user's zone. Both are None while quiet hours are off.
    quiet_from: int | None = None
    quiet_until: int | None = None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


def profile_of(connection: Connection, user_id: str) -> Profile:
    return Profile(**_saved_profile(connection, user_id))


def saved_timezone(connection: Connection, user_id: str) -> str | None:
    return _saved_profile(connection, user_id).get("timezone")


def preferences_of(user_id: str) -> Preferences:
    with runtime().database.snapshot() as connection:
        return _preferences(connection, user_id)


def update(user_id: str, patch: PreferencesPatch) -> Preferences:
    given = patch.model_dump(exclude_unset=True)
    profile = {name: value for name, value in given.items() if name in Profile._fields}
    if "quiet_hours" in given:
        quiet = given["quiet_hours"] or {}
        profile |= {"quiet_from": quiet.get("start"), "quiet_until": quiet.get("end")}
    with changing(user_id) as connection:
        for category, channels in given.get("categories", {}).items():
            _upsert(connection, choices, channels, user_id=user_id, category=category)
        _upsert(connection, profiles, profile, user_id=user_id)
        if "muted_groups" in given:
            _replace_muted_groups(connection, user_id, set(patch.muted_groups or ()))
        return _preferences(connection, user_id)


def turn_off_mail(user_id: str) -> None:
    """For every category, and for any that is added later."""
    with changing(user_id) as connection:
        connection.execute(choices.update().filter_by(user_id=user_id).values(email=None))
        _upsert(connection, choices, {"email": "off"}, user_id=user_id, category=EVERY_CATEGORY)


def save_profile(user_id: str, **fields: Any) -> None:
    """Store some of Profile's fields, which the caller has checked. None is the default."""
    with changing(user_id) as connection:
        _upsert(connection, profiles, fields, user_id=user_id)


@contextmanager
def changing(user_id: str) -> Iterator[Connection]:
    with runtime().database.write() as connection:
        feed.mark_changed(connection, [user_id])
        yield connection
        changed.send(connection, user_id=user_id)


def _preferences(connection: Connection, user_id: str) -> Preferences:
    saved = _saved_profile(connection, user_id)
    profile = Profile(**saved)
    start, end = profile.quiet_from, profile.quiet_until
    muted = sa.select(muted_groups.c.group_key).filter_by(user_id=user_id)
    return Preferences(
        categories={
            category: Channels(in_app=wish.in_app, email=wish.email)
            for category, wish in wishes_by_category(connection, user_id).items()
        },
        timezone=saved.get("timezone"),
        digest_hour=profile.digest_hour,
        quiet_hours=None if start is None or end is None else QuietHours(start=start, end=end),
        muted_groups=sorted(connection.scalars(muted)),
    )


def _saved_profile(connection: Connection, user_id: str) -> dict[str, Any]:
    return {
        name: value
        for row in _profile(connection, user_id=user_id)
        for name, value in zip(Profile._fields, row, strict=True)
        if value is not None
    }


@Prepared
def _profile(sql: Dialect) -> sa.Executable:
    return sa.select(*profiles.c[Profile._fields]).where(profiles.c.user_id == USER)


def _upsert(connection: Connection, table: sa.Table, changes: dict[str, Any], **key: str) -> None:
    if changes:
        insert = dialect_of(connection).insert(table).values(key | changes)
        connection.execute(insert.on_conflict_do_update(index_elements=list(key), set_=changes))


def _replace_muted_groups(connection: Connection, user_id: str, keys: set[str]) -> None:
    unmute = muted_groups.delete().filter_by(user_id=user_id)
    connection.execute(unmute.where(muted_groups.c.group_key.not_in(keys)))
    if rows := [{"user_id": user_id, "group_key": key} for key in keys]:
        insert = dialect_of(connection).insert(muted_groups).on_conflict_do_nothing()
        connection.execute(insert, rows)
