from urllib.parse import quote

from tests.support.api import problem, wrong_fields
from tests.support.databases import only_on


def titles(page):
    return [item["data"]["title"] for item in page["items"]]


def act(api, notice_id, action, body=None, user="ada"):
    return api.post(f"/users/{user}/notices/{notice_id}/{action}", body)


def test_a_notice_is_listed_with_all_that_a_host_needs_to_draw_it(api, clock):
    api.send(title="First", group_key="g")
    clock.advance(minutes=1)
    notice_id = api.send(title="Second", group_key="g").json["id"]

    (item,) = api.notices()["items"]

    assert item == api.get(f"/users/ada/notices/{notice_id}").json
    assert item == {
        "id": notice_id,
        "kind": "message",
        "category": "general",
        "data": {"title": "Second"},
        "count": 2,
        "state": "unread",
        "key": None,
        "group_key": "g",
        "version": item["version"],
        "created_at": "2031-03-04T12:00:00Z",
        "updated_at": "2031-03-04T12:01:00Z",
        "expires_at": None,
        "snoozed_until": None,
        "earlier": [{"at": "2031-03-04T12:00:00Z", "data": {"title": "First"}}],
        "actors": [],
        "actor_count": 0,
        "sticky": False,
    }


def test_the_list_filters_by_state_and_category(api, ada):
    api.send(title="resolved", key="k")
    api.post("/notices/resolve", {"key": "k", "user_id": ada.id})
    ada.read(api.send(title="read").json["id"])
    ada.dismiss(api.send(title="dismissed").json["id"])
    api.send(title="unread")

    assert titles(api.notices()) == ["unread", "read", "resolved"]
    for state in ("unread", "read", "resolved"):
        assert titles(api.notices(state=state)) == [state]
    assert api.notices(category="other")["items"] == []
    assert api.notices(state="read")["unread_count"] == 1


def test_pages_miss_and_repeat_nothing_while_notices_arrive(api):
    for number in range(5):
        api.send(title=str(number))

    pages = [api.notices(limit=2)]
    while cursor := pages[-1]["next"]:
        api.send(title="late")
        pages.append(api.notices(limit=2, cursor=cursor))

    assert [titles(page) for page in pages] == [["4", "3"], ["2", "1"], ["0"]]


def test_read_unread_and_dismiss_answer_the_new_state_and_can_be_repeated(api):
    notice_id = api.send().json["id"]

    def after(action):
        result = act(api, notice_id, action).json
        return result["changed"], result["notice"]["state"], result["unread_count"]

    assert [after("read"), after("read")] == [(True, "read", 0), (False, "read", 0)]
    assert [after("unread"), after("unread")] == [(True, "unread", 1), (False, "unread", 1)]
    assert [after("dismiss"), after("dismiss")] == [(True, "dismissed", 0), (False, "dismissed", 0)]
    assert api.get(f"/users/ada/notices/{notice_id}").json["data"] is None


@only_on("sqlite")
def test_an_action_spares_news_that_the_user_has_not_seen(api):
    api.send(group_key="g")
    page = api.notices()
    (seen,) = page["items"]
    api.send(group_key="g")

    for action in ("read", "dismiss"):
        result = act(api, seen["id"], action, {"seen_version": seen["version"]}).json
        assert (result["changed"], result["notice"]["count"]) == (False, 2)
    assert api.post("/users/ada/notices/read-all", {"seen_stamp": page["stamp"]}).json["count"] == 0
    assert api.post("/users/ada/notices/read-all").json == {"count": 1}


def test_a_snoozed_notice_comes_back_by_itself(api, clock):
    notice_id = api.send().json["id"]

    assert wrong_fields(act(api, notice_id, "snooze", {"until": "2031-03-04T11:00:00Z"})) == [
        "until"
    ]
    result = act(api, notice_id, "snooze", {"until": "2031-03-04T13:00:00Z"}).json

    assert result["notice"]["snoozed_until"] == "2031-03-04T13:00:00Z"
    assert (result["unread_count"], api.notices()["items"]) == (0, [])
    clock.advance(hours=1)
    assert titles(api.notices()) == ["Hello"]


@only_on("sqlite")
def test_a_snooze_can_be_ended_early(api, clock):
    notice_id = api.send().json["id"]
    act(api, notice_id, "snooze", {"until": "2031-03-04T13:00:00Z"})

    assert act(api, notice_id, "wake").json["unread_count"] == 1


@only_on("sqlite")
def test_somebody_elses_notice_and_an_expired_one_are_not_found(api, ada, clock):
    notice_id = api.send(expires_at="2031-03-04T13:00:00Z").json["id"]

    problem(api.get(f"/users/grace/notices/{notice_id}"), 404)
    for action in ("read", "unread", "dismiss"):
        problem(act(api, notice_id, action, user="grace"), 404)
    assert len(ada.unread()) == 1
    clock.advance(hours=1)
    problem(act(api, notice_id, "read"), 404)


AWKWARD_IDS = [
    *("team/7", "/", "/a//b/", "ada/notices", "ada/preferences", "a/api/v1/b", "..", "%2F", "%"),
    *("a b+c", "a?b#c", "Zoë 🦉", "line\nbreak\n", "auth0|5f", "a\\b", " ada", "x" * 255),
]


def test_a_user_id_may_hold_any_character(api, ada):
    api.send(ada.id)
    for user_id in AWKWARD_IDS:
        api.send(user_id, title=user_id)

    for user_id in AWKWARD_IDS:
        path = f"/users/{quote(user_id, safe='')}"
        assert titles(api.notices(user_id)) == [user_id]
        assert api.get(path).json["id"] == user_id
        assert api.delete(path).status_code == 204
        assert api.notices(user_id)["items"] == []
    assert len(ada.unread()) == 1
