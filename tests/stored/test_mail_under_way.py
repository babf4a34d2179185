"""Mail in each state that format 0005 could leave it in. Each user is named for that state.

The release that wrote the files in `mail/` went on to send just the mails that are expected here.
"""

from datetime import UTC, datetime, timedelta

import pytest

from noticebar import notify
from noticebar.core.runtime import runtime
from noticebar.notices.history import history
from noticebar.outbox import store as outbox
from noticebar.preferences.store import preferences_of
from tests.stored.test_stored_data import load
from tests.support.apps import rows
from tests.support.mail import work


@pytest.fixture
def upgraded(database_url, make_app, mail_server, clock):
    load(database_url, "mail/0005")
    clock.now = datetime(2027, 1, 5, 12, 12, tzinfo=UTC)
    make_app(**mail_server.config())


def test_each_mail_goes_once_and_at_its_time(upgraded, clock, mail_server):
    expected = {
        "queued": (5, 12, 12),
        "leased": (5, 13),
        "replanned": (5, 15),
        "unplanned": (6, 8),
        "grown": (6, 13),
        "snoozed": (8, 8),
        "weekly": (11, 8),
    }
    # A rewrite with the same payload. "unfinished" was sent by a worker that then died.
    notify("mailed", "message", {"title": "mailed"}, key="k", force=True)
    for user_id, when in expected.items():
        at = datetime(2027, 1, *when, tzinfo=UTC)
        clock.now = max(clock.now, at - timedelta(hours=1))
        assert clock.now == at or work() == 0, user_id
        clock.now = at
        assert work() == 1, user_id

    clock.advance(days=8)
    assert (work(), mail_server.subjects()) == (0, list(expected))
    logged = [row.user_id for row in rows(history) if row.outcome == "mailed"]
    assert sorted(logged) == sorted([*expected, "mailed", "grown", "unfinished"])


def test_a_refused_mail_can_still_be_retried(upgraded, mail_server):
    with runtime().database.write() as connection:
        assert outbox.retry(connection) == 1
    work()

    assert sorted(mail_server.subjects()) == ["queued", "refused"]


def test_an_unsubscription_keeps_its_exception_and_a_group_stays_open(upgraded):
    categories = preferences_of("unsubscribed").categories

    assert (categories["general"].email, categories["invitations"].email) == ("off", "weekly")
    assert preferences_of("weekly").categories["general"].in_app is False
    assert notify("grown", "message", {"title": "More"}, group_key="g").status == "collapsed"
