"""Whatever is sent, the answer is the same on both databases, and names what is wrong."""

import json

from noticebar.notices.models import notices
from tests.support.api import problem, wrong_fields
from tests.support.apps import rows
from tests.support.databases import only_on

NAMES = ("user_id", "kind", "key", "dedupe_key", "group_key")
WRONG_VALUES = {
    **dict.fromkeys(
        NAMES, ('""', '"a\\u0000"', '"\\ud800"', "1.5", "true", "[]", "{}", "NaN", "9" * 5000)
    ),
    "force": ('"true"', "1", "null"),
    "titel": ('"Hello"',),
    "origin": ('"overleaf"',),
    "expires_at": (
        *('"2031-03-04T12:00:00"', '"2031-03-04"', '"tomorrow"', '"2031-02-30T12:00:00Z"'),
        *("2000000000", '"2000000000"', '"0001-01-01T00:00:00Z"'),
    ),
    "data": (
        *('"text"', "[]", "7", '{"a": NaN}', '{"a": -Infinity}', '{"a": 1e999}'),
        *('{"a": "\\udc00"}', '{"\\udc00": 1}', '{"a": ' + "9" * 5000 + "}"),
    ),
}


def test_a_wrong_field_is_named_and_nothing_is_stored(api):
    for field, values in WRONG_VALUES.items():
        for value in values:
            fields = {"user_id": '"ada"', field: value}
            body = "{" + ",".join(f'"{name}":{text}' for name, text in fields.items()) + "}"
            assert wrong_fields(api.post("/notices", body)) == [field], body
    assert rows(notices) == []


def test_what_a_database_cannot_hold_is_refused_on_every_route(api):
    for text in ("a\x00", "\ud800"):
        for method, path, body, field in [
            ("POST", "/notices", {"user_ids": [text]}, "user_ids.0"),
            ("POST", "/notices/resolve", {"key": text, "all_users": True}, "key"),
            ("POST", "/notices/read", {"group_key": text, "user_id": 7}, "group_key"),
            ("POST", "/users/ada/notices/read-all", {"category": text}, "category"),
            ("POST", "/broadcasts", {"title": text}, "title"),
            ("POST", "/broadcasts", {"title": "Hi", "message": text}, "message"),
            ("PUT", "/users/ada", {"name": text}, "name"),
            ("PUT", "/users/ada", {"email": f"{text}@example.org"}, "email"),
            ("PATCH", "/users/ada/preferences", {"muted_groups": [text]}, "muted_groups.0"),
        ]:
            assert wrong_fields(api.call(method, path, body)) == [field]
        problem(api.post("/notices", {"user_id": "ada", text: 1}), 422)
        problem(api.patch("/users/ada/preferences", {"categories": {text: {}}}), 422)


def test_a_wrong_path_or_query_is_named(api):
    for path, field in {
        "/users/a%00/notices": "user_id",
        "/users/%ED%A0%80": "user_id",
        "/users/%FF": "user_id",
        "/users//notices": "user_id",
        "/users/ada?dry_run=1": "dry_run",
        "/notices/count": "key",
        "/notices/count?key=%00": "key",
        "/notices/count?key=a&key=b": "key",
        "/notices/count?key=a&user_id=": "user_id",
        "/users/ada/notices?status=unread": "status",
        "/users/ada/notices?state=new": "state",
        "/users/ada/notices?limit=201": "limit",
        "/users/ada/notices?cursor=" + "9" * 19: "cursor",
    }.items():
        assert wrong_fields(api.get(path)) == [field], path
    assert "notice_id" in problem(api.get("/users/ada/notices/%00"), 404)


def test_a_payload_comes_back_as_it_was_sent(api):
    data = {"z": "Zoë 🦉", "nul": "\x00", "big": 10**400, "a": [1.0, -0.5, None, {"y": 1, "x": 2}]}
    api.post("/notices", {"user_id": "ada", "data": data})

    exported = json.loads(api.get("/users/ada").text)["records"]["notices"]
    for notice in (api.notices()["items"][0], exported[0]):
        assert json.dumps(notice["data"]) == json.dumps(data)


@only_on("sqlite")
def test_json_is_read_as_editors_and_shells_save_it(api):
    text = '\r\n{\r\n "user_id": "ada", "data": {"title": "Zoë"}\r\n}\r\n\r\n'
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        sent = api.post(
            "/notices", text.encode(encoding), content_type="Application/JSON; charset=utf-8"
        )
        assert sent.status_code == 201

    assert [item["data"] for item in api.notices()["items"]] == [{"title": "Zoë"}] * 3


@only_on("sqlite")
def test_a_body_that_is_not_a_json_object_is_told_why(api):
    assert "line 2 column 3" in problem(api.post("/notices", '{"user_id": "ada",\n  }'), 400)
    assert "utf-8" in problem(api.post("/notices", '{"user_id": "Zoë"}'.encode("latin-1")), 400)
    assert "not JSON" in problem(api.post("/notices", b""), 400)
    assert "object" in problem(api.post("/notices", "[]"), 422)
    assert "Content-Type" in problem(api.post("/notices", data={"user_id": "ada"}), 415)


@only_on("sqlite")
def test_fields_that_do_not_go_together_are_both_named(api):
    assert "key and group_key" in problem(api.send(key="k", group_key="g"), 422)
    assert "user_id or user_ids" in problem(api.send(user_ids=["grace"]), 422)
    assert "user_id or user_ids" in problem(api.post("/notices", {}), 422)
    assert "key or group_key" in problem(api.post("/notices/read", {"user_id": "ada"}), 422)
    assert wrong_fields(api.post("/notices", {"user_ids": []})) == ["user_ids"]


@only_on("sqlite")
def test_a_problem_stays_short_and_repeats_no_value(api):
    body = {"user_id": "ada", "data": "secret"} | {f"{n}" * 999: "secret" for n in range(100)}

    response = api.post("/notices", body)

    assert len(wrong_fields(response)) == 10
    assert len(response.text) < 4000
    assert "secret" not in response.text
