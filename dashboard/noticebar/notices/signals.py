"""Tell the host what happened to a notice, after it is committed.

@notice_read.connect
def on_read(app, *, user_id, notice_id, kind, key, group_key): ...
"""

import logging
from collections import deque
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import partial
from typing import Any

from blinker import NamedSignal
from sqlalchemy import Connection

from noticebar.core.runtime import runtime
from noticebar.db.database import after_commit

log = logging.getLogger("noticebar")

notice_created = NamedSignal("noticebar.notice_created")
notice_read = NamedSignal("noticebar.notice_read")
notice_dismissed = NamedSignal("noticebar.notice_dismissed")
#: Every event, whatever became of it, with its `event` and `outcomes`. For `noticebar.testing`.
event_decided = NamedSignal("noticebar.event_decided")
#: Sent with the connection, in the transaction of `remove_devices()`, to whoever keeps devices.
removing_devices = NamedSignal("noticebar.removing_devices")

_FIELDS = ("user_id", "notice_id", "kind", "key", "group_key")
_waiting = ContextVar[deque[Callable[[], object]] | None]("noticebar_signals", default=None)


def send_after_commit(connection: Connection, signal: NamedSignal, subjects: Iterable[Any]) -> None:
    """Each subject is a row that starts with `history.SUBJECT`."""
    if signal.receivers:
        app = runtime().app
        details = (dict(zip(_FIELDS, subject, strict=False)) for subject in subjects)
        sends = [partial(signal.send, app, **each) for each in details]
        after_commit(connection, partial(_send_in_turn, sends))


def _send_in_turn(sends: Iterable[Callable[[], object]]) -> None:
    """The signals of a receiver's own call wait until it has returned.

    That call may apply the next slice of a large one, and so the slices would nest without end.
    """
    # An empty one was copied with its context, and nobody sends from it any more.
    if waiting := _waiting.get():
        waiting.extend(sends)
        return
    outside = _waiting.set(waiting := deque(sends))
    try:
        while waiting:
            try:
                waiting[0]()
            except Exception:
                log.exception("A listener failed after a commit; the commit stands")
            waiting.popleft()
    finally:
        waiting.clear()
        _waiting.reset(outside)
