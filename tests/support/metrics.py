"""Reads /metrics as Prometheus does, and gives it trouble to report."""

import sqlalchemy as sa
from prometheus_client.parser import text_string_to_metric_families

from noticebar import notify
from noticebar.core.runtime import runtime
from noticebar.notices.pending_work import apply_leftovers
from tests.support.apps import HELLO


def samples(text):
    """Values by name, or by (name, label) for a series that has one."""
    return {
        (sample.name, *sample.labels.values()) if sample.labels else sample.name: sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def queue_a_call_that_fails():
    """On SQLite. It has failed once in the background work when this returns."""
    session = runtime().db.session
    session.begin()
    notify("ada", "message", HELLO)
    refusal = "BEFORE INSERT ON noticebar_notices BEGIN SELECT RAISE(ABORT, 'no room'); END"
    session.execute(sa.text(f"CREATE TRIGGER refuse {refusal}"))
    session.commit()
    apply_leftovers()
