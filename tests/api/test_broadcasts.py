from tests.support.api import problem, wrong_fields
from tests.support.apps import HELLO
from tests.support.databases import only_on


def in_bar(person):
    return [each["data-broadcast"] for each in person.page().select("[data-broadcast]")]


def test_a_broadcast_is_published_changed_ended_and_deleted(api, ada):
    created = api.post("/broadcasts", HELLO | {"level": "warning"})
    path = f"/broadcasts/{created.json['id']}"

    assert (created.status_code, created.json["state"]) == (201, "live")
    assert in_bar(ada) == [created.json["id"]]
    changed = api.patch(path, {"message": "Tonight"}).json
    assert (changed["title"], changed["message"], changed["level"]) == (
        "Hello",
        "Tonight",
        "warning",
    )
    assert api.get(path).json == changed
    assert api.post(f"{path}/end").json["state"] == "ended"
    assert in_bar(ada) == []
    assert api.delete(path).status_code == 204
    for response in (api.get(path), api.patch(path, {}), api.delete(path)):
        problem(response, 404)


@only_on("sqlite")
def test_a_draft_shows_only_once_it_is_published(api, ada):
    draft = api.post("/broadcasts", HELLO | {"draft": True}).json

    assert (draft["state"], in_bar(ada)) == ("draft", [])
    api.patch(f"/broadcasts/{draft['id']}", {"draft": False})
    assert in_bar(ada) == [draft["id"]]


@only_on("sqlite")
def test_an_edit_of_an_older_version_is_a_conflict(api):
    path = f"/broadcasts/{api.post('/broadcasts', HELLO).json['id']}"
    api.patch(path, {"title": "Theirs", "version": 1})

    assert "version 2" in problem(api.patch(path, {"title": "Mine", "version": 1}), 409)
    assert wrong_fields(api.patch(path, {"version": "2"})) == ["version"]
    assert api.get(path).json["title"] == "Theirs"


def test_broadcasts_are_listed_by_state_a_page_at_a_time(api):
    for number in range(3):
        api.post("/broadcasts", {"title": str(number), "draft": number == 1})

    first = api.get("/broadcasts?limit=2").json
    last = api.get(f"/broadcasts?limit=2&cursor={first['next']}").json

    assert [each["title"] for each in first["items"] + last["items"]] == ["2", "1", "0"]
    assert last["next"] is None
    assert [each["title"] for each in api.get("/broadcasts?state=draft").json["items"]] == ["1"]


@only_on("sqlite")
def test_a_time_that_is_naive_a_number_or_out_of_order_is_named(api, clock):
    path = f"/broadcasts/{api.post('/broadcasts', HELLO).json['id']}"

    for time in ("2032-01-01T09:00:00", 2_000_000_000, "2000000000", "2031-03-04T11:00:00Z"):
        assert wrong_fields(api.post("/broadcasts", HELLO | {"ends_at": time})) == ["ends_at"]
        assert wrong_fields(api.patch(path, {"ends_at": time})) == ["ends_at"]


def test_a_second_post_with_a_key_changes_the_first(api):
    given = {"key": "db", "tags": ["org:acme"], "paths": ["/projects/*"]}
    german = {"de": {"title": "Hallo", "message": ""}}

    first = api.post("/broadcasts", HELLO | given | {"translations": {"DE": {"title": "Hallo"}}})
    second = api.post("/broadcasts", {"title": "Reworded", "key": "db"})

    assert (first.status_code, second.status_code) == (201, 200)
    expected = given | {"id": first.json["id"], "title": "Reworded", "translations": german}
    assert expected.items() <= second.json.items()


@only_on("sqlite")
def test_targeting_is_cleared_by_null_and_by_nothing_else(api):
    path = f"/broadcasts/{api.post('/broadcasts', HELLO | {'tags': ['org:acme']}).json['id']}"

    for wrong in ([], "org:acme", ["a"] * 101):
        assert wrong_fields(api.patch(path, {"tags": wrong})) == ["tags"]
        assert wrong_fields(api.post("/broadcasts", HELLO | {"tags": wrong})) == ["tags"]
    assert wrong_fields(api.patch(path, {"key": "another"})) == ["key"]
    assert api.patch(path, {"title": "Reworded"}).json["tags"] == ["org:acme"]
    assert api.patch(path, {"tags": None}).json["tags"] is None
