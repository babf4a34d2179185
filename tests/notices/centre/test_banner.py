import re

import pytest
from bs4 import BeautifulSoup

from noticebar import notify
from noticebar.notices.fragments import waiting_for
from tests.support.apps import Person, html
from tests.support.databases import only_on
from tests.support.forms import HTMX, button_named, press, titles

pytestmark = only_on("sqlite")
HOSTILE = "<img src=x onerror=alert(1)>{{7*7}}\"'&amp;"


def pushed(app, person):
    with app.test_request_context():
        return str(waiting_for(person.id).regions())


def test_the_banner_has_errors_then_questions_then_the_newest_and_links_to_the_rest(ada, send):
    send("Broken", {"level": "error"})
    notify(ada.id, "review", {"n": 1})
    for title in ("Old", "Older news", "New"):
        send(title)
    banner = ada.page().select_one("[data-notice-banner]")

    assert titles(banner) == ["Broken", "Review 1", "New"]
    rest = banner.select_one(".nb-foot a")
    assert list(rest.stripped_strings) == ["2 more unread", "4 more unread"]
    assert len(titles(ada.page(rest["href"]))) == 5


def test_a_kind_for_the_bell_alone_is_counted_and_listed_but_opens_no_banner(ada, send):
    notify(ada.id, "quiet", {"n": 1})
    assert ada.page().select_one("[data-notice-banner]").has_attr("hidden")
    assert titles(ada.page("/notifications")) == ["Build 1"]

    send()
    assert ada.page().select_one(".nb-foot .nb-wide-only").text == "1 more unread"


def test_each_page_has_one_bell_whose_name_counts_a_collapsed_notice_once(ada, send):
    for group in ("a", "a", "b"):
        send(group_key=group)

    for path in ("/", "/notifications", "/notifications/preferences"):
        (bell,) = ada.page(path).select("[data-unread-count]")
        assert (bell["data-unread-count"], bell["aria-label"]) == ("2", "Notifications, 2 unread")
    assert ada.page("/notifications/popover").select("[data-unread-count]") == []


def test_a_notice_that_cannot_be_worded_is_plain_and_can_be_dismissed(app, ada, caplog):
    app.testing = False
    for kind in ("no_such_kind", "notification_project_invite", "raises"):
        notify(ada.id, kind, {})

    expected = {"No such kind", "Project invite", "Raises"}
    assert set(titles(ada.page())) == set(titles(ada.page("/notifications"))) == expected
    assert "has no template" in caplog.text
    for notice in ada.page().select("[data-notice]"):
        press(ada, notice, "Dismiss")
    assert ada.notices() == []


@pytest.mark.parametrize("padding", ["", "x" * 500], ids=["whole", "cut"])
def test_hostile_text_stays_text_everywhere(app, ada, send, padding):
    invite = {"userName": "Eve", "projectName": HOSTILE, "projectId": "7", "token": "t"}
    notify(ada.id, "notification_project_invite", invite)
    for _ in range(2):
        data = {"body": HOSTILE + padding, "url": "javascript:alert(1)"}
        send(HOSTILE + padding, data, group_key=HOSTILE)
    press(ada, ada.page("/notifications"), "Mute this group")

    pages = [ada.page(f"/{path}") for path in ("", "notifications", "notifications/popover")]
    for page in [*pages, BeautifulSoup(pushed(app, ada), "html.parser")]:
        assert [HOSTILE in title for title in titles(page)] == [True, True]
        assert button_named(page, f"Dismiss: {HOSTILE}")
        assert page.select("img, [onerror], [href^=javascript]") == []
    preferences = ada.page("/notifications/preferences")
    assert button_named(preferences, f"Unmute: {HOSTILE}")
    assert preferences.select("img") == []


def test_a_notice_collapsed_40_times_says_so_and_holds_its_five_latest_events(ada, send):
    for number in range(1, 41):
        send("Reply", {"body": f"number {number}"}, group_key="g")

    for path in ("/", "/notifications"):
        page = ada.page(path)
        (notice,) = page.select('[data-notice][data-count="40"]')
        assert page.find(id=notice["aria-labelledby"]).text.split() == ["Reply", "40", "times"]
        for control in notice.select("button, summary"):
            assert control["aria-label"].endswith(": Reply, 40 times")
        events = notice.details.text
        assert re.findall(r"number (\d+)", events) == ["40", "39", "38", "37", "36"]
        assert "and 35 earlier" in events


def test_a_huge_notice_is_cut_in_the_banner_and_whole_in_the_centre(app, ada, send):
    title, body = "Long & " * 500 + "end", "A line\n" * 7000 + "last"
    send(title, {"body": body, "level": "error"})
    for _ in range(30):
        send()

    assert len(pushed(app, ada)) < 10_000
    read_more = ada.page().find("a", string="Read more")
    assert ada.page(read_more["href"]).select_one("[data-notice] details div").text == (
        f"{title}\n{body}"
    )


def test_pushed_html_holds_no_token(app, ada, send):
    send(data={"url": "/exports/7"})

    assert "csrf" in str(ada.page().select_one("[data-notice-banner]"))
    assert not re.search(r"csrf|ping=", pushed(app, ada))


def test_an_action_answers_htmx_with_banner_and_bell(ada, send):
    send("Stays")
    send("Goes")
    answer = html(press(ada, ada.page(), "Dismiss: Goes", headers=HTMX))

    assert [each["data-nb-region"] for each in answer.select("[data-nb-stamp]")] == [
        "banner",
        "bell",
    ]
    assert titles(answer) == ["Stays"]


@pytest.mark.parametrize("last", ["Three", "x" * 500], ids=["whole", "cut"])
def test_the_lines_of_a_body_stay_apart_everywhere(ada, send, last):
    send(data={"body": f"One & <b>\r\nTwo\n{last}"})

    for path in ("/", "/notifications", "/notifications/popover"):
        shown = ada.page(path).select_one(".nb-excerpt.nb-lines bdi").text.splitlines()
        assert (shown[:2], len(shown)) == (["One & <b>", "Two"], 3)


def test_a_body_of_many_short_lines_does_not_fill_the_banner(ada, send):
    send(data={"body": "\n".join("abcdefghij")})
    page = ada.page()

    assert page.select_one(".nb-excerpt bdi").text == "a\nb\nc\nd\ne…"
    assert page.find("a", string="Read more")


def test_with_a_banner_in_the_hosts_layout_the_centre_shows_each_notice_once(
    make_app, kinds_folder
):
    layout = "{{ noticebar.banner() }}{% block content %}{% endblock %}"
    (kinds_folder / "layout.html").write_text(layout)
    app = make_app(NOTICEBAR_TEMPLATES_DIR=kinds_folder, NOTICEBAR_BASE_TEMPLATE="layout.html")
    ada = Person(app, "ada")
    notify(ada.id, "message", {"title": "Hello"})

    for path in ("/notifications", "/notifications/preferences"):
        assert titles(ada.page(path)) == ["Hello"]


def test_a_host_is_offered_a_bundled_category_only_once_it_has_used_it(ada):
    def offered():
        pages = ada.page("/notifications"), ada.page("/notifications/preferences")
        return ["Invitations" in page.text for page in pages]

    assert offered() == [False, False]
    invite = {"userName": "Eve", "projectName": "Thesis", "projectId": "7", "token": "t"}
    notify(ada.id, "notification_project_invite", invite)
    assert offered() == [True, True]
