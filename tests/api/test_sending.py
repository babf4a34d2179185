import sqlite3
from concurrent.futures import ThreadPoolExecutor

import requests
import sqlalchemy as sa

from noticebar.core.runtime import runtime
from noticebar.notices.history import history
from noticebar.notices.models import events, notices
from tests.support.api import Api, problem, wrong_fields
from tests.support.apps import HELLO, recorded_statements, rows
from tests.support.databases import only_on
from tests.support.host import close_host, create_host


def said(response):
    return response.status_code, response.json["status"]


def statuses(response):
    return {each["user_id"]: each["status"] for each in response.json["results"]}


def test_a_posted_notice_is_a_message_on_its_users_page(api, ada, grace):
    response = api.send(ada.id, "Export ready")

    (notice,) = ada.unread()
    assert (response.status_code, response.json) == (201, {"status": "created", "id": notice.id})
    assert "Export ready" in ada.page().select_one("[data-notice]").text
    assert grace.unread() == []


def test_only_a_created_notice_answers_201(api):
    off = {"categories": {"general": {"in_app": False, "email": "off"}}}
    api.patch("/users/grace/preferences", off)

    assert said(api.send(key="k")) == (201, "created")
    assert said(api.send(key="k")) == (200, "duplicate")
    assert said(api.send(key="k", force=True)) == (200, "replaced")
    assert said(api.send(group_key="g", dedupe_key="1")) == (201, "created")
    assert said(api.send(group_key="g", dedupe_key="2")) == (200, "collapsed")
    assert said(api.send(group_key="g", dedupe_key="2")) == (200, "duplicate")
    assert api.send("grace").json == {"status": "muted", "id": None}


def test_a_whole_number_names_the_same_user_as_its_digits(api):
    api.send(7, key="k")

    assert api.send("7", key="k").json["status"] == "duplicate"
    assert api.post("/notices/retract", {"key": "k", "user_id": 7}).json == {"count": 1}


def test_an_expiry_is_one_instant_in_any_offset(api, clock):
    api.send(expires_at="2031-03-04T15:00:00+02:00")

    assert api.notices()["items"][0]["expires_at"] == "2031-03-04T13:00:00Z"
    clock.advance(hours=1)
    assert api.notices()["items"] == []


def test_many_users_get_one_result_each_in_the_order_given(api):
    held = api.send("grace", key="k").json["id"]

    response = api.post("/notices", {"user_ids": ["zoe", "grace", 7, "zoe"], "key": "k"})

    assert response.status_code == 201
    assert response.json["counts"] == {"created": 2, "duplicate": 1}
    assert [each["user_id"] for each in response.json["results"]] == ["zoe", "grace", "7"]
    assert response.json["results"][1] == {"user_id": "grace", "status": "duplicate", "id": held}
    assert api.post("/notices", {"user_ids": ["zoe", 7], "key": "k"}).status_code == 200


def test_group_and_dedupe_keys_hold_for_each_of_many_users(api):
    api.send("ada", group_key="g", dedupe_key="first")
    api.send("grace", group_key="g", dedupe_key="second")

    body = {"user_ids": ["ada", "grace", "zoe"], "group_key": "g", "dedupe_key": "second"}

    expected = {"ada": "collapsed", "grace": "duplicate", "zoe": "created"}
    assert statuses(api.post("/notices", body)) == expected


def test_a_thousand_users_take_no_more_statements_than_two(api):
    def statements_for(count):
        with recorded_statements() as statements:
            body = {"user_ids": list(range(count)), "data": HELLO, "key": f"for-{count}"}
            assert api.post("/notices", body).json["counts"] == {"created": count}
        return len(statements)

    statements_for(1)
    for_two = statements_for(2)
    assert 0 < statements_for(1_000) <= for_two
    assert statements_for(10_000) <= 15 * for_two


def test_one_wrong_user_among_many_stores_nothing(api):
    assert wrong_fields(api.post("/notices", {"user_ids": ["ada", "", "zoe"]})) == ["user_ids.1"]
    assert rows(notices) == []


