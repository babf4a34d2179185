"""A first import, and what it accepts."""

import json
from datetime import UTC, datetime

import pytest

from noticebar import notify
from noticebar.core import jobs
from noticebar.db import feed
from noticebar.db.tables import metadata
from noticebar.notices.models import Priority, notices
from tests.support.apps import HELLO, Person, connections_in_use, rows
from tests.support.databases import only_on
from tests.support.overleaf import (
    DATA,
    MIRA,
    ODA,
    RAVI,
    Overleaf,
    as_lines,
    document,
    object_id,
    run_import,
    tombstone,
)

LINES = (DATA / "export.jsonl").read_text(encoding="utf-8")
DOCUMENTS = [json.loads(line) for line in LINES.splitlines()]
SUMMARY = """\
10 documents read
 6 imported as unread
 2 imported as dismissed
 0 dismissed here, as in Overleaf
 0 rewritten here, as in Overleaf
 0 already here, or settled since
 1 merged into another of the same user and key
 1 expired, so skipped
 0 bad, so skipped
"""
SPELLINGS = {
    "a byte-order mark and CRLF": "\ufeff" + LINES.replace("\n", "\r\n"),
    "blank lines and stray spaces": "\n" + LINES.replace("\n", " \n\n\t"),
    "no last line break": LINES.rstrip(),
    "pretty documents": "\n".join(json.dumps(each, indent="\t") for each in DOCUMENTS),
    "a pretty array": json.dumps(DOCUMENTS, indent=2),
    "UTF-16, as PowerShell saves it": LINES.encode("utf-16"),
    "ids in capitals": LINES.replace("64a1f0c2e4b0a1b2c3d4e501", MIRA.upper()),
    "an old mongoexport's dates": LINES.replace("00:00:00Z", "01:00:00.000+0100"),
    "another order": as_lines(*reversed(DOCUMENTS)),
}


def assert_holds_the_samples(overleaf):
    assert len(rows(notices)) == 8
    assert [len(overleaf.listed(user)) for user in (MIRA, RAVI, ODA)] == [2, 1, 3]
    assert overleaf.listed(MIRA) == [
        DOCUMENTS[0] | {"_id": "6b3591cba7339885a015ff73", "user_id": MIRA},
        DOCUMENTS[1]
        | {"_id": "6b3591cba7339885a015ff74", "user_id": MIRA}
        | {"expires": "2099-01-01T00:00:00.000Z"},
    ]
    assert overleaf.listed(RAVI)[0]["messageOpts"]["projectName"] == "Thèse de Zoë – 数学 🦉"
    assert [each["messageOpts"] for each in overleaf.listed(ODA)[:2]] == [{}, None]


@pytest.mark.parametrize("name", ["export.jsonl", "export-canonical.jsonl", "export-array.json"])
def test_each_form_of_export_gives_the_same_notices(app, overleaf, name):
    result = app.test_cli_runner().invoke(args=["noticebar", "import-overleaf", str(DATA / name)])

    assert (result.exit_code, result.stdout) == (0, SUMMARY)
    assert "Imported 8 " in result.stderr
    assert_holds_the_samples(overleaf)


@only_on("sqlite")
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_export_that_was_saved_another_way_gives_the_same_notices(app, overleaf, spelling):
    assert run_import(app, SPELLINGS[spelling]).stdout == SUMMARY
    assert_holds_the_samples(overleaf)


def test_a_dry_run_gives_the_same_summary_and_changes_nothing(app):
    before = [rows(table) for table in metadata.sorted_tables]

    result = run_import(app, LINES, "--dry-run")

    assert result.stdout == SUMMARY + "This was a dry run: nothing was changed.\n"
    assert [rows(table) for table in metadata.sorted_tables] == before


def test_an_imported_id_still_dismisses(app, overleaf):
    run_import(app, as_lines(document(1)))

    overleaf.delete(f"/user/{MIRA}/notification/{object_id(1)}")

    assert overleaf.listed(MIRA) == []


def test_a_tombstone_keeps_its_key_but_not_its_payload(app, overleaf):
    run_import(app, as_lines(tombstone(1, messageOpts={"token": "secret"})))
    overleaf.add(MIRA)

    assert overleaf.listed(MIRA) == []
    assert [row.data for row in rows(notices)] == [None]


def test_duplicates_keep_the_oldest_id_unless_one_was_dismissed(app, overleaf):
    twice = [document(2, messageOpts={"n": 2}), document(1, messageOpts={"n": 1})]
    run_import(app, as_lines(*twice, document(3, RAVI), tombstone(4, RAVI)))

    (kept,) = overleaf.listed(MIRA)
    assert (kept["_id"], kept["messageOpts"]) == (object_id(1), {"n": 1})
    assert overleaf.listed(RAVI) == []


