"""Noticebar: notices, a notification centre, mail digests and broadcasts for a web app."""

from noticebar.broadcasts.calls import broadcast, end_broadcast
from noticebar.core.recipient import Recipient
from noticebar.core.translation import current_locale
from noticebar.extension.noticebar import Noticebar
from noticebar.notices.actor import Actor
from noticebar.notices.outcomes import Outcome, Status, Tally
from noticebar.notices.send import (
    disconnect,
    erase_user,
    mark_read,
    notify,
    notify_many,
    remove_devices,
    resolve,
    retract,
    unread_count,
    update,
)
from noticebar.notices.signals import notice_created, notice_dismissed, notice_read
from noticebar.outbox.channel import Undeliverable

__all__ = [
    "Actor",
    "Noticebar",
    "Outcome",
    "Recipient",
    "Status",
    "Tally",
    "Undeliverable",
    "broadcast",
    "current_locale",
    "disconnect",
    "end_broadcast",
    "erase_user",
    "mark_read",
    "notice_created",
    "notice_dismissed",
    "notice_read",
    "notify",
    "notify_many",
    "remove_devices",
    "resolve",
    "retract",
    "unread_count",
    "update",
]
