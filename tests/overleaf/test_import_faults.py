"""What an import refuses, and what is left when it stops."""

import gzip
import json

import sqlalchemy as sa

from noticebar.core.runtime import runtime
from noticebar.notices.models import notices
from tests.support.apps import rows
from tests.support.databases import only_on
from tests.support.overleaf import MIRA, as_lines, document, run_import

GOOD = as_lines(document(1, key="a"), document(2, key="b"))


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


BAD_DOCUMENTS = {
    "key: Field required": document(3, key=None),
    "key: String should have at most 255": document(3, key="k" * 256),
    "key: must not contain a NUL": document(3, key="\x00"),
    "_id: has a $oid that is not valid": document(3, _id={"$oid": "123"}),
    "user_id: must be an ObjectId": document(3) | {"user_id": 7},
    "templateKey: Input should be a valid string": document(3, templateKey=7),
    "messageOpts: must be a JSON object": document(3, messageOpts="text"),
    "messageOpts: is 70,008 bytes, over the limit": document(3, messageOpts={"a": "a" * 70_000}),
    "messageOpts: is nested more than 32": document(3, messageOpts=nested(200)),
    "messageOpts: must not contain a lone": document(3, messageOpts={"a": "\ud800"}),
    "messageOpts: cannot be stored": document(3, messageOpts={"a": {"$numberDouble": "NaN"}}),
    "expires: has a $date that is not valid": document(3, expires={"$date": "03/04/2099"}),
    "expires: has a $date": document(3, expires={"$date": "2099-03-04T05:06:07"}),
    "expires: has a $date that": document(3, expires={"$date": {"$numberLong": "9" * 30}}),
}
BROKEN_FILES = {
    "line 3: the document is cut short": GOOD + '{"_id": {"$oid": "6b35',
    "line 3: the document is cut short, or is not JSON": GOOD + '{"key": "c"\n' + GOOD,
    "line 3: a document must start with {": GOOD + "exported 2 records\n",
    "line 5 (document 3): a document must": GOOD + "\r\n\r\n7",
    "line 1 (document 2): a document must": f"[{json.dumps(document(1))}, null]",
    "line 3: the array's brackets do not match": "[" + GOOD,
    "line 3: it is not UTF-8": (GOOD + '{"key": "Zoë"}').encode("cp1252"),
    "line 3: the document is nested too deep": GOOD + '{"a":' * 100_000,
    "line 3: the document is over the limit": GOOD + '{"a":"' + "a" * 5_000_000 + '"}',
    "line 1: a document must start with {": gzip.compress(GOOD.encode()),
}


@only_on("sqlite")
def test_every_bad_document_is_reported_with_its_line_and_nothing_is_imported(app):
    result = run_import(app, GOOD + as_lines(*BAD_DOCUMENTS.values()))

    assert (result.exit_code, rows(notices)) == (1, [])
    for line, cause in enumerate(BAD_DOCUMENTS, 3):
        assert f"line {line}: {cause}" in result.stderr
    assert "14 of 16 documents are bad, so nothing was imported" in result.stderr


@only_on("sqlite")
def test_a_broken_file_is_reported_with_its_line_even_when_skipping_bad_documents(app):
    for message, export in BROKEN_FILES.items():
        result = run_import(app, export, "--skip-bad")

        assert (result.exit_code, rows(notices)) == (1, [])
        assert message in result.stderr


@only_on("sqlite")
def test_bad_documents_can_be_left_out(app, overleaf):
    result = run_import(app, as_lines(*[document(3, key=None)] * 25) + GOOD, "--skip-bad")

    assert overleaf.keys(MIRA) == ["a", "b"]
    assert "25 bad, so skipped" in result.stdout
    assert "line 20: key: Field required\nand 5 more" in result.stderr


@only_on("sqlite")
def test_an_import_that_the_database_stops_can_be_finished_by_running_it_again(app):
    export = as_lines(*(document(number, key=f"k{number}") for number in range(700)))
    with runtime().database.write() as connection:
        connection.exec_driver_sql(
            "CREATE TRIGGER full BEFORE INSERT ON noticebar_notices WHEN NEW.key = 'k600' "
            "BEGIN SELECT RAISE(ABORT, 'the disk is full'); END"
        )

    stopped = run_import(app, export)
    with runtime().database.write() as connection:
        connection.execute(sa.text("DROP TRIGGER full"))
    finished = run_import(app, export)

    assert stopped.exit_code == 1
    assert "The database failed: the disk is full" in stopped.stderr
    assert "200 imported as unread" in finished.stdout
    assert len(rows(notices)) == 700


@only_on("sqlite")
def test_nothing_is_imported_while_noticebar_is_switched_off(make_app):
    result = run_import(make_app(NOTICEBAR_ENABLED=False), GOOD)

    assert (result.exit_code, rows(notices)) == (1, [])
    assert "NOTICEBAR_ENABLED is false" in result.stderr
