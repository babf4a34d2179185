"""Reads and changes preferences. Only what a user chose is stored, so defaults keep applying."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from blinker import Signal
from sqlalchemy import Connection

from noticebar.core.runtime import runtime
from noticebar.db import feed, turns
from noticebar.db.dialects import Dialect, dialect_of
from noticebar.db.prepared import USER, Prepared
from noticebar.preferences.columns import instant_channels
from noticebar.preferences.effective import EffectivePreferences, effective_preferences
from noticebar.preferences.models import (
    EMAIL,
    EVERY_CATEGORY,
    IN_APP,
    choices,
    muted_groups,
    profiles,
)
from noticebar.preferences.schema import Channels, Preferences, PreferencesPatch, QuietHours

__all__ = ["Preferences", "PreferencesPatch"]

#: Sent as `changed.send(connection, user_id=…)` inside the writing transaction, after the writes.
changed = Signal()
#: The same, before the writes.
about_to_change = Signal()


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

    def time_of(self, day: date, hour: int) -> datetime:
        """An hour that the clocks skip becomes the next. Of one that they repeat, the first."""
        return datetime.combine(day, time(hour), self.zone).astimezone(UTC)

    def after_quiet_hours(self, instant: datetime) -> datetime:
        start, end, local = self.quiet_from, self.quiet_until, instant.astimezone(self.zone)
        if start is None or end is None or (local.hour - start) % 24 >= (end - start) % 24:
            return instant
        return self.time_of(local.date() + timedelta(days=0 if local.hour < end else 1), end)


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
            others = channels.pop("channels", {})
            for channel, value in (channels | others).items():
                choose(connection, user_id, category, channel, value)
        change_profile(connection, user_id, profile)
        if "muted_groups" in given:
            _replace_muted_groups(connection, user_id, set(patch.muted_groups or ()))
        return _preferences(connection, user_id)


def choose(
    connection: Connection, user_id: str, category: str, channel: str, value: bool | str | None
) -> None:
    """Store on, off, a cadence (which means on), or None for the default. Use it in `changing`."""
    changes: dict[str, Any] = {"version": feed.mark_changed(connection, [user_id])[user_id]}
    if value is None:
        changes |= {"enabled": None, "cadence": None}
    elif isinstance(value, bool) or value == "off":
        changes["enabled"] = value is True
    else:
        changes |= {"enabled": True, "cadence": value}
    _upsert(connection, choices, changes, user_id=user_id, category=category, channel=channel)


def unsubscribe(user_id: str, channel: str) -> None:
    """Turn a channel off for every category, later ones too. The user's choices stay beneath."""
    with changing(user_id) as connection:
        before = _by_category(connection, user_id, channel)
        # A user who turned some categories on again keeps the others off, should they undo this.
        if _end_unsubscription(connection, user_id, channel) and any(before.values()):
            for category in (name for name, enabled in before.items() if not enabled):
                choose(connection, user_id, category, channel, False)
        choose(connection, user_id, EVERY_CATEGORY, channel, False)


def resubscribe(user_id: str, channel: str) -> None:
    """Bring the earlier choices back. If those were all off, turn every category on."""
    with changing(user_id) as connection:
        _end_unsubscription(connection, user_id, channel)
        if not any((earlier := _by_category(connection, user_id, channel)).values()):
            for category in earlier:
                choose(connection, user_id, category, channel, True)


def change_profile(connection: Connection, user_id: str, fields: dict[str, Any]) -> None:
    """Store some of Profile's fields, which the caller has checked. None is the default."""
    _upsert(connection, profiles, fields, user_id=user_id)


@contextmanager
def changing(user_id: str) -> Iterator[Connection]:
    with turns.locked(user_id) as connection:
        feed.mark_changed(connection, [user_id])
        about_to_change.send(connection, user_id=user_id)
        yield connection
        changed.send(connection, user_id=user_id)


def _preferences(connection: Connection, user_id: str) -> Preferences:
    saved = _saved_profile(connection, user_id)
    profile = Profile(**saved)
    start, end = profile.quiet_from, profile.quiet_until
    muted = sa.select(muted_groups.c.group_key).filter_by(user_id=user_id)
    instant = instant_channels(connection)
    return Preferences(
        categories={
            category: _channels(
                effective_preferences(connection, [user_id], category)[user_id], instant
            )
            for category in runtime().categories()
        },
        timezone=saved.get("timezone"),
        digest_hour=profile.digest_hour,
        quiet_hours=None if start is None or end is None else QuietHours(start=start, end=end),
        muted_groups=sorted(connection.scalars(muted)),
    )


def _channels(effective: EffectivePreferences, instant: list[str]) -> Channels:
    mail = effective.choice(EMAIL)
    return Channels.model_validate(
        {
            IN_APP: effective.in_app,
            EMAIL: mail.cadence if mail.enabled else "off",
            "channels": {name: effective.wants(name) for name in instant},
        }
    )


def _by_category(connection: Connection, user_id: str, channel: str) -> dict[str, bool]:
    return {
        category: effective_preferences(connection, [user_id], category)[user_id].wants(channel)
        for category in runtime().categories()
    }


def _end_unsubscription(connection: Connection, user_id: str, channel: str) -> bool:
    everything = {"user_id": user_id, "category": EVERY_CATEGORY, "channel": channel}
    return connection.execute(choices.delete().filter_by(**everything)).rowcount > 0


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
