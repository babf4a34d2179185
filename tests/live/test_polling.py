import pytest

from noticebar import notify
from noticebar.core import assets
from noticebar.core.runtime import runtime
from tests.support.apps import HELLO, recorded_statements
from tests.support.databases import only_on
from tests.support.live import Frame, publish


def poll(person, etag=None):
    return person.client.get("/live", headers={"If-None-Match": etag} if etag else {})


def etag_of(person):
    return poll(person).headers["ETag"]


def test_a_poll_gives_the_readers_whole_state(ada):
    notify("ada", "message", HELLO)
    notify("grace", "message", {"title": "Not hers"})
    publish("News")
    publish("Not hers", audience="admins")

    answer = poll(ada)

    state = Frame(answer.text)
    assert (state.notices, state.unread, state.broadcasts) == (["Hello"], 1, ["News"])
    assert answer.headers["Cache-Control"] == "no-store"


def test_an_unchanged_state_costs_a_304_and_one_query(ada, clock):
    notify("ada", "message", HELLO, expires_at=clock.after(days=1))
    etag = etag_of(ada)
    notify("grace", "message", HELLO)
    clock.advance(hours=1)

    with recorded_statements() as statements:
        answer = poll(ada, etag)

    assert (answer.status_code, answer.data, len(statements)) == (304, b"", 1)


@only_on("sqlite")
def test_an_etag_that_a_proxy_has_weakened_still_matches(ada):
    assert poll(ada, f"W/{etag_of(ada)}").status_code == 304


@only_on("sqlite")
def test_every_kind_of_change_ends_the_etag(ada, clock, monkeypatch):
    changes = [
        lambda: notify("ada", "message", HELLO, expires_at=clock.after(hours=1)),
        lambda: clock.advance(hours=1),
        lambda: publish("Soon", starts_at=clock.after(hours=1), ends_at=clock.after(hours=2)),
        lambda: clock.advance(hours=1),
        lambda: clock.advance(hours=1),
        lambda: monkeypatch.setattr(assets, "release", lambda: "next"),
    ]
    for change in changes:
        etag = etag_of(ada)
        assert poll(ada, etag).status_code == 304
        change()
        assert poll(ada, etag).status_code == 200


@only_on("sqlite")
def test_one_readers_etag_is_not_anothers(app, ada, grace):
    etag = etag_of(ada)

    assert poll(grace, etag).status_code == 200
    assert app.test_client().get("/live", headers={"If-None-Match": etag}).json["reader"] == ""


@only_on("sqlite")
@pytest.mark.parametrize("ending", ["9" * 5000 + '"', '²"', "", '", *'], ids=range(4))
def test_a_garbled_etag_gets_the_state(ada, ending):
    assert poll(ada, etag_of(ada).removesuffix('"') + ending).status_code == 200


@only_on("sqlite")
def test_with_the_database_out_of_reach_a_poll_says_when_to_retry(ada):
    with runtime().database.write() as connection:
        connection.exec_driver_sql("DROP TABLE noticebar_feed")

    answer = poll(ada)

    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "15")


@only_on("sqlite")
def test_a_visitors_page_and_poll_set_no_cookie(app):
    for path in ("/", "/live"):
        assert "Set-Cookie" not in app.test_client().get(path).headers