def test_of_two_exports_in_one_file_the_later_says_what_a_notice_holds(app, overleaf):
    first, second = document(1, messageOpts={"n": 1}), document(1, messageOpts={"n": 2})
    run_import(app, f"\ufeff{json.dumps([first])}\ufeff{json.dumps([second])}")

    assert [each["messageOpts"] for each in overleaf.listed(MIRA)] == [{"n": 2}]


def test_an_id_that_another_notice_has_loses_nothing(app, overleaf):
    taken = notify("ada", "message", HELLO).id
    export = as_lines(document(1), document(1, RAVI), document(0, ODA, _id={"$oid": taken}))

    run_import(app, export)
    run_import(app, export)

    assert [overleaf.keys(user) for user in (MIRA, RAVI, ODA)] == [["k"]] * 3
    assert len(rows(notices)) == 4


def test_an_imported_notice_has_its_own_time_and_rank_and_is_never_mailed(app):
    run_import(app, as_lines(document(1, templateKey="notification_project_invite")))

    (row,) = rows(notices)
    assert row.created_at == datetime.fromtimestamp(1_700_000_000, UTC)
    assert (row.category, row.priority) == ("invitations", Priority.ASKS)
    assert (row.origin, row.news_at) == ("overleaf", None)


def test_the_oldest_holder_of_a_shared_key_is_the_same_as_in_overleaf(app, overleaf):
    run_import(app, as_lines(document(1, RAVI), document(2, MIRA)))

    overleaf.delete("/key/k")

    assert (overleaf.keys(RAVI), overleaf.keys(MIRA)) == ([], ["k"])


def test_imported_notices_take_their_place_below_newer_ones(app):
    notify(MIRA, "message", HELLO, key="new")
    run_import(app, as_lines(document(1, key="oldest"), document(2, key="old")))

    mira = Person(app, MIRA)
    assert [notice.key for notice in mira.unread()] == ["new", "old", "oldest"]
    assert mira.unread_count() == 3


def test_versions_are_distinct_and_never_ahead_of_the_feed(app):
    def export(numbers, second):
        ids = [object_id(number, second) for number in numbers]
        return as_lines(*(document(0, key=each, _id={"$oid": each}) for each in ids))

    run_import(app, export(range(600), 1_700_000_000) + export(range(3), 0xFFFFFFFF))
    run_import(app, export(range(600, 1200), 1_700_000_000))

    versions = {row.version for row in rows(notices)}
    (topic,) = (row for row in rows(feed.feed) if row.topic == feed.topic_of(MIRA))
    assert len(versions) == 1203
    assert max(versions) <= topic.version


def test_an_import_respects_that_in_app_is_off_but_overleaf_still_lists_it(make_app):
    app = make_app(NOTICEBAR_DEFAULT_IN_APP=False)
    run_import(app, as_lines(document(1)))

    assert Person(app, MIRA).unread() == []
    assert Overleaf(app).keys(MIRA) == ["k"]


def test_a_payload_comes_through_whole(app, overleaf):
    given = {
        "long": {"$numberLong": "9007199254740993"},
        "list": [{"$numberDouble": "2.5"}, {"id": {"$oid": MIRA}}],
        "when": {"$date": {"$numberLong": "1500"}},
        "text": 'a\x00"\\ {"$oid": 1}',
    }
    run_import(app, as_lines(document(1, messageOpts=given)))

    assert overleaf.listed(MIRA)[0]["messageOpts"] == given | {
        "long": 9007199254740993,
        "list": [2.5, {"id": MIRA}],
        "when": "1970-01-01T00:00:01.500Z",
    }


@only_on("sqlite")
def test_an_export_larger_than_what_is_read_at_once_loses_nothing(app, overleaf):
    documents = [document(n, key=f"k{n}", messageOpts={"é": "é" * 9_000}) for n in range(120)]

    result = run_import(app, as_lines(*documents) + as_lines(document(0, key=7)), "--skip-bad")

    assert "line 121: key" in result.stderr
    assert overleaf.keys(MIRA) == [each["key"] for each in documents]


@only_on("sqlite")
def test_an_import_pauses_after_each_batch_and_holds_no_connection_meanwhile(app, monkeypatch):
    pauses = []

    def pause():
        pauses.append((connections_in_use(), len(rows(notices))))

    monkeypatch.setattr(jobs, "pause_between_batches", pause)

    run_import(app, as_lines(*(document(number, key=str(number)) for number in range(600))))

    assert pauses == [(0, 500), (0, 600)]


@pytest.mark.parametrize("export", ["", "[]\n"])
def test_an_empty_export_is_no_error_but_is_pointed_out(app, export):
    result = run_import(app, export)

    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "0 documents read")
    assert "The export is empty" in result.stderr
