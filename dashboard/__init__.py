"""Noticebar: notices, a notification centre, mail digests and broadcasts for a web app."""

from dashboard.core.recipient import Recipient
from dashboard.extension.noticebar import Noticebar
from dashboard.notices.outcomes import Outcome, Status, Tally
from dashboard.notices.producer import (
    disconnect,
    erase_user,
    mark_read,
    notify,
    notify_many,
    resolve,
    retract,
)
from dashboard.notices.signals import notice_created, notice_dismissed, notice_read

__all__ = [
    "Noticebar",
    "Outcome",
    "Recipient",
    "Status",
    "Tally",
    "disconnect",
    "erase_user",
    "mark_read",
    "notice_created",
    "notice_dismissed",
    "notice_read",
    "notify",
    "notify_many",
    "resolve",
    "retract",
]
