"""The queue's former name, until its last users have moved to `pending`."""

from noticebar.notices.pending_tables import QueuedCommand

queue = QueuedCommand.__table__
