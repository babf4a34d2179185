import sqlite3
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

from noticebar import notify
from noticebar.api import keys
from noticebar.core import jobs
from noticebar.core.runtime import runtime
from noticebar.notices.pending_work import apply_leftovers
from noticebar.operations import metrics, report
from tests.support.apps import HELLO, recorded_statements
from tests.support.databases import only_on
from tests.support.metrics import queue_a_call_that_fails, samples

CREATED = ("noticebar_outcomes_total", "created")


def scrape(app):
    with app.app_context():
        key = keys.add("prometheus")
    response = app.test_client().get("/metrics", headers={"Authorization": f"Bearer {key}"})
    assert response.status_code == 200
    return samples(response.text)


@only_on("sqlite")
def test_metrics_need_a_key_even_for_an_admin(app, admin):
    assert admin.client.get("/metrics").status_code == 401
    wrong = {"Authorization": "Bearer nb_unknown"}
    assert app.test_client().get("/metrics", headers=wrong).status_code == 401


def test_counters_are_the_sum_of_every_process_each_counted_once(make_app):
    first, second = make_app(), make_app()
    assert scrape(first)[CREATED] == 0

    for app, events in [(first, 2), (second, 3), (first, 1)]:
        with app.app_context():
            for _ in range(events):
                notify("ada", "message", HELLO)
            report.report()
            report.report()

    assert scrape(first)[CREATED] == scrape(second)[CREATED] == 6


def test_a_process_that_died_leaves_its_counts_but_is_no_longer_counted(make_app, clock):
    survivor = make_app()
    make_app()
    notify("ada", "message", HELLO)
    report.report()
    assert scrape(survivor)["noticebar_processes"] == 2

    clock.advance(minutes=1)

    assert scrape(survivor)["noticebar_processes"] == 1
    assert scrape(survivor)[CREATED] == 1


@only_on("sqlite")
def test_counts_that_a_locked_database_refused_are_reported_later(make_app, tmp_path):
    app = make_app(NOTICEBAR_DATABASE_WAIT_SECONDS=0.05)
    notify("ada", "message", HELLO)

    with closing(sqlite3.connect(tmp_path / "noticebar.db")) as locker:
        locker.execute("BEGIN IMMEDIATE")
        assert not jobs.run_once(runtime(), report.JOB)

    assert scrape(app)[CREATED] == 1
    assert scrape(app)["noticebar_job_failures_total", "report"] == 1


@only_on("sqlite")
def test_an_idle_process_seldom_writes(app, clock):
    report.report()

    with recorded_statements() as statements:
        clock.advance(seconds=14)
        report.report()
        assert statements == []
        clock.advance(seconds=1)
        report.report()
        assert statements != []


@only_on("sqlite")
def test_a_failed_request_is_counted_by_its_endpoint(app):
    app.add_url_rule("/broken/<token>", "broken", lambda token: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        app.test_client().get("/broken/secret")

    assert scrape(app)["noticebar_request_failures_total", "broken"] == 1


@only_on("sqlite")
def test_no_label_has_a_name_that_prometheus_keeps_for_itself(app):
    jobs.run_once(runtime(), jobs.Job("chore", 1, lambda: 1 / 0))

    families = text_string_to_metric_families(metrics.as_text(runtime()).decode())
    labels = {label for each in families for sample in each.samples for label in sample.labels}

    assert "background_job" in labels
    assert not labels & {"job", "instance"}


def test_a_process_that_reported_under_a_wrong_clock_is_not_counted_for_a_year(make_app, clock):
    survivor = make_app()
    make_app()
    clock.advance(days=365)
    report.report()
    clock.advance(days=-365)

    assert scrape(survivor)["noticebar_processes"] == 1


@only_on("sqlite")
def test_queued_calls_that_fail_or_are_set_aside_are_counted(app, clock):
    queue_a_call_that_fails()
    assert scrape(app)["noticebar_failing_commands"] == 1
    for _ in range(20):
        clock.advance(minutes=5)
        apply_leftovers()

    found = scrape(app)
    assert (found["noticebar_set_aside_commands"], found["noticebar_queued_commands"]) == (1, 0)
