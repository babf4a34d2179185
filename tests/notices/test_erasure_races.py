"""An erasure leaves nothing behind, whatever else is at work."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from noticebar import Actor, erase_user
from noticebar.core.runtime import runtime
from noticebar.db import privacy, turns
from noticebar.notices import actors, commands, history, pending, pending_rows
from noticebar.notices.models import notices
from tests.support.apps import rows
from tests.support.databases import only_on
from tests.support.processes import wait_until


@pytest.fixture
def start_erasing(app, monkeypatch):
    """start_erasing() returns once the erasure of Ada waits for a lock, or has ended."""
    monkeypatch.setattr(turns, "_SECONDS_PER_ATTEMPT", 60)

    def erase():
        with app.app_context():
            return erase_user("ada").status

    def is_waiting():
        with runtime().database.read() as connection:
            locks = (
                "SELECT count(*) FROM pg_stat_activity "
                "WHERE datname = current_database() AND wait_event_type = 'Lock'"
            )
            return connection.exec_driver_sql(locks).scalar()

    with ThreadPoolExecutor() as threads:

        def start():
            erasure = threads.submit(erase)
            wait_until(lambda: erasure.done() or is_waiting())
            return erasure

        yield start


def log_lines(count):
    with runtime().database.write() as connection:
        history.record(connection, [("ada", None, "message", None, None)] * count, "expired")


@only_on("postgres")
def test_it_takes_the_actor_out_of_a_slice_that_is_being_applied(start_erasing, monkeypatch):
    event = commands.Notify(user_ids=["grace"], kind="message", actor=Actor("ada", "Ada"))
    queued, add, erasures = pending_rows.add_in_steps(event), actors.add, []
    monkeypatch.setattr(
        actors, "add", lambda *given: (add(*given), erasures.append(start_erasing()))
    )

    pending.apply_in_turn(queued)

    assert erasures[0].result() == "done"
    assert ([row.actors for row in rows(notices)], rows(actors.actors)) == ([None], [])


@only_on("postgres")
def test_it_goes_on_when_the_purge_takes_rows_that_it_had_picked(start_erasing, monkeypatch):
    monkeypatch.setattr(commands, "ERASED_PER_STEP", 10)
    log_lines(15)
    oldest = [line.serial for line in rows(history.history)][:5]
    with runtime().database.write() as purge:
        purge.execute(history.history.delete().where(history.HistoryRow.serial.in_(oldest)))
        erasure = start_erasing()

    assert (erasure.result(), rows(history.history)) == ("done", [])


def test_cut_short_while_switched_off_it_fails_and_can_be_called_again(make_app, monkeypatch):
    make_app(NOTICEBAR_ENABLED=False)
    monkeypatch.setattr(commands, "ERASED_PER_STEP", 10)
    log_lines(25)

    def lose_the_disk(*_):
        raise sa.exc.OperationalError("DELETE", None, OSError("disk I/O error"))

    with monkeypatch.context() as failing:
        steps = iter([privacy.erase, lose_the_disk])
        failing.setattr(privacy, "erase", lambda *given: next(steps)(*given))
        assert erase_user("ada").status == "failed"

    assert (erase_user("ada").status, rows(history.history)) == ("done", [])
