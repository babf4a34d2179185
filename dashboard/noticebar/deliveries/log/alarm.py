"""Tells the admins, in the bar on every page, that a channel sends nothing."""

from contextlib import suppress
from datetime import timedelta
from hashlib import blake2b
from typing import Any

import sqlalchemy as sa
from flask import url_for

from noticebar.broadcasts import store
from noticebar.core import clock
from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import runtime
from noticebar.core.translation import _
from noticebar.deliveries.log.channels import channels_here, label_of
from noticebar.notices.history_readers import active_readers
from noticebar.outbox.models import ChannelRow
from noticebar.outbox.setup import site_url
from noticebar.outbox.smtp import EMAIL
from noticebar.preferences.availability import available_channels
from noticebar.preferences.languages import offered_locales

#: A server that is out of reach for less is probably being restarted.
_WORTH_AN_ALARM = timedelta(minutes=30)


def update() -> None:
    """Have one broadcast for each channel that needs somebody to act, and none for the others."""
    with runtime().database.read() as connection:
        channels = connection.execute(sa.select(ChannelRow)).all()
        # Webhooks are known to the other processes as a reader of the log.
        in_use = {*available_channels(connection), *channels_here(), *active_readers(connection)}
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
    translations = {locale: _words(channel, locale) for locale in offered_locales()}
    # For recipients whose language has no catalogue.
    default = _words(channel, runtime().settings.default_locale)
    return store.NewBroadcast(
        **default, translations=translations, level="warning", audience="admins"
    )


def _words(channel: str, locale: str) -> Any:
    site = RenderContext(site_url(runtime().settings), locale=locale)
    with rendering(runtime(), site):
        title = _("No mail is being sent")
        if channel != EMAIL:
            title = _("Nothing is sent by %(channel)s", channel=label_of(channel))
        # Translators: this is Markdown. Keep the brackets, with nothing between ] and (.
        message = _("It waits in the outbox, and none is lost. [See why](%(url)s).")
        # Not as a value, which a right-to-left language would isolate.
        return {"title": title, "message": message % {"url": url_for("noticebar.log.index")}}
