import time

import pytest

from noticebar import notify, resolve
from noticebar.preferences.store import PreferencesPatch, preferences_of, update
from tests.support.apps import Person, html
from tests.support.databases import only_on
from tests.support.forms import HTMX, press, titles

FROM_HERE = {"Ping-From": "http://localhost/"}


def states(person):
    return [notice.state for notice in person.notices()]


def test_plain_forms_act_once_however_often_they_are_sent_and_return_to_their_page(ada, send):
    send()
    here = {"Referer": "http://localhost/notifications?category=general"}
    for name, after in [
        ("Mark as read", ["read"]),
        ("Mark as unread", ["unread"]),
        ("Dismiss", []),
    ]:
        page = ada.page("/notifications")
        for _ in range(2):
            answer = press(ada, page, name, headers=here)
            assert (answer.status_code, answer.location) == (303, "/notifications?category=general")
            assert states(ada) == after


@pytest.mark.parametrize("name", ["Mark as read", "Dismiss", "Snooze for an hour"])
def test_an_action_spares_a_notice_that_has_news_and_answers_with_its_new_form(ada, send, name):
    send("First", group_key="g")
    send("Before", key="k")
    drawn = ada.page("/notifications").select("[data-notice]")
    send("Second", group_key="g")
    send("After", key="k", force=True)

    for notice in drawn:
        assert titles(html(press(ada, notice, name, headers=HTMX))) == ["After", "Second"]


def test_mark_all_spares_what_arrived_later_and_other_users(ada, grace, send):
    notify(grace.id, "message", {"title": "Hers"})
    send("Seen")
    send("Grows", group_key="g")
    page = ada.page()
    send("Grown", group_key="g")
    send("Later")
    press(ada, page, "Mark all as read")

    assert titles(ada.page()) == ["Later", "Grown"]
    assert grace.unread_count() == 1


def test_mark_all_in_a_category_leaves_the_others(ada, send):
    send("Stays")
    notify(ada.id, "review", {"n": 1})
    press(ada, ada.page("/notifications?category=reviews"), "Mark all as read")

    assert titles(ada.page()) == ["Stays"]


def test_somebody_elses_notice_is_a_404_whatever_the_action(ada, grace, send):
    notice_id = send(group_key="g")
    before = ada.notices()
    form = {"seen": before[0].version, "until": "hour"}

    for verb in ("read", "unread", "dismiss", "snooze", "wake", "mute", "unmute", "followed"):
        url = f"/notices/{notice_id}/{verb}"
        assert grace.client.post(url, data=form, headers=FROM_HERE).status_code == 404, verb
        assert ada.client.get(url, query_string=form, headers=FROM_HERE).status_code == 405, verb
    assert ada.notices() == before


@only_on("sqlite")
def test_an_action_needs_the_pages_token_which_lasts_for_days(make_app, monkeypatch):
    ada = Person(make_app(WTF_CSRF_ENABLED=True), "ada")
    notify(ada.id, "message", {"title": "Hello"})
    page = ada.page()
    assert press(ada, page, "Dismiss", {"csrf_token": "forged"}).status_code == 400

    signer = "itsdangerous.TimestampSigner.get_timestamp"
    monkeypatch.setattr(signer, lambda _: int(time.time()) + 3 * 86_400)
    assert press(ada, page, "Dismiss").status_code == 303
    assert ada.notices() == []


@only_on("sqlite")
def test_a_garbled_action_is_refused_and_changes_nothing(ada, send):
    send()
    page = ada.page("/notifications")

    for name, typed in [
        ("Dismiss", {"seen": ""}),
        ("Mark as read", {"seen": "9" * 30}),
        ("Snooze for an hour", {"until": "never"}),
        ("Mark all as read", {"seen": "1"}),
        ("Mark all as read", {"category": "\x00"}),
    ]:
        assert press(ada, page, name, typed).status_code == 400
    assert ada.unread_count() == 1


@only_on("sqlite")
def test_a_links_ping_marks_it_read_only_from_a_page_of_this_site(ada, send):
    send(data={"url": "https://example.org/export"})
    link = ada.page().select_one("[data-notice] a")
    assert link["href"] == "https://example.org/export"

    for headers in ({}, {"Ping-From": "https://example.org/"}, {"Ping-From": "http://["}):
        assert ada.client.post(link["ping"], headers=headers).status_code == 400
    assert states(ada) == ["unread"]
    assert ada.client.post(link["ping"], headers=FROM_HERE).status_code == 204
    assert states(ada) == ["read"]


@only_on("sqlite")
def test_a_resolved_notice_is_listed_as_such_and_can_only_be_dismissed(ada):
    notify(ada.id, "review", {"n": 1}, key="k")
    resolve("k", user_id=ada.id)
    notice = ada.page("/notifications").select_one('[data-state="resolved"]')

    assert "Resolved" in notice.text
    assert [each["title"] for each in notice.select("a, button")] == ["Dismiss"]
    press(ada, notice, "Dismiss")
    assert ada.notices() == []


def test_a_muted_group_sends_nothing_until_it_is_unmuted_from_either_page(ada, send):
    key = "reply:\r\n 100%25 é"
    send("Reply", group_key=key)
    for path, name in [
        ("/notifications/preferences", "Unmute: Reply"),
        ("/notifications", "Unmute"),
    ]:
        page = ada.page("/notifications")
        press(ada, page, "Mute this group")
        assert "Muted." in press(ada, page, "Mute this group", follow_redirects=True).text
        assert (preferences_of(ada.id).muted_groups, states(ada)) == ([key], ["unread"])
        assert notify(ada.id, "message", {"title": "Reply"}, group_key=key).status == "muted"

        press(ada, ada.page(path), name)
        assert notify(ada.id, "message", {"title": "Reply"}, group_key=key).status == "collapsed"


@only_on("sqlite")
def test_a_required_category_and_a_notice_with_no_group_cannot_be_muted(ada, send):
    ids = [notify(ada.id, "review", {"n": 1}, group_key="g").id, send()]

    assert "Mute" not in ada.page("/notifications").text
    assert [ada.client.post(f"/notices/{each}/mute").status_code for each in ids] == [409, 409]
    assert preferences_of(ada.id).muted_groups == []


@only_on("sqlite")
def test_one_muted_group_too_many_is_refused_with_the_limit(ada, send):
    update(ada.id, PreferencesPatch(muted_groups=[str(number) for number in range(1000)]))
    answer = ada.client.post(f"/notices/{send(group_key='g')}/mute")

    assert (answer.status_code, "At most 1,000" in answer.text) == (409, True)
    assert "g" not in preferences_of(ada.id).muted_groups


@only_on("sqlite")
def test_every_address_keeps_the_hosts_prefix_and_sub_path(make_app):
    ada = Person(make_app(url_prefix="/noticebar"), "ada")
    for _ in range(2):
        notify(ada.id, "message", {"title": "Hi", "url": "https://example.org"}, group_key="g")
    names = ("action", "ping", "data-nb-popover", "hx-get", "hx-post")

    for path in ("/", "/noticebar/notifications", "/noticebar/notifications/popover"):
        page = html(ada.client.get(path, base_url="http://localhost/tools"))
        found = [each[name] for name in names for each in page.select(f"[{name}]")]
        assert {address[:21] for address in found} == {"/tools/noticebar/noti"}
