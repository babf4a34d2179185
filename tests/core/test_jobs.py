import pytest

from noticebar.core import jobs
from noticebar.core.runtime import runtime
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


@pytest.fixture
def another_is_at_work(stopwatch, monkeypatch):
    """As in a gevent worker, its next batch begins at the end of its pause if ours is not over.

    This gives the times at which its batches ended.
    """
    ends = []

    def batch():
        monkeypatch.setattr(stopwatch, "sleep", pauses_until.append)
        stopwatch.pauses_after(0.05)
        ends.append(stopwatch.now)
        pauses_until[-1] += stopwatch.now
        monkeypatch.setattr(stopwatch, "sleep", sleep)

    def sleep(seconds):
        ours = stopwatch.now + seconds
        stopwatch.now = min(ours, pauses_until[-1])
        if pauses_until[-1] <= ours + 1e-9:
            batch()

    pauses_until = []
    batch()
    return ends


def test_work_that_never_stops_lets_a_job_in_but_not_straight_after_a_batch(
    stopwatch, another_is_at_work
):
    with runtime().service(jobs._Pace).turn():
        assert len(another_is_at_work) < 6
        assert stopwatch.now - another_is_at_work[-1] > jobs._PAUSE_SECONDS / 2


@only_on("sqlite")
def test_a_job_does_not_begin_during_the_rest_of_other_work(stopwatch, monkeypatch):
    stopwatch.pauses_after(0)
    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(stopwatch, "sleep", lambda _: None)
        ((rest_began, _),) = stopwatch.pauses_after(0.5)

    with runtime().service(jobs._Pace).turn():
        assert stopwatch.now - rest_began > BUSY_HANDLER_SECONDS
