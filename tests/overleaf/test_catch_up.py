"""Importing again, after both sides have changed."""

import pytest

from noticebar import resolve
from noticebar.db import feed
from noticebar.notices import inbox
from noticebar.notices.models import notices
from noticebar.notices.purge import purge
from tests.support.apps import rows
from tests.support.overleaf import MIRA, RAVI, as_lines, document, object_id, run_import, tombstone

FIRST = as_lines(document(1))


@pytest.fixture(autouse=True)
def first_import(app, clock):
    run_import(app, FIRST)
    clock.advance(minutes=5)


def payloads(overleaf, user_id=MIRA):
    return [each["messageOpts"] for each in overleaf.listed(user_id)]


def test_the_same_export_again_changes_nothing_and_wakes_no_tab(app):
    before = rows(notices), rows(feed.feed)

    assert "1 already here" in run_import(app, FIRST).stdout
    assert (rows(notices), rows(feed.feed)) == before


def test_what_overleaf_added_or_rewrote_meanwhile_arrives(app, overleaf):
    rewritten = document(1, messageOpts={"n": 2}, expires={"$date": "2099-01-01T00:00:00Z"})
    export = as_lines(rewritten, document(2, key="new"))

    foreseen = run_import(app, export, "--dry-run").stdout
    summary = run_import(app, export).stdout

    assert foreseen.startswith(summary)
    assert "1 rewritten here" in summary
    assert payloads(overleaf) == [{"n": 2}, {"title": "Hello"}]
    assert overleaf.listed(MIRA)[0]["expires"] == "2099-01-01T00:00:00.000Z"


def test_a_dismissal_in_overleaf_wins(app, overleaf):
    overleaf.add(RAVI)

    summary = run_import(app, as_lines(tombstone(1), tombstone(2, RAVI))).stdout

    assert "2 dismissed here" in summary
    assert [(row.state, row.data) for row in rows(notices)] == [("dismissed", None)] * 2


def test_a_dismissal_in_noticebar_wins(app, overleaf):
    inbox.dismiss(MIRA, object_id(1))

    run_import(app, as_lines(document(1, messageOpts={"n": 2})))
    run_import(app, as_lines(document(2)))

    assert overleaf.listed(MIRA) == []


def test_what_was_read_stays_read(app):
    inbox.read(MIRA, object_id(1))

    run_import(app, as_lines(document(1, messageOpts={"n": 2})))

    assert [row.state for row in rows(notices)] == ["read"]


def test_what_was_resolved_stays_resolved(app):
    resolve("k", user_id=MIRA)
    run_import(app, FIRST)

    assert [row.state for row in rows(notices)] == ["resolved"]


def test_what_was_retracted_does_not_come_back_under_any_id(app, overleaf):
    overleaf.add(RAVI)
    overleaf.delete("/key/k/bulk")

    run_import(app, as_lines(document(1), document(2, RAVI)))

    assert rows(notices) == []


def test_a_key_that_overleaf_used_again_after_a_retraction_arrives(app, overleaf, clock):
    overleaf.delete("/key/k/bulk")
    clock.advance(hours=1)
    later = object_id(1, second=int(clock.now.timestamp()) - 60)

    run_import(app, as_lines(document(0, _id={"$oid": later})))

    assert [each["_id"] for each in overleaf.listed(MIRA)] == [later]


@pytest.mark.parametrize("stale", [document(1), tombstone(1)], ids=["unread", "dismissed"])
def test_a_rewrite_after_the_switch_is_newer_than_any_export(app, overleaf, stale):
    overleaf.add(MIRA, data={"n": 2}, forceCreate=True)

    run_import(app, as_lines(stale))

    assert payloads(overleaf) == [{"n": 2}]


def test_a_notice_that_both_sides_created_keeps_what_it_says_here(app, overleaf):
    overleaf.add(RAVI, data={"n": 2})

    run_import(app, as_lines(document(2, RAVI)))

    assert payloads(overleaf, RAVI) == [{"n": 2}]


@pytest.mark.parametrize("purged", [False, True])
def test_what_expired_here_but_was_extended_in_overleaf_returns(app, overleaf, clock, purged):
    soon = {"$date": clock.after(minutes=1).isoformat()}
    run_import(app, as_lines(document(2, RAVI, expires=soon), document(3, RAVI, "b", expires=soon)))
    clock.advance(minutes=2)
    if purged:
        purge()

    run_import(app, as_lines(document(2, RAVI), document(4, RAVI, "b")))

    assert [each["_id"] for each in overleaf.listed(RAVI)] == [object_id(2), object_id(4)]
