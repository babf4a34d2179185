"""Turns lines of the delivery log into webhooks, so that a producer needs no settings for them."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Row

from noticebar.core import clock
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.translation import N_
from noticebar.db import feed
from noticebar.notices.history_readers import Reader
from noticebar.outbox import store
from noticebar.webhooks.channel import NAME, body_of

_OUTCOMES = ("created", "collapsed", "replaced", "read", "followed", "dismissed", "resolved")
_PURPOSE = N_("webhook")
#: After so long with no process that has the settings, they count as switched off and on again.
_LAPSES_AFTER = timedelta(days=8)


def _queue(connection: Connection, lines: Sequence[Row[Any]]) -> None:
    for line in lines:
        if line.outcome in _OUTCOMES and line.notice_id:
            data = {"id": line.notice_id} | {
                name: getattr(line, name)
                for name in ("user_id", "kind", "key", "group_key", "dedupe_key")
            }
            data["count"] = line._asdict()["count"] or 1
            body = body_of(f"notice.{line.outcome}", line.at, data)
            due_at = min(line.at, clock.now())
            store.queue(connection, NAME, line.user_id, _PURPOSE, content=body, due_at=due_at)


_READER = Reader(NAME, _queue, batch=200, holds_lines=True)


class _ThisProcess:
    def __init__(self, current: Runtime) -> None:
        self._app, self._started_at = current.app, clock.now()
        self._has_begun = False

    def begin(self, _engine: object = None) -> None:
        """What happened before the first process that had the settings is not sent."""
        if not self._has_begun:
            with self._app.app_context():
                _READER.start(min(self._started_at, clock.now()), _LAPSES_AFTER)
            self._has_begun = True
            feed.changed.disconnect(self.begin)


def switch_on(current: Runtime) -> None:
    # The tables may not exist yet, and a command runs no job: its first write begins it.
    feed.changed.connect(current.service(_ThisProcess).begin, current.database.engine)


def queue_webhooks(_sender: object = None) -> None:
    if runtime().settings.webhook_url:
        runtime().service(_ThisProcess).begin()
        _READER.read_new_lines()
