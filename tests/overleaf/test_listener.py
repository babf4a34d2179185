"""Where the listener goes beyond the recorded scenarios, or differs on purpose."""

import io
import json

import pytest

from noticebar import notify, resolve
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.notices import inbox
from noticebar.notices.models import notices
from noticebar.notices.pending_work import apply_leftovers
from tests.notices.callers import committed_by_a_caller_that_dies
from tests.support.apps import HELLO, Person, recorded_statements, rows
from tests.support.databases import only_on
from tests.support.overleaf import MIRA, RAVI, Overleaf, as_lines, document, run_import

JSON = "application/json"


def posted(**fields):
    return json.dumps({"key": "k", "templateKey": "message"} | fields)


BAD_BODIES = [
    ("{", "is not JSON"),
    (b'{"key": "\xff"}', "is not JSON"),
    ("[" * 100_000, "nested more than 32"),
    ('{"templateKey": "message"}', "key: Field required"),
    ('{"key": "k"}', "templateKey: Field required"),
    (posted(key=""), "key: String should have at least 1"),
    (posted(key="k" * 256), "key: String should have at most 255"),
    (posted(key="\x00"), "key: must not contain a NUL"),
    (posted(templateKey="\ud800"), "templateKey: "),
    (posted(messageOpts=[1]), "messageOpts: must be a JSON object"),
    (posted(messageOpts={"a": float("nan")}), "messageOpts: cannot be stored"),
    (posted(messageOpts={"a": "a" * 65_536}), "over the limit of 64 KiB"),
    (posted(messageOpts={"a": json.loads("[" * 32 + "]" * 32)}), "nested more than 32"),
    (posted(forceCreate="perhaps"), "forceCreate: "),
    *(
        (posted(expires=value), "expires: ")
        for value in ("soon", "2099-03-04T05:06", True, 10**30, float("nan"), "2099-02-30", {})
    ),
]


def test_what_overleaf_posts_is_a_notice_on_the_dashboard_and_is_never_mailed(app, overleaf):
    overleaf.add(MIRA, data={"title": "From Overleaf"})

    assert "From Overleaf" in Person(app, MIRA).page().select_one("[data-notice]").text
    assert [row.news_at for row in rows(notices)] == [None]


def test_the_list_has_every_unread_notice_with_a_key_even_a_snoozed_one(overleaf, clock):
    sent = {key: notify(MIRA, "message", HELLO, key=key).id for key in "abcd"}
    notify(MIRA, "message", HELLO)
    inbox.read(MIRA, sent["a"])
    resolve("b", user_id=MIRA)
    inbox.snooze(MIRA, sent["c"], clock.after(days=1))

    assert overleaf.keys(MIRA) == ["c", "d"]


def test_preferences_hide_a_notice_from_the_dashboard_but_not_from_overleaf(make_app):
    app = make_app(NOTICEBAR_DEFAULT_IN_APP=False, NOTICEBAR_DEFAULT_EMAIL="off")
    overleaf = Overleaf(app)
    overleaf.add(MIRA)

    (listed,) = overleaf.listed(MIRA)
    assert Person(app, MIRA).unread() == []

    overleaf.delete(f"/user/{MIRA}/notification/{listed['_id'].upper()}")
    assert overleaf.listed(MIRA) == []


def test_an_expired_notice_is_gone_at_once(overleaf, clock):
    overleaf.add(MIRA, expires=clock.after(seconds=1).isoformat())
    overleaf.add(RAVI)
    clock.advance(seconds=1)

    assert overleaf.listed(MIRA) == []
    assert overleaf.get("/key/k/count").json == {"count": 1}
    overleaf.delete("/key/k")
    assert overleaf.listed(RAVI) == []


NEVER = "9999-12-31T23:59:59.999Z"


@pytest.mark.parametrize(
    ("sent", "listed"),
    [
        (NEVER, NEVER),
        ("9999-12-31", "9999-12-31T00:00:00.000Z"),
        (253_402_300_799_999, NEVER),
        ("9999-12-31T23:59:59-05:00", NEVER),
        ("+275760-09-13T00:00:00.000Z", NEVER),
        (8.64e15, NEVER),
    ],
)
def test_an_expiry_that_means_never_is_stored_and_listed_back(app, overleaf, sent, listed):
    assert overleaf.add(MIRA, expires=sent).status_code == 200
    run_import(app, as_lines(document(1, RAVI, expires={"$date": sent})))

    assert [overleaf.listed(user)[0]["expires"] for user in (MIRA, RAVI)] == [listed] * 2
    assert Person(app, MIRA).page().select("[data-notice]")


@pytest.mark.parametrize("sent", ["0001-01-01T00:00:00+05:00", "-000001-01-01T00:00:00Z", -8e15, 0])
def test_an_expiry_long_ago_is_taken_and_never_listed(overleaf, sent):
    assert overleaf.add(MIRA, expires=sent).status_code == 200
    assert overleaf.listed(MIRA) == []


@pytest.mark.parametrize("key", ["", "\x00", "k" * 256])
def test_dismissing_a_key_that_no_notice_can_have_is_ok_and_changes_nothing(overleaf, key):
    overleaf.add(MIRA)

    assert overleaf.delete(f"/user/{MIRA}", json={"key": key}).status_code == 200
    assert overleaf.keys(MIRA) == ["k"]