def test_resolve_retract_and_read_say_how_many_they_changed(api, ada, grace):
    for key in ("over", "wrong", "seen"):
        api.post("/notices", {"user_ids": [ada.id, grace.id], "data": HELLO, "key": key})
    api.send(group_key="thread")

    assert api.get("/notices/count?key=over").json == {"count": 2}
    assert api.post("/notices/resolve", {"key": "over", "user_id": ada.id}).json == {"count": 1}
    assert api.post("/notices/retract", {"key": "wrong", "all_users": True}).json == {"count": 2}
    assert api.post("/notices/read", {"key": "seen", "user_id": ada.id}).json == {"count": 1}
    assert api.post("/notices/read", {"group_key": "thread", "user_id": ada.id}).json["count"] == 1

    assert ada.unread() == []
    assert [notice.key for notice in grace.unread()] == ["seen", "over"]
    assert api.get("/notices/count?key=seen").json == {"count": 1}
    assert api.get("/notices/count?key=seen&user_id=ada").json == {"count": 0}


@only_on("sqlite")
def test_a_missing_or_empty_user_never_means_everyone(api, ada):
    api.send(key="k")
    unclear = [{}, {"user_id": ""}, {"user_id": None}, {"all_users": False}, {"all_users": "true"}]

    for path in ("/notices/resolve", "/notices/retract"):
        for users in [*unclear, {"user_id": "ada", "all_users": True}]:
            assert "user" in problem(api.post(path, {"key": "k"} | users), 422)
    assert len(ada.unread()) == 1


def test_a_fault_halfway_answers_503_is_counted_and_stores_nothing(api):
    with runtime().database.write() as connection:
        connection.execute(sa.schema.DropTable(history))

    response = api.post("/notices", {"user_ids": ["ada", "grace"], "dedupe_key": "e"})

    assert "database" in problem(response, 503)
    assert response.headers["Retry-After"] == "1"
    assert runtime().counts["outcomes", "failed"] == 1
    assert rows(notices) == rows(events) == []


@only_on("sqlite")
def test_a_locked_database_refuses_writes_and_still_serves_reads(make_app, tmp_path):
    api = Api(make_app(NOTICEBAR_DATABASE_WAIT_SECONDS=0.05))
    other = sqlite3.connect(tmp_path / "noticebar.db")
    other.execute("BEGIN IMMEDIATE")

    assert api.notices()["items"] == []
    problem(api.send(), 503)
    other.close()
    assert api.send().status_code == 201


def test_while_postgres_is_down_the_answer_is_503_and_the_retry_is_stored(own_postgres):
    app = create_host(own_postgres.create_database())
    with app.app_context():
        api = Api(app)

    own_postgres.stop()
    assert api.send(dedupe_key="e").headers["Retry-After"] == "1"
    problem(api.get("/users/ada"), 503)
    own_postgres.start()
    assert api.send(dedupe_key="e").status_code == 201
    close_host(app)


def test_retries_that_race_through_two_workers_count_once(api, ada, serve_host):
    server = serve_host("-k", "gevent", "-w", "2", database_wait_seconds=60)

    def report(event):
        body = {"user_id": ada.id, "data": HELLO, "group_key": "g", "dedupe_key": f"e{event}"}
        headers = {"Authorization": f"Bearer {api.key}"}
        return requests.post(f"{server.url}/api/v1/notices", json=body, headers=headers).json()

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(report, [event for event in range(10) for _ in range(4)]))

    expected = ["collapsed"] * 9 + ["created"] + ["duplicate"] * 30
    assert sorted(answer["status"] for answer in answers) == expected
    assert [notice.count for notice in ada.unread()] == [10]


@only_on("sqlite")
def test_switched_off_it_stores_and_shows_nothing_but_still_exports_and_erases(api, make_app):
    api.send(key="k")
    off = Api(make_app(NOTICEBAR_ENABLED=False))

    assert (off.send().status_code, off.send().json) == (200, {"status": "disabled", "id": None})
    assert off.post("/notices", {"user_ids": [1, 2]}).json["counts"] == {"disabled": 2}
    assert off.post("/notices/retract", {"key": "k", "all_users": True}).json == {"count": 0}
    assert off.get("/notices/count?key=k").json == {"count": 0}
    assert off.notices()["items"] == []
    assert "NOTICEBAR_ENABLED" in problem(off.post("/broadcasts", HELLO), 503)
    assert len(off.get("/users/ada").json["records"]["notices"]) == 1
    assert off.delete("/users/ada").status_code == 204
    assert rows(notices) == []


def test_an_expiry_in_the_year_9999_is_stored_and_listed_back(api):
    for expiry in ("9999-12-31T23:59:59Z", "9999-12-31T23:59:59-23:00"):
        assert api.send(expires_at=expiry).status_code == 201

    assert [each["expires_at"][:19] for each in api.notices()["items"]] == [
        "9999-12-31T23:59:59"
    ] * 2
