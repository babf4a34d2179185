import pytest

from noticebar import erase_user, notify, notify_many, resolve
from noticebar.core import jobs
from noticebar.db.privacy import personal_tables
from noticebar.notices.history import history
from noticebar.notices.models import events, notices
from noticebar.notices.purge import purge
from tests.support.apps import HELLO, recorded_statements, rows


def test_expired_notices_are_deleted_and_logged(ada, clock):
    notify_many(range(1_200), "message", HELLO, expires_at=clock.after(minutes=1))
    kept = notify(ada.id, "message", HELLO, expires_at=clock.after(minutes=2))
    clock.advance(minutes=1)
    purge()

    assert [row.id for row in rows(notices)] == [kept.id]
    assert [row.outcome for row in rows(history)].count("expired") == 1_200


def test_after_the_retention_time_only_the_unread_and_tombstones_stay(ada, clock):
    unread = notify(ada.id, "message", HELLO, dedupe_key="event")
    keyed = notify(ada.id, "message", HELLO, key="held")
    ada.read(keyed.id)
    ada.read(notify(ada.id, "message", HELLO).id)
    ada.dismiss(notify(ada.id, "message", HELLO).id)
    notify(ada.id, "message", HELLO, key="over")
    resolve("over", user_id=ada.id)

    clock.advance(days=89)
    purge()
    assert len(rows(notices)) == 5
    clock.advance(days=1)
    purge()

    assert {row.id: row.data for row in rows(notices)} == {
        unread.id: '{"title":"Hello"}',
        keyed.id: None,
    }
    assert (rows(events), rows(history)) == ([], [])
    assert notify(ada.id, "message", HELLO, key="held").status == "duplicate"


def test_with_nothing_to_purge_it_writes_nothing(ada):
    notify(ada.id, "message", HELLO, dedupe_key="event")
    with recorded_statements() as statements:
        purge()

    assert {statement.split()[0] for statement, _ in statements} == {"SELECT"}


def test_erasing_a_user_leaves_nothing_of_theirs_and_all_of_others(ada, grace):
    notify_many([ada.id, grace.id], "message", HELLO, key="k", dedupe_key="event")

    assert erase_user(ada.id) == 1
    assert {row.user_id for table in personal_tables() for row in rows(table)} == {grace.id}
    assert (ada.unread_count(), grace.unread_count()) == (0, 1)


def test_the_log_is_still_purged_after_the_clock_was_a_year_ahead(ada, clock):
    clock.advance(days=365)
    notify_many(range(600), "message", HELLO)
    purge()
    clock.advance(days=-365)
    notify(ada.id, "message", HELLO)
    purge()
    assert len(rows(history)) == 601

    clock.advance(days=90)
    notify(ada.id, "message", HELLO, key="recent")
    purge()
    assert [row.key for row in rows(history)] == ["recent"]


def test_others_can_write_between_the_batches_of_a_mass_expiry(ada, clock, monkeypatch):
    notify_many(range(1_200), "message", HELLO, expires_at=clock.after(minutes=1))
    clock.advance(minutes=1)
    between = []

    def serve_a_request():
        between.append((len(rows(notices)), notify(ada.id, "message", HELLO, key="k").status))

    monkeypatch.setattr(jobs, "pause_between_batches", serve_a_request)
    purge()
    assert between == [(700, "created"), (201, "duplicate")]


@pytest.mark.parametrize("title", ["x" * 60_000, "語" * 20_000], ids=["ascii", "japanese"])
def test_large_payloads_make_smaller_batches(app, clock, monkeypatch, title):
    notify_many(range(80), "message", {"title": title}, expires_at=clock.after(minutes=1))
    clock.advance(minutes=1)
    left = []
    monkeypatch.setattr(jobs, "pause_between_batches", lambda: left.append(len(rows(notices))))

    purge()

    assert (left, rows(notices)) == ([46, 12], [])
