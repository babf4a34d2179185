import json
from contextlib import nullcontext

import pytest
import sqlalchemy as sa

from noticebar import erase_user, notify, notify_many
from noticebar.api import export
from noticebar.core import jobs
from noticebar.core.runtime import runtime
from noticebar.db.privacy import personal_tables
from noticebar.notices.history import history
from noticebar.notices.models import notices
from noticebar.notices.pending_work import apply_leftovers
from noticebar.preferences import store
from tests.notices.callers import committed_by_a_caller_that_dies
from tests.support.api import wrong_fields
from tests.support.apps import HELLO, connections_in_use, rows
from tests.support.databases import only_on

ADA = {"email": "ada@example.org", "name": "Ada", "timezone": "Europe/London"}
NOBODY = {"id": "ada", "locale": None, "tags": [], "addresses": {}}


def test_a_profile_is_stored_for_a_user_who_did_not_exist(api):
    typed = {"email": " ada@Example.ORG ", "name": " Ada ", "timezone": "europe/london"}

    assert api.put("/users/ada", typed).json == NOBODY | ADA
    with runtime().database.read() as connection:
        assert store.profile_of(connection, "ada")[:3] == tuple(ADA.values())


def test_a_field_that_is_left_out_stays_and_null_clears(api):
    api.put("/users/ada", ADA)

    assert api.put("/users/ada", {"name": None}).json == NOBODY | ADA | {"name": None}


@only_on("sqlite")
def test_a_wrong_address_or_zone_is_named_and_nothing_is_saved(api):
    for address in ("ada", "ada@example.org\r\nBcc: eve@example.org", "a@b.org, c@d.org", ""):
        assert wrong_fields(api.put("/users/ada", ADA | {"email": address})) == ["email"]
    assert wrong_fields(api.put("/users/ada", ADA | {"timezone": "../etc"})) == ["timezone"]
    assert api.get("/users/ada").json["name"] is None


def test_a_language_tags_and_addresses_are_stored_changed_and_cleared(api):
    addresses = {"slack": " @ada ", "sms": "+1 (555) 555-0100"}
    api.put("/users/ada", {"locale": "de-at", "tags": ["b", " a"], "addresses": addresses})

    changed = api.put("/users/ada", {"addresses": {"slack": None, "ntfy": "ada"}}).json
    cleared = api.put("/users/ada", {"locale": None, "tags": None, "addresses": None}).json

    assert (changed["locale"], changed["tags"]) == ("de_AT", ["a", "b"])
    assert changed["addresses"] == {"sms": "+15555550100", "ntfy": "ada"}
    assert cleared.items() >= NOBODY.items()


@only_on("sqlite")
def test_a_wrong_language_tag_or_chat_address_is_named_and_nothing_is_saved(api):
    wrong = [("locale", "no such"), ("tags", "org:acme"), ("tags", list(map(str, range(101))))]
    wrong += [("addresses", {"Slack!": "ada"})]
    wrong += [("addresses", {"slack": each}) for each in ("", "a,b", "a/b", "..", "a?b=c", 7)]

    for field, value in wrong:
        (named,) = wrong_fields(api.put("/users/ada", ADA | {field: value}))
        assert named.startswith(field)
    assert api.get("/users/ada").json["name"] is None


def fill(api, user_id):
    api.put(f"/users/{user_id}", {"locale": "de", "tags": ["a"], "addresses": {"slack": user_id}})
    api.put(f"/users/{user_id}", ADA | {"email": f"{user_id}@example.org", "name": user_id})
    api.patch(f"/users/{user_id}/preferences", {"muted_groups": ["noise"]})
    for number in (1, 2):
        api.send(user_id, f"{user_id} {number}", group_key="g", dedupe_key=f"event-{number}")


def test_the_export_has_every_row_of_the_user_and_nobody_elses(api):
    fill(api, "ada")
    fill(api, "grace")

    response = api.get("/users/ada")

    records = response.json["records"]
    assert (response.json["email"], records.pop("as_actor")) == ("ada@example.org", [])
    assert {f"noticebar_{name}": len(found) for name, found in records.items()} == {
        table.name: sum(row.user_id == "ada" for row in rows(table)) for table in personal_tables()
    }
    assert records["notices"][0]["data"] == {"title": "ada 2"}
    assert records["notices"][0]["earlier_1"][1] == {"title": "ada 1"}
    assert "grace" not in response.text


def test_an_export_too_large_for_memory_arrives_whole(api):
    for number in range(80):
        api.send(title=f"{number} " + "x" * 60_000)

    exported = api.get("/users/ada").json["records"]["notices"]

    assert [int(each["data"]["title"].split()[0]) for each in exported] == list(range(80))


@pytest.fixture
def one_row_at_a_time(monkeypatch):
    monkeypatch.setattr(export, "_ROWS_IN_A_READ", 1)
    monkeypatch.setattr(export, "_READS_BETWEEN_PAUSES", 1)
    monkeypatch.setattr(export, "_KEYS_IN_A_READ", 2)


