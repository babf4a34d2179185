"""Tell the host what happened to a notice, after it is committed.

@notice_read.connect
def on_read(app, *, user_id, notice_id, kind, key, group_key): ...
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

from blinker import NamedSignal
from sqlalchemy import Connection

from noticebar.core.runtime import runtime
from noticebar.db.database import after_commit

notice_created = NamedSignal("noticebar.notice_created")
notice_read = NamedSignal("noticebar.notice_read")
notice_dismissed = NamedSignal("noticebar.notice_dismissed")
#: Every event, whatever became of it, with its `event` and `outcomes`. For `noticebar.testing`.
event_decided = NamedSignal("noticebar.event_decided")
#: Sent with the connection, in the transaction of `remove_devices()`, to whoever keeps devices.
removing_devices = NamedSignal("noticebar.removing_devices")

_FIELDS = ("user_id", "notice_id", "kind", "key", "group_key")


def send_after_commit(connection: Connection, signal: NamedSignal, subjects: Iterable[Any]) -> None:
    """Each subject is a row that starts with `history.SUBJECT`."""
    if signal.receivers:
        app = runtime().app
        for subject in subjects:
            details = dict(zip(_FIELDS, subject, strict=False))
            after_commit(connection, partial(signal.send, app, **details))
