"""The queue's former names, until their last users have moved to `pending`."""

from noticebar.notices.pending_work import apply_leftovers
from noticebar.notices.queue_table import queue

__all__ = ["apply_leftovers", "queue"]
