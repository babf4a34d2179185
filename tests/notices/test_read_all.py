"""Mark all as read, for a user with more notices than one transaction takes."""

import inspect
import multiprocessing
import os
import signal

import pytest

from noticebar import notice_read, notify, resolve
from noticebar.api import keys
from noticebar.core import jobs
from noticebar.core.runtime import runtime
from noticebar.notices import inbox, pending, pending_work, read_all
from noticebar.notices.history import history
from noticebar.notices.models import notices
from tests.support.apps import HELLO, connections_in_use, rows
from tests.support.host import create_host

PER_SLICE, NOTICES = 3, 10


@pytest.fixture
def ids(app, monkeypatch):
    """Of Ada's notices, oldest first."""
    monkeypatch.setattr(read_all, "NOTICES_PER_SLICE", PER_SLICE)
    return [notify("ada", "message", HELLO, key=f"k{number}").id for number in range(NOTICES)]


def unread_ids():
    return [row.id for row in rows(notices) if row.state == "unread" and row.user_id == "ada"]


def logged_as_read():
    return sorted(line.notice_id for line in rows(history) if line.outcome == "read")


def in_the_first_pause(monkeypatch, action):
    actions = [action]
    monkeypatch.setattr(jobs, "pause_between_batches", lambda: actions and actions.pop()())


def test_it_goes_in_slices_between_which_others_write(ids, monkeypatch):
    between = []

    def serve_a_request():
        held = connections_in_use()
        between.append((held, notify("grace", "message", HELLO).status, len(unread_ids())))

    monkeypatch.setattr(jobs, "pause_between_batches", serve_a_request)

    assert inbox.read_all("ada") == NOTICES
    assert between == [(0, "created", 7), (0, "created", 4), (0, "created", 1)]
    assert logged_as_read() == sorted(ids)


def test_what_it_spares_does_not_end_it_early(clock, ids, ada):
    for notice_id in ids[-PER_SLICE:]:
        inbox.snooze("ada", notice_id, clock.after(hours=1))
    for _ in range(PER_SLICE):
        notify("ada", "message", HELLO, expires_at=clock.after(minutes=1))
    clock.advance(minutes=1)

    assert inbox.read_all("ada") == NOTICES - PER_SLICE
    assert logged_as_read() == sorted(ids[:-PER_SLICE])


def test_a_notice_that_comes_meanwhile_stays_unread(ids, monkeypatch):
    later = []
    in_the_first_pause(monkeypatch, lambda: later.append(notify("ada", "message", HELLO).id))

    assert inbox.read_all("ada") == NOTICES
    assert unread_ids() == later


def test_a_click_that_comes_meanwhile_follows_all_of_it(ids, monkeypatch):
    in_the_first_pause(monkeypatch, lambda: inbox.mark_unread("ada", ids[0]))

    assert inbox.read_all("ada") == NOTICES
    assert unread_ids() == ids[:1]


def test_a_receiver_may_call_for_the_same_user_without_nesting_the_slices(app, ids):
    depths = {}

    def on_read(_app, *, user_id, notice_id, key, **_details):
        depths[notice_id] = len(inspect.stack(0))
        resolve(key, user_id=user_id)

    with notice_read.connected_to(on_read, app):
        assert inbox.read_all("ada") == NOTICES

    assert sorted(depths) == sorted(ids)
    assert len(set(depths.values())) == 1
    assert {row.state for row in rows(notices)} == {"resolved"}


def die_in_slice(database_url, number):
    """With the slice's notices marked, but not committed."""
    read_all.NOTICES_PER_SLICE = PER_SLICE
    execute, done = pending.execute, []

    def then_die(*arguments):
        done.append(execute(*arguments))
        if len(done) == number:
            os.kill(os.getpid(), signal.SIGKILL)
        return done[-1]

    pending.execute = then_die
    with create_host(database_url, NOTICEBAR_DATABASE_WAIT_SECONDS=120).app_context():
        inbox.read_all("ada")


def killed_in_slice(database_url, number):
    spawn = multiprocessing.get_context("spawn")
    process = spawn.Process(target=die_in_slice, args=[database_url, number], daemon=True)
    process.start()
    process.join(200)
    assert process.exitcode == -signal.SIGKILL


def test_a_kill_before_the_first_commit_marks_nothing(ids, database_url):
    killed_in_slice(database_url, 1)
    pending.catch_up(["ada"])

    assert sorted(unread_ids()) == sorted(ids)


def test_the_job_finishes_one_that_was_killed_later(ids, database_url, monkeypatch):
    monkeypatch.setattr(pending_work, "WATCH_SECONDS", 0)
    killed_in_slice(database_url, 3)
    assert len(unread_ids()) == NOTICES - 2 * PER_SLICE

    pending_work.apply_leftovers()

    assert (unread_ids(), logged_as_read()) == ([], sorted(ids))
    with runtime().database.read() as connection:
        assert pending.status(connection).waiting == 0


def test_over_http_one_that_fails_part_of_the_way_is_202(app, ids, monkeypatch):
    def lose_the_log():
        with runtime().database.write() as connection:
            connection.exec_driver_sql("ALTER TABLE noticebar_history RENAME TO gone")

    bearer = {"Authorization": f"Bearer {keys.add('Tests')}"}
    in_the_first_pause(monkeypatch, lose_the_log)
    answer = app.test_client().post("/api/v1/users/ada/notices/read-all", headers=bearer)

    assert (answer.status_code, answer.json["count"]) == (202, 3)