@only_on("sqlite")
def test_another_method_or_a_path_without_its_key_is_a_404(overleaf):
    asked = [("OPTIONS", "/status"), ("PUT", f"/user/{MIRA}"), ("DELETE", "/key/"), ("GET", "/")]

    assert {overleaf.open(path, method=method).status_code for method, path in asked} == {404}


def test_any_text_comes_back_as_it_was_sent(overleaf):
    text = 'a"\\\n\u2028</script>{0}%2F🦉'
    overleaf.add(MIRA, key=text, kind=text, data={text: [text, "\x00", 10**30]})

    (listed,) = overleaf.listed(MIRA)
    assert (listed["key"], listed["templateKey"]) == (text, text)
    assert listed["messageOpts"] == {text: [text, "\x00", 10**30]}


@pytest.mark.parametrize("path", [f"/user/{MIRA}", "/key/k"])
def test_a_dismissal_does_not_overtake_a_queued_notice(app, overleaf, path):
    with committed_by_a_caller_that_dies(app):
        notify(MIRA, "message", HELLO, key="k")

    overleaf.delete(path, json={"key": "k"})
    apply_leftovers()

    assert overleaf.listed(MIRA) == []


def test_a_dismissal_makes_one_on_a_page_final(overleaf):
    notice = notify(MIRA, "message", HELLO, key="k")
    inbox.dismiss(MIRA, notice.id, None, undoable=True)

    overleaf.delete("/key/k")

    assert not inbox.undo_dismiss(MIRA, notice.id)


def test_dismissing_nothing_writes_nothing(overleaf):
    before = rows(feed.feed)

    overleaf.delete(f"/user/{MIRA}", json={"key": "k"})

    assert rows(feed.feed) == before


@only_on("sqlite")
def test_a_bad_body_is_a_400_that_names_the_cause_and_is_logged(overleaf, caplog):
    for body, cause in BAD_BODIES:
        response = overleaf.post(f"/user/{MIRA}", data=body, content_type=JSON)

        assert (response.status_code, cause in response.text) == (400, True), response.text
        assert response.text in caplog.text
    assert rows(notices) == []


@pytest.mark.parametrize("key", ["%00", "%FF", "%ED%A0%80", "k" * 256])
def test_a_key_that_cannot_be_stored_is_a_400_in_a_path_too(overleaf, key):
    answers = overleaf.get(f"/key/{key}/count"), overleaf.delete(f"/key/{key}")

    assert [answer.status_code for answer in answers] == [400, 400]


@only_on("sqlite")
@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_over_the_limit_is_refused_without_being_read_to_its_end(overleaf, chunked):
    body = io.BytesIO(b" " * 3_000_000)
    environ = {"wsgi.input_terminated": True, "CONTENT_LENGTH": ""} if chunked else {}

    response = overleaf.post(f"/user/{MIRA}", input_stream=body, environ_overrides=environ)

    assert (response.status_code, "1 MiB" in response.text) == (413, True)
    assert body.tell() <= (1024 * 1024 + 1 if chunked else 0)


@only_on("sqlite")
def test_a_query_string_a_last_slash_and_head_are_taken_as_the_original_takes_them(overleaf):
    assert overleaf.get(f"/user/{MIRA}/?x=1").json == []
    assert (overleaf.head("/status").status_code, overleaf.head("/status").text) == (200, "")


def test_a_database_fault_is_a_503_and_never_an_empty_list(overleaf):
    with runtime().database.write() as connection:
        connection.exec_driver_sql("ALTER TABLE noticebar_notices RENAME TO gone")

    answers = [
        overleaf.get(f"/user/{MIRA}"),
        overleaf.add(MIRA),
        overleaf.delete("/key/k"),
        overleaf.delete("/key/k/bulk"),
        overleaf.get("/key/k/count"),
        overleaf.get("/health_check"),
    ]

    assert {(each.status_code, each.headers["Retry-After"]) for each in answers} == {(503, "1")}
    assert overleaf.get("/status").status_code == 200
    assert runtime().counts["outcomes", "failed"] == 1


@only_on("sqlite")
def test_while_noticebar_is_switched_off_nothing_is_listed_or_changed(overleaf, make_app):
    overleaf.add(MIRA)
    off = Overleaf(make_app(NOTICEBAR_ENABLED=False))

    assert off.add(RAVI).status_code == off.delete("/key/k").status_code == 200
    assert off.get("/key/k/count").json == off.delete("/key/k/bulk").json == {"count": 0}
    assert off.listed(MIRA) == []
    assert [(row.user_id, row.state) for row in rows(notices)] == [(MIRA, "unread")]


@only_on("sqlite")
def test_the_list_is_one_query_that_reads_an_index_in_order(overleaf):
    with recorded_statements() as statements:
        overleaf.listed(MIRA)

    ((query, parameters),) = statements
    with runtime().database.read() as connection:
        plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {query}", parameters)
        steps = "\n".join(step.detail for step in plan)
    assert "USING INDEX noticebar_notices_by_creation (user_id=?)" in steps
    assert "TEMP B-TREE" not in steps