def test_an_export_in_many_reads_is_the_same_as_in_one(api, request):
    for number in range(5):
        api.send(title=str(number), dedupe_key=str(number))
    at_once = api.get("/users/ada").json

    request.getfixturevalue("one_row_at_a_time")

    assert api.get("/users/ada").json == at_once
    assert len(at_once["records"]["events"]) == 5


def test_an_export_is_streamed_and_holds_no_connection_between_batches(
    api, one_row_at_a_time, monkeypatch
):
    held = []
    monkeypatch.setattr(jobs, "pause_between_batches", lambda: held.append(connections_in_use()))
    for number in range(3):
        api.send(title=str(number))

    response = api.get("/users/ada")

    assert held == []
    assert len(response.json["records"]["notices"]) == 3
    assert len(held) >= 3
    assert set(held) == {0}


def test_a_notice_that_changes_during_an_export_is_in_it_once(api, one_row_at_a_time):
    for number in range(6):
        api.send(title=f"ada {number}", key=str(number))
    pieces, text = api.get("/users/ada").iter_encoded(), b""
    while b"ada 0" not in text:
        text += next(pieces)

    for key in "04":
        api.send(title="Rewritten", key=key, force=True)
    api.post("/notices/read", {"user_id": "ada", "key": "5"})
    text += b"".join(pieces)

    exported = json.loads(text)["records"]["notices"]
    assert sorted(each["key"] for each in exported) == list("012345")


@only_on("postgres")
@pytest.mark.parametrize("table", [notices, history], ids=["notices", "history"])
def test_an_export_reads_only_the_rows_that_it_has_come_to(app, monkeypatch, table):
    database = runtime().database
    notify_many(range(2_000), "message", HELLO)
    notify("ada", "message", HELLO)
    with database.write() as connection:
        numbers = sa.select(sa.func.generate_series(1, 2_000).label("number")).subquery()
        columns = {each.name: each for each in table.c if each.name != "serial"}
        if table is notices:
            columns |= {"id": sa.cast(numbers.c.number, sa.Text), "version": numbers.c.number}
        copies = sa.select(*columns.values()).join_from(table, numbers, table.c.user_id == "ada")
        connection.execute(table.insert().from_select(list(columns), copies))
        connection.exec_driver_sql("ANALYZE")
    monkeypatch.setattr(export, "_KEYS_IN_A_READ", 10)
    monkeypatch.setattr(export, "_ROWS_IN_A_READ", 30)
    rows_read = sa.text(
        "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relname ~ :name"
    ).bindparams(name=f"^{table.name}")

    with database.snapshot() as connection, monkeypatch.context() as patched:
        patched.setattr(database, "read", lambda: nullcontext(connection))
        before = connection.scalar(rows_read)
        assert len(next(export._batches(database, table, "ada"))) == 30
        assert connection.scalar(rows_read) - before < 500


def test_an_export_never_takes_in_a_row_of_whoever_came_after_an_erasure(api, one_row_at_a_time):
    for number in range(3):
        api.send(title=f"ada {number}")
    pieces, text = api.get("/users/ada").iter_encoded(), b""
    while b"ada 0" not in text:
        text += next(pieces)

    api.delete("/users/ada")
    for _ in range(3):
        api.send("grace")
    text += b"".join(pieces)

    assert len(json.loads(text)["records"]["notices"]) == 1
    assert b"grace" not in text


def test_erasing_leaves_no_row_of_the_user_and_can_be_repeated(api):
    fill(api, "ada")
    fill(api, "grace")
    before = api.get("/users/grace").json

    assert [api.delete("/users/ada").status_code for _ in range(2)] == [204, 204]
    assert {row.user_id for table in personal_tables() for row in rows(table)} == {"grace"}
    assert api.get("/users/grace").json == before


def test_an_erasure_that_is_still_queued_does_not_wipe_a_later_write(app, api):
    with committed_by_a_caller_that_dies(app):
        erase_user("ada")

    api.put("/users/ada", ADA)
    apply_leftovers()

    assert api.get("/users/ada").json["name"] == "Ada"


def test_a_patch_changes_only_the_preferences_that_it_names(api, ada):
    defaults = api.get("/users/ada/preferences").json
    api.patch("/users/ada/preferences", {"digest_hour": 6})

    patched = api.patch("/users/ada/preferences", {"categories": {"general": {"in_app": False}}})

    assert defaults["categories"]["general"].items() >= {"in_app": True, "email": "daily"}.items()
    assert patched.json == api.get("/users/ada/preferences").json
    assert (
        patched.json["categories"]["general"].items() >= {"in_app": False, "email": "daily"}.items()
    )
    assert patched.json["digest_hour"] == 6
    api.send()
    assert ada.unread() == []


@only_on("sqlite")
def test_a_wrong_preference_is_named_and_none_is_saved(api):
    before = api.get("/users/ada/preferences").json
    wrong = {
        "categories.general.email": {"general": {"email": "hourly"}},
        "categories.general.in_app": {"general": {"in_app": "no"}},
        "categories": {"genral": {"in_app": False}},
    }

    for field, categories in wrong.items():
        body = {"digest_hour": 6, "categories": categories}
        assert wrong_fields(api.patch("/users/ada/preferences", body)) == [field]
    assert api.get("/users/ada/preferences").json == before
