"""Every channel of the installation, and how it is doing."""

from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from noticebar.core.recipient import Recipient
from noticebar.core.runtime import runtime
from noticebar.core.translation import _
from noticebar.deliveries.instant import InstantChannel
from noticebar.notices.history_readers import ReaderRow
from noticebar.outbox import store
from noticebar.outbox.models import ChannelRow, OutboxRow, State
from noticebar.outbox.sending import registered
from noticebar.outbox.smtp import EMAIL
from noticebar.outbox.status import ChannelStatus, channel_status, latest
from noticebar.preferences.availability import AvailableChannelRow


class ChannelView(NamedTuple):
    name: str
    label: str
    status: ChannelStatus
    messages: list[Row[Any]]
    #: This process has its settings.
    is_here: bool


def label_of(name: str) -> str:
    return _("E-mail") if name == EMAIL else _(getattr(registered().get(name), "label", name))


def known_channels(connection: Connection) -> set[str]:
    """Those that any process has offered or used. It needs no app."""
    webhooks = sa.select(ReaderRow.name).where(ReaderRow.name == "webhooks")
    names = sa.union(sa.select(ChannelRow.name), sa.select(AvailableChannelRow.name), webhooks)
    return set(connection.scalars(names))


def retrying(connection: Connection, channel: str) -> int:
    """How many messages wait after an attempt that failed."""
    waits = (OutboxRow.channel == channel) & (OutboxRow.state == State.WAITING)
    return connection.execute(sa.select(sa.func.count(OutboxRow.answer)).where(waits)).scalar_one()


def channels_here() -> set[str]:
    return {name for name, channel in registered().items() if channel.is_set_up()}


def overview(connection: Connection, user_id: str | None) -> list[ChannelView]:
    """Mail comes first, with the latest messages of one user, or of all."""
    here, views = channels_here(), []
    for name in [EMAIL, *sorted((known_channels(connection) | here) - {EMAIL})]:
        messages = latest(connection, name, user_id, 5 if name == EMAIL else 2)
        status = channel_status(connection, name)
        if name == EMAIL or name in here or messages:
            views.append(ChannelView(name, label_of(name), status, messages, name in here))
    return views


def queue_test(name: str, admin: Recipient) -> bool:
    """False if the channel cannot reach them."""
    if isinstance(channel := registered()[name], InstantChannel):
        return channel.queue_test(admin)
    with runtime().database.write() as connection:
        store.queue_test(connection, name, admin.id, admin.id)
    return True
