import pytest

from noticebar.core import jobs
from tests.support.databases import only_on

#: The longest that SQLite's busy handler sleeps before it looks at the lock again.
BUSY_HANDLER_SECONDS = 0.1


class Stopwatch:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    def pauses_after(self, *batches):
        """When each pause began and ended, after batches of so many seconds."""
        pauses = []
        for seconds in batches:
            self.now += seconds
            began = self.now
            jobs.pause_between_batches()
            pauses.append((began, self.now))
        return pauses


@pytest.fixture
def stopwatch(app, monkeypatch):
    monkeypatch.setattr(jobs, "time", stopwatch := Stopwatch())
    return stopwatch


def rests_among(pauses):
    return [began for began, ended in pauses if ended - began > BUSY_HANDLER_SECONDS]


@only_on("sqlite")
@pytest.mark.parametrize("seconds", [0.01, 0.05, 0.2])
def test_long_work_often_rests_for_longer_than_a_hosts_writer_sleeps(stopwatch, seconds):
    rests = rests_among(stopwatch.pauses_after(*[seconds] * 200))

    moments = zip([0, *rests], [*rests, stopwatch.now], strict=True)
    assert max(later - earlier for earlier, later in moments) < 0.75


@only_on("sqlite")
def test_a_call_of_a_few_batches_does_not_rest(stopwatch):
    for _ in range(3):
        assert rests_among(stopwatch.pauses_after(60, *[0.03] * 10)) == []


@only_on("postgres")
def test_nothing_rests_where_writers_do_not_take_turns(stopwatch):
    assert rests_among(stopwatch.pauses_after(*[0.05] * 100)) == []


def test_requests_get_a_pause_after_a_batch_of_other_work_that_filled_ours(stopwatch, monkeypatch):
    sleep = stopwatch.sleep

    def another_runs_a_batch(_seconds):
        monkeypatch.setattr(stopwatch, "sleep", lambda _: None)
        stopwatch.pauses_after(0.05)
        monkeypatch.setattr(stopwatch, "sleep", sleep)

    monkeypatch.setattr(stopwatch, "sleep", another_runs_a_batch)
    ((began, ended),) = stopwatch.pauses_after(0.01)

    assert ended - began == pytest.approx(0.05 + jobs._PAUSE_SECONDS)
