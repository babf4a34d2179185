from datetime import UTC, datetime
from enum import Enum
from functools import partial, reduce
from uuid import UUID

import pytest

from noticebar import mark_read, notify, notify_many, resolve, retract
from noticebar.core.runtime import runtime
from noticebar.notices.models import notices
from tests.support.apps import HELLO, Person, rows
from tests.support.databases import only_on


def nested(depth):
    return reduce(lambda inner, _: {"a": inner}, range(depth - 1), {})


def circular():
    data = {}
    data["self"] = data
    return data


send = partial(notify, "ada", "message")
MISTAKES = [
    (partial(send, {"at": object()}), "data: cannot be stored as JSON"),
    (partial(send, {"n": float("nan")}), "data: cannot be stored as JSON"),
    (partial(send, {"n": 10**5000}), "data: cannot be stored as JSON"),
    (partial(send, circular()), "data: cannot be stored as JSON"),
    (partial(send, {"title": "\ud800"}), "data: must not contain a lone surrogate"),
    (partial(send, {"title": "é" * 32_768}), "64 KiB"),
    (partial(send, nested(33)), "32 deep"),
    (partial(send, nested(100_000)), "32 deep"),
    (partial(send, "Hello"), "data: must be a JSON object"),
    (partial(send, HELLO, expires_at=datetime.fromisoformat("2031-01-01")), "expires_at"),
    (partial(send, HELLO, expires_at=datetime.min.replace(tzinfo=UTC)), "expires_at"),
    (partial(send, HELLO, key="k", group_key="g"), "key and group_key"),
    (partial(send, HELLO, key="k" * 256), "255"),
    (partial(send, HELLO, key=""), "key"),
    (partial(send, HELLO, dedupe_key="\x00"), "dedupe_key: must not contain a NUL"),
    (partial(notify, None, "message", HELLO), "user_id"),
    (partial(notify, True, "message", HELLO), "user_id"),
    (partial(notify, "", "message", HELLO), "user_id"),
    (lambda: notify_many("ada", "message", HELLO)[0], "user_ids"),
    (partial(resolve, "k"), "user_id or all_users"),
    (partial(resolve, "k", user_id=""), "user_id"),
    (partial(retract, "k", user_id=None), "user_id or all_users"),
    (partial(retract, "k", user_id="ada", all_users=True), "user_id or all_users"),
    (partial(mark_read, "ada"), "key or group_key"),
]


def test_a_mistake_is_invalid_with_its_cause_in_the_outcome_and_the_log(make_app, caplog):
    make_app(TESTING=False)
    for call, cause in MISTAKES:
        caplog.clear()
        outcome = call()

        assert outcome.status == "invalid", cause
        assert cause in outcome.reason
        assert cause in caplog.text
    assert rows(notices) == []
    assert runtime().counts["outcomes", "invalid"] == len(MISTAKES)


@only_on("sqlite")
def test_a_mistake_raises_in_a_hosts_tests(app):
    with pytest.raises(ValueError, match="key and group_key"):
        send(HELLO, key="k", group_key="g")


def test_the_limits_themselves_are_allowed(app):
    longest = "🦉" * 255

    assert notify(longest, longest, nested(32), key=longest, dedupe_key=longest).status == "created"
    assert notify(longest, longest, group_key=longest).status == "created"
    assert send({"t": "x" * (65_536 - len('{"t":""}'))}).status == "created"


@only_on("sqlite")
def test_an_id_is_stored_as_its_string(app):
    for user_id in (7, UUID(int=7)):
        notify(user_id, "message", HELLO)
        assert len(Person(app, str(user_id)).unread()) == 1


@only_on("sqlite")
def test_a_string_enum_is_stored_as_its_value(ada):
    Team = Enum("Team", {"ADA": "ada"}, type=str)

    assert notify(Team.ADA, "message", HELLO).id == ada.unread()[0].id


def test_outside_an_app_context_it_says_so(caplog):
    assert send(HELLO).status == "invalid"
    assert "app context" in caplog.text


@only_on("sqlite")
def test_switched_off_nothing_is_created_or_shown(make_app):
    make_app()
    send(HELLO)
    ada = Person(make_app(NOTICEBAR_ENABLED="False"), "ada")

    assert (send(HELLO).status, resolve("k", all_users=True).status) == ("disabled", "disabled")
    assert len(rows(notices)) == 1
    assert ada.page().select("[data-notice-banner], [data-unread-count], script") == []
    assert ada.client.get("/notifications").status_code == 404
