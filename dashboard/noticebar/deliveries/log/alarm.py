"""Tells the admins, in the bar on every page, that a channel sends nothing."""

from contextlib import suppress
from datetime import timedelta
from hashlib import blake2b

import sqlalchemy as sa
from flask import url_for

from noticebar.broadcasts import store
from noticebar.core import clock
from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import runtime
from noticebar.outbox.models import ChannelRow
from noticebar.outbox.setup import site_url
from noticebar.outbox.smtp import EMAIL
from noticebar.preferences.availability import available_channels

#: A server that is out of reach for less is probably being restarted.
_WORTH_AN_ALARM = timedelta(minutes=30)


def update() -> None:
    """Have one broadcast for each channel that needs somebody to act, and none for the others."""
    with runtime().database.read() as connection:
        channels = connection.execute(sa.select(ChannelRow)).all()
        in_use = available_channels(connection)
    now = clock.now()
    for channel in channels:
        has_lasted = now - (channel.trouble_since or now) >= _WORTH_AN_ALARM
        is_needed = channel.name in in_use and (channel.paused or has_lasted)
        # Another worker may get there first.
        with suppress(store.Conflict, store.NoSuchBroadcast):
            state = _state_of_alarm(channel.name)
            # One that is scheduled was raised while the clock was ahead.
            if state and (not is_needed or state is store.State.SCHEDULED):
                store.delete(_broadcast_id(channel.name))
                state = None
            if is_needed and not state:
                store.create(_warning(channel.name), broadcast_id=_broadcast_id(channel.name))


def _state_of_alarm(channel: str) -> store.State | None:
    try:
        return store.get(_broadcast_id(channel)).state
    except store.NoSuchBroadcast:
        return None


def _broadcast_id(channel: str) -> str:
    """Always the same, so that any number of workers raise one broadcast."""
    if channel == EMAIL:
        return b"mail trouble".hex()
    return blake2b(channel.encode(), digest_size=12).hexdigest()


def _warning(channel: str) -> store.NewBroadcast:
    with rendering(runtime(), RenderContext(site_url(runtime().settings))):
        log_url = url_for("noticebar.log.index")
    return store.NewBroadcast(
        title="No mail is being sent" if channel == EMAIL else f"Nothing is sent by {channel}",
        message=f"It waits in the outbox, and none is lost. [See why]({log_url}).",
        level="warning",
        audience="admins",
    )
