"""Digests against a mail server, and workers, that fail."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest

from noticebar import erase_user, notify, notify_many
from noticebar.core.runtime import runtime
from noticebar.db.privacy import personal_tables
from noticebar.notices.history import history
from noticebar.outbox import store
from tests.support.apps import HELLO, connections_in_use, rows
from tests.support.databases import only_on
from tests.support.mail import queue_digests, work, work_after
from tests.support.processes import ROOT, clean_environment, wait_until

# They race to plan, and then wait for each other: one that found nothing queued yet would exit.
WORKER = """
import os, pathlib, sys
from flask.cli import FlaskGroup
from noticebar.deliveries.planning import queue_digests
from tests.support.host import create_host
from tests.support.processes import wait_until

app, folder, count = create_host(), pathlib.Path(sys.argv[1]), int(sys.argv[2])
with app.app_context():
    queue_digests()
(folder / f"ready-{os.getpid()}").touch()
wait_until(lambda: len(list(folder.glob("ready-*"))) == count)
FlaskGroup(create_app=lambda: app).main(["noticebar", "work", "--once"])
"""


@pytest.fixture
def clock(clock):
    """Two days back, so that what a test sends is due for a worker on the real clock."""
    clock.now = datetime.now(UTC)
    clock.advance(days=-2)
    return clock


@contextmanager
def workers(count, database_url, mail_server):
    command = [sys.executable, "-c", WORKER, mail_server.folder.parent, str(count)]
    env = clean_environment(
        database_url=database_url, database_wait_seconds=60, **mail_server.settings()
    )
    started = [subprocess.Popen(command, env=env, cwd=ROOT) for _ in range(count)]
    try:
        yield started
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_three_workers_at_once_send_each_digest_once(app, database_url, mail_server):
    users = [f"user{number}" for number in range(40)]
    notify_many(users, "message", HELLO), notify_many(users, "message", HELLO)
    # Each then waits with a mail in hand until all three are at work.
    mail_server.answers["DATA"] = "hang"
    with workers(3, database_url, mail_server) as running:
        wait_until(lambda: len(mail_server.offered) == 3, "three mails on their way", 120)
        mail_server.answers.clear()
        assert [process.wait() for process in running] == [0, 0, 0]

    assert sorted(mail_server.recipients) == sorted(f"{user}@example.org" for user in users)
    assert set(mail_server.subjects()) == {"Hello (and 1 more)"}
    assert sum(row.outcome == "mailed" for row in rows(history)) == 80


def test_the_mail_of_a_killed_worker_goes_when_its_lease_ends(
    app, clock, database_url, mail_server
):
    notify("ada", "message", HELLO)
    mail_server.answers["ada@example.org"] = "hang"
    with workers(1, database_url, mail_server):
        wait_until(lambda: mail_server.recipients, "the claim", 120)
    mail_server.answers.clear()

    clock.now = datetime.now(UTC)
    assert work() == 0
    clock.now += store.LEASE
    assert [work(), work()] == [1, 0]


def test_after_a_451_the_digest_arrives_once_with_nothing_missing(app, clock, mail_server):
    notify("ada", "message", {"title": "First"})
    mail_server.answers["DATA"] = "451 4.3.0 Try later"
    work_after(clock, days=1), work_after(clock, minutes=1)
    notify("ada", "message", {"title": "Second"})
    mail_server.answers.clear()
    work_after(clock, minutes=2), work_after(clock, days=2)

    assert mail_server.subjects() == ["Second (and 1 more)"]
    (deferral,) = [row.reason for row in rows(history) if row.outcome == "mail_deferred"]
    assert deferral.endswith("451 4.3.0 Try later")


def test_a_hanging_server_holds_no_connection_or_lock(app, ada, clock, mail_server):
    runtime().hooks.find_recipient, find = (
        lambda user_id: (app.db.session.get(app.Record, 1), find(user_id))[1],
        runtime().hooks.find_recipient,
    )
    notify("ada", "message", HELLO)
    clock.advance(days=1)
    queue_digests()
    mail_server.answers["DATA"] = "hang"

    def in_the_background():
        with app.app_context():
            work()

    worker = threading.Thread(target=in_the_background)
    worker.start()
    try:
        wait_until(lambda: mail_server.offered, "the mail")
        assert connections_in_use() == 0
        assert notify("ada", "message", {"title": "Meanwhile"}).status == "created"
        assert "Meanwhile" in ada.page().text
    finally:
        mail_server.answers.clear()
        worker.join()

    work_after(clock, days=1)
    assert mail_server.subjects() == ["Hello", "Meanwhile"]


@only_on("postgres")
@pytest.mark.parametrize("answer", [None, "451 Later"])
def test_a_user_who_is_erased_as_their_mail_is_recorded_leaves_nothing(
    answer, app, clock, mail_server, monkeypatch
):
    change, erasures = store.change, []

    def erase():
        with app.app_context():
            return erase_user("ada").status

    def is_blocked():
        with runtime().database.read() as connection:
            return connection.exec_driver_sql("SELECT 1 FROM pg_locks WHERE NOT granted").first()

    def change_during_an_erasure(*arguments, **values):
        held = change(*arguments, **values)
        if not erasures:
            erasures.append(pool.submit(erase))
            wait_until(is_blocked, "the erasure to wait")
        return held

    mail_server.answers["DATA"] = answer
    notify("ada", "message", HELLO)
    monkeypatch.setattr(store, "change", change_during_an_erasure)
    with ThreadPoolExecutor() as pool:
        work_after(clock, days=1)

    assert [each.result() for each in erasures] == ["done"]
    assert [row for table in personal_tables() for row in rows(table)] == []
