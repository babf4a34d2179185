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


@pytest.mark.parametrize("name", ["Mark as read", "Dismiss"])
def test_an_action_during_a_burst_says_that_the_notice_has_news(ada, send, name):
    send(group_key="g")
    page = ada.page()
    send(group_key="g")

    assert "has news" in html(press(ada, page, name, headers=HTMX)).select_one(".nb-toast").text

    page = ada.page()
    press(ada, page, name)
    assert html(press(ada, page, name, headers=HTMX)).select(".nb-toast") == []


@pytest.mark.parametrize("path", ["/", "/notifications"])
def test_with_no_script_the_next_page_offers_undo_once(ada, send, path):
    send()
    press(ada, ada.page(path), "Dismiss")
    page = ada.page(path)
    assert ada.page(path).select(".nb-feedback") == []

    for _ in range(2):
        assert "The notice is back." in press(ada, page, "Undo", follow_redirects=True).text
        assert states(ada) == ["unread"]


@only_on("sqlite")
def test_wake_now_says_what_became_of_a_notice_that_was_changed_elsewhere(ada, send):
    for change, said in [
        (lambda _: None, "It is back among your unread notices."),
        (ada.read, "That notice has already been read."),
        (lambda _: resolve("k", user_id=ada.id), "That notice has been resolved."),
        (ada.dismiss, "That notice is no longer there."),
    ]:
        resolve("k", user_id=ada.id)
        notice_id = send(key="k")
        press(ada, ada.page("/notifications"), "Snooze for an hour")
        page = ada.page("/notifications?show=snoozed")
        change(notice_id)

        assert html(press(ada, page, "Wake now", headers=HTMX)).select_one(".nb-toast").text == said


@only_on("sqlite")
def test_a_refusal_reaches_htmx_as_words_and_a_browser_as_the_hosts_page(app, ada, send):
    app.register_error_handler(409, lambda _error: ("The host's page", 409))
    url = f"/notices/{send()}/mute"

    assert ada.client.post(url).text == "The host's page"
    answer = ada.client.post(url, headers=HTMX)
    assert (answer.status_code, answer.mimetype) == (409, "text/plain")
    assert answer.text == "This notice cannot be muted."


@only_on("sqlite")
def test_an_error_with_no_words_of_its_own_gives_htmx_none_to_show(ada):
    answer = ada.client.post("/notices/read-all", data={"seen": "x" * 2**21}, headers=HTMX)

    assert (answer.status_code, answer.text) == (413, "")
