import random
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from enum import Enum
from functools import partial, reduce
from uuid import UUID

import pytest
from flask.json.provider import DefaultJSONProvider
from flask_babel import LazyString

from noticebar import disconnect, mark_read, notify, notify_many, resolve, retract
from noticebar.core.runtime import runtime
from noticebar.notices.history import history
from noticebar.notices.models import notices
from tests.notices.callers import is_disconnected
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
    (partial(send, {"title": LazyString(lambda: 1 / 0)}), "data: cannot be stored as JSON"),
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
        assert cause in max(rows(history), key=lambda line: line.serial).reason
    assert rows(notices) == []
    assert runtime().counts["outcomes", "invalid"] == len(MISTAKES)


@only_on("sqlite")
def test_a_mistake_raises_in_a_hosts_tests(app):
    with pytest.raises(ValueError, match="key and group_key"):
        send(HELLO, key="k", group_key="g")


def test_the_limits_themselves_are_allowed(make_app):
    make_app(TESTING=False)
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


@only_on("sqlite")
def test_switched_off_a_sign_out_still_closes_the_sockets(make_app):
    make_app(NOTICEBAR_ENABLED=False)

    assert disconnect("ada").status == "done"
    assert is_disconnected("ada")


def test_a_mistake_in_a_transaction_is_logged_under_its_user_and_key(make_app):
    app = make_app(TESTING=False)
    app.db.session.add(app.Record(text="work"))
    assert notify_many([7, None], "message", HELLO, key=12)[0].status == "invalid"
    app.db.session.commit()

    lines = [(line.user_id, line.kind, line.key, line.outcome) for line in rows(history)]
    assert (lines, len(rows(app.Record))) == ([("7", "message", "12", "invalid")], 1)


@only_on("sqlite")
def test_a_misspelt_kind_or_field_raises_in_a_hosts_tests_and_nowhere_else(make_app):
    calls = {
        "did you mean 'message'": partial(notify, "ada", "mesage", HELLO),
        "did you mean 'title'": partial(send, {"titel": "Hello"}),
    }
    make_app()
    for hint, call in calls.items():
        with pytest.raises(ValueError, match=hint):
            call()
    assert rows(notices) == []

    make_app(TESTING=False)
    assert [call().status for call in calls.values()] == ["created", "created"]


def test_names_at_their_limit_that_do_not_compress_are_stored(make_app):
    make_app(TESTING=False)
    chance = random.Random(1)
    user_id, kind, name = (
        "".join(chr(chance.randrange(0x10000, 0x110000)) for _ in range(255)) for _ in range(3)
    )

    assert notify(user_id, kind, key=name, dedupe_key=name).status == "created"
    statuses = [notify(user_id, kind, group_key=name).status for _ in range(2)]
    assert statuses == ["created", "collapsed"]


@dataclass
class Export:
    due: date


@only_on("sqlite")
@pytest.mark.parametrize("with_open_work", [False, True])
def test_a_payload_takes_what_the_apps_own_json_takes(app, ada, with_open_work):
    class Provider(DefaultJSONProvider):
        @staticmethod
        def default(value):
            return sorted(value) if isinstance(value, set) else DefaultJSONProvider.default(value)

    app.json = Provider(app)
    if with_open_work:
        app.db.session.begin()
    times = [datetime(2031, 3, 4, 5, 6, tzinfo=UTC), time(7, 8), Export(date(2031, 3, 4))]
    others = [UUID(int=7), Decimal("1.10"), {2, 1}]
    send({"title": LazyString(str, "Bonjour"), "times": times, "others": others})
    app.db.session.commit()

    assert ada.unread()[0].data == {
        "title": "Bonjour",
        "times": ["2031-03-04T05:06:00+00:00", "07:08:00", {"due": "2031-03-04"}],
        "others": [str(UUID(int=7)), "1.10", [1, 2]],
    }


@only_on("sqlite")
@pytest.mark.parametrize("key", [7, UUID(int=7)])
def test_a_key_may_be_an_int_or_a_uuid(ada, key):
    send(HELLO, key=key, dedupe_key=key), send(HELLO, group_key=key)

    assert send(HELLO, key=str(key)).status == send(HELLO, dedupe_key=str(key)).status
    assert [mark_read(ada.id, group_key=key), resolve(key, user_id=ada.id)] == [1, 1]
    assert len(rows(notices)) == 2


def test_an_expiry_at_the_end_of_9999_means_never(app, ada):
    for zone in ("+00:00", "-05:00", "+14:00"):
        app.db.session.begin()
        send(HELLO, expires_at=datetime.fromisoformat(f"9999-12-31T23:59:59.999999{zone}"))
        app.db.session.commit()

    assert [notice.expires_at.date() for notice in ada.unread()] == [date.max] * 3
    assert "Hello" in ada.page().text
    assert "Hello" in ada.page("/notifications").text
