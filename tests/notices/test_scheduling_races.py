"""Real processes that all send what is due."""

import multiprocessing
import os
import signal
from datetime import UTC, datetime

from noticebar import notify, notify_many
from noticebar.core import clock as real_clock
from noticebar.notices import pending, scheduled_work
from noticebar.notices.models import notices
from noticebar.notices.scheduled import scheduled
from tests.support.apps import HELLO, rows
from tests.support.host import create_host

LATER = datetime(2999, 1, 1, tzinfo=UTC)
USERS = [f"user-{number}" for number in range(100)]


def work(database_url, start, dies, dead):
    app = create_host(database_url, NOTICEBAR_DATABASE_WAIT_SECONDS=120)
    scheduled_work.ROWS_PER_BATCH = 10
    execute = pending.execute

    def then_die(*arguments):
        """With notices stored and their rows claimed, but nothing committed."""
        execute(*arguments)
        dead.set()
        os.kill(os.getpid(), signal.SIGKILL)

    start.wait()
    if dies:
        pending.execute = then_die
    else:
        dead.wait()
    with app.app_context(), real_clock.read_from(lambda: LATER):
        scheduled_work.send_due()


def test_racing_workers_send_each_notice_once_though_one_is_killed(app, database_url):
    # With no key, so that nothing but the schedule can stop a second copy.
    notify_many(USERS, "message", HELLO, send_at=LATER)
    for user_id in USERS[::4]:
        notify(user_id, "message", HELLO, send_at=LATER)
    spawn = multiprocessing.get_context("spawn")
    start, dead = spawn.Barrier(4), spawn.Event()
    workers = [
        spawn.Process(target=work, args=[database_url, start, number == 0, dead], daemon=True)
        for number in range(4)
    ]

    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(200)

    assert [worker.exitcode for worker in workers] == [-signal.SIGKILL, 0, 0, 0]
    assert sorted(row.user_id for row in rows(notices)) == sorted(USERS + USERS[::4])
    assert rows(scheduled) == []
