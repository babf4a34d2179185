import threading

import pytest

from noticebar.core import jobs
from noticebar.core.runtime import runtime
from noticebar.operations import report
from tests.support.databases import only_on
from tests.support.host import close_host, create_host
from tests.support.processes import wait_until


def health(app):
    response = app.test_client().get("/healthz")
    assert response.status_code == {"ok": 200, "failing": 503}[response.json["status"]]
    return response.json.get("problems", [])


def work_once(app):
    result = app.test_cli_runner().invoke(args=["noticebar", "work", "--once"])
    assert result.exit_code == 0, result.output


@pytest.fixture
def repeat(app):
    """repeat(function) runs it as this process's job "chore"."""
    stops = []
    yield lambda run: stops.append(jobs.start(runtime(), [jobs.Job("chore", 0.01, run)]))
    for stop in stops:
        stop.set()


def test_a_site_where_nobody_does_the_background_work_is_unhealthy(app):
    jobs.run_once(runtime(), report.JOB)

    assert health(app) == ["No process runs the background work."]


def test_another_process_s_work_counts_until_it_stops(make_app, clock):
    web, worker = make_app(), make_app()

    work_once(worker)
    assert health(web) == []

    clock.advance(minutes=2)
    assert "The background job 'purge' is failing or has stopped." in health(web)

    work_once(worker)
    assert health(web) == []


def test_a_job_that_fails_in_another_process_is_named(make_app):
    web, worker = make_app(), make_app()

    jobs.run_once(worker.extensions["noticebar"], jobs.Job("chore", 1, lambda: 1 / 0))
    work_once(worker)

    assert health(web) == ["The background job 'chore' is failing or has stopped."]


@only_on("sqlite")
def test_a_job_that_keeps_failing_fails_the_check_until_it_recovers(app, repeat):
    mended = threading.Event()
    repeat(lambda: 1 / mended.is_set())

    wait_until(lambda: health(app) == ["The background job 'chore' is failing or has stopped."])
    mended.set()
    wait_until(lambda: health(app) == [])


@only_on("sqlite")
def test_two_failures_are_not_yet_an_outage(app, repeat):
    runs, release = [], threading.Event()

    def fail_twice():
        runs.append(None)
        if len(runs) <= 2:
            raise OSError
        release.wait()

    repeat(fail_twice)
    wait_until(lambda: len(runs) == 3)

    assert health(app) == []
    release.set()


@only_on("sqlite")
def test_a_long_job_is_stuck_only_while_it_shows_no_progress(app, clock, repeat):
    began, step, release = threading.Event(), threading.Event(), threading.Event()

    def backlog():
        began.set()
        step.wait()
        jobs.pause_between_batches()
        release.wait()

    repeat(backlog)
    began.wait()
    clock.advance(minutes=16)
    assert health(app) == ["The background job 'chore' is failing or has stopped."]

    step.set()
    wait_until(lambda: health(app) == [])
    release.set()


@only_on("sqlite")
def test_a_site_that_is_switched_off_needs_no_background_work(make_app):
    assert health(make_app(NOTICEBAR_ENABLED=False)) == []


def test_the_check_fails_while_postgres_is_down_and_recovers_with_it(own_postgres):
    app = create_host(own_postgres.create_database(), TESTING=True)
    work_once(app)
    assert health(app) == []

    own_postgres.stop()
    assert health(app) == ["The database does not answer."]

    own_postgres.start()
    assert health(app) == []
    close_host(app)


def test_a_clock_that_was_a_year_ahead_hides_no_stopped_job(make_app, clock):
    web, worker = make_app(), make_app()
    clock.advance(days=365)
    work_once(worker)
    clock.advance(days=-365)
    assert health(web) != []

    work_once(worker)
    assert health(web) == []

    clock.advance(minutes=2)
    assert health(web) != []


def test_a_job_of_an_earlier_release_does_not_count_as_stopped(make_app, clock):
    make_app()
    jobs.run_once(runtime(), jobs.Job("since-renamed", 1, lambda: None))
    report.report()
    clock.advance(minutes=2)

    upgraded = make_app()
    work_once(upgraded)

    assert health(upgraded) == []
