def outcomes(api, query):
    return [(each["user_id"], each["outcome"]) for each in api.get(f"/log?{query}").json["items"]]


def test_the_log_is_searched_by_user_or_key_and_holds_no_payload(api, ada):
    notice_id = api.send(title="Private", key="k").json["id"]
    api.send(title="Private", key="k")
    api.send("grace", key="k")
    api.send("grace", dedupe_key="event")
    ada.read(notice_id)

    assert outcomes(api, "user_id=ada") == [("ada", o) for o in ("read", "duplicate", "created")]
    assert outcomes(api, "key=event") == [("grace", "created")]
    assert outcomes(api, "key=k&user_id=grace") == [("grace", "created")]
    duplicate = api.get("/log?user_id=ada").json["items"][1]
    assert duplicate["notice_id"] == notice_id
    assert "key" in duplicate["reason"]
    assert "Private" not in api.get("/log").text


def test_the_log_comes_a_page_at_a_time(api):
    for user_id in "abc":
        api.send(user_id, key="k")

    cursor = api.get("/log?key=k&limit=2").json["next"]

    assert outcomes(api, f"key=k&limit=2&cursor={cursor}") == [("a", "created")]
