"""What it costs to find who is due a digest, among 10,000 users and among 100,000.

Every user has an unread notice and a digest planned for the morning. Nothing is sent.
"""

import time
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial

from flask import Flask

from benchmarks.rounds import alternate, microseconds, print_ratio
from benchmarks.size import scaled
from benchmarks.store import Store
from noticebar import notify_many
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.deliveries.models import DigestRow, Stage, digests
from noticebar.deliveries.planning import queue_digests
from noticebar.outbox.models import outbox
from tests.support.host import close_host, create_host

FEW, MANY, DUE = scaled(10_000), scaled(100_000), scaled(100)
NOON = datetime(2031, 3, 4, 12, tzinfo=UTC)


def fill(app: Flask, users: int) -> None:
    with app.app_context():
        for start in range(0, users, FEW):
            notify_many(range(start, start + FEW), "message", {"title": "Your export is ready"})
        began = time.process_time()
        queue_digests()
        print(f"Planned {users:,} digests in {time.process_time() - began:.1f} s of CPU")
        with runtime().database.write(wait=600) as connection:
            if connection.dialect.name == "postgresql":
                connection.exec_driver_sql("ANALYZE")


def with_nobody_due(app: Flask) -> float:
    with app.app_context():
        return microseconds(queue_digests, 200)


def with_some_due(app: Flask, users: int) -> float:
    some = DigestRow.user_id.in_([str(user) for user in range(0, users, users // DUE)])
    with app.app_context():
        with runtime().database.write() as connection:
            connection.execute(
                digests.update().where(some).values(stage=Stage.PLANNED, due_at=NOON)
            )
        span = microseconds(queue_digests, 1)
        with runtime().database.write() as connection:
            assert connection.execute(outbox.delete()).rowcount == DUE
    return span


def measure(store: Store, rounds: int) -> None:
    with ExitStack() as stack:
        stack.enter_context(clock.read_from(lambda: NOON))
        apps = {}
        for users in (FEW, MANY):
            apps[users] = create_host(
                store.empty_database(f"digests_{users}"),
                NOTICEBAR_SMTP_URL=store.smtp_url,
                NOTICEBAR_MAIL_FROM="notices@example.org",
                NOTICEBAR_PUBLIC_URL="https://notices.example.org",
                NOTICEBAR_DATABASE_WAIT_SECONDS=600,
            )
            stack.callback(close_host, apps[users])
            fill(apps[users], users)
        for label, job in [
            ("nobody is due", lambda users: with_nobody_due(apps[users])),
            (f"{DUE} are due", lambda users: with_some_due(apps[users], users)),
        ]:
            spans = alternate(rounds, {str(users): partial(job, users) for users in apps})
            title = f"The digests' job when {label}: {MANY:,} users / {FEW:,}"
            print_ratio(title, spans[str(MANY)], spans[str(FEW)], "µs")
