"""Helpers for a host's own tests."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from flask import Flask

from noticebar.core import clock
from noticebar.core.fields import AnyUserId
from noticebar.core.runtime import EXTENSION_NAME
from noticebar.db import migrate
from noticebar.extension.background import jobs_of
from noticebar.notices.actor import Actor
from noticebar.notices.event import Event
from noticebar.notices.outcomes import Outcome, Status
from noticebar.notices.signals import event_decided

__all__ = ["Captured", "Sent", "at_time", "capture_notices", "create_tables", "run_background_work"]


@dataclass(frozen=True)
class Sent:
    """One event for one user, and what became of it."""

    user_id: str
    kind: str
    data: dict[str, Any]
    status: Status
    id: str | None
    key: str | None
    group_key: str | None
    dedupe_key: str | None
    expires_at: datetime | None
    send_at: datetime | None = None
    actor: Actor | None = None


class Captured(list[Sent]):
    def assert_sent(self, user_id: AnyUserId, kind: str, **data: Any) -> Sent:
        """Exactly one event of this kind, with at least this data, reached the user."""
        matches = [
            sent
            for sent in self._delivered()
            if (sent.user_id, sent.kind) == (str(user_id), kind)
            and data.items() <= sent.data.items()
        ]
        if len(matches) != 1:
            wanted = f"one {kind} for user {user_id}" + (f" with {data}" if data else "")
            raise AssertionError(f"Expected {wanted}, but found {len(matches)}.{self._listing()}")
        return matches[0]

    def assert_nothing_sent(self) -> None:
        if self._delivered():
            raise AssertionError(f"Expected no notice.{self._listing()}")

    def _delivered(self) -> list[Sent]:
        undelivered = (Status.DUPLICATE, Status.MUTED, Status.SCHEDULED)
        return [sent for sent in self if sent.status not in undelivered]

    def _listing(self) -> str:
        return "".join(f"\n  {s.status}: {s.kind} for user {s.user_id}: {s.data}" for s in self)


@contextmanager
def capture_notices(app: Flask) -> Iterator[Captured]:
    """Collect what is sent in the block. What is rolled back was never sent.

    with capture_notices(app) as sent:
        client.post("/exports")
    sent.assert_sent(user.id, "message", title="Export ready")
    """
    captured = Captured()

    def collect(_app: Flask, event: Event, outcomes: dict[str, Outcome]) -> None:
        data = json.loads(event.data) or {}
        keys = event.key, event.group_key, event.dedupe_key
        actor = Actor(event.actor.id, event.actor.name) if event.actor else None
        rest = event.expires_at, event.send_at, actor
        captured.extend(
            Sent(user_id, event.kind, data, outcome.status, outcome.id, *keys, *rest)
            for user_id, outcome in outcomes.items()
        )

    with event_decided.connected_to(collect, app):
        yield captured


def at_time(when: datetime) -> AbstractContextManager[None]:
    """Stop Noticebar's clock, and no other, at `when` for the block."""
    if when.utcoffset() is None:
        raise ValueError("at_time() needs a datetime with a time zone")
    return clock.read_from(lambda: when.astimezone(UTC))


def create_tables(app: Flask) -> None:
    """What `flask noticebar upgrade` does. A host's db.create_all() does not know these tables."""
    migrate.upgrade_extension(app.extensions[EXTENSION_NAME])


def run_background_work(app: Flask) -> None:
    """Send the notices and mail that are due, and purge, once. Nothing else does so in tests."""
    with app.app_context():
        for job in jobs_of(app.extensions[EXTENSION_NAME]):
            job.run()
