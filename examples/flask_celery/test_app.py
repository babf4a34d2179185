"""The example's own tests. Run them in this folder, with `SECRET_KEY=x pytest`."""

from datetime import UTC, datetime

from app import app, export
from noticebar.testing import at_time, capture_notices, create_tables


def test_an_export_that_runs_twice_tells_its_user_once():
    create_tables(app)

    with capture_notices(app) as sent, at_time(datetime(2031, 1, 1, tzinfo=UTC)):
        first_run = export.apply([7])
        export.apply([7], task_id=first_run.id)

    sent.assert_sent(7, "export_ready", rows=1200)
