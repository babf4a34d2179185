from datetime import UTC, datetime

import jwt

from noticebar import notify
from noticebar.broadcasts import store as broadcasts
from noticebar.notices import inbox
from tests.support.apps import html
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.forms import press, titles
from tests.support.mail import save_profile


def days(page):
    return {day.h2.text: titles(day) for day in page.select("[id^=nb-day]")}


def test_the_centre_lists_all_or_the_unread_of_one_category_or_of_any(ada, grace, send):
    ada.read(send("Read"))
    ada.dismiss(send("Dismissed"))
    send("Unread")
    notify(ada.id, "review", {"n": 1})
    notify(grace.id, "review", {"n": 2})

    for path in ("/notifications", "/notifications/list", "/notifications/popover"):
        assert titles(ada.page(path)) == ["Review 1", "Unread", "Read"]
        assert titles(ada.page(f"{path}?show=unread")) == ["Review 1", "Unread"]
        assert titles(ada.page(f"{path}?category=general")) == ["Unread", "Read"]
        assert titles(ada.page(f"{path}?show=unread&category=general")) == ["Unread"]


def test_paging_neither_repeats_nor_skips_while_notices_come_and_go(ada, send):
    ids = [send(str(number)) for number in range(60)]
    seen, older = [], {"href": "/notifications"}
    while older:
        page = ada.page(older["href"])
        seen += titles(page)
        older = page.select_one("[rel=next]")
        send("New")
        ada.dismiss(ids[int(seen[-1])])
        ada.read(ids[3])

    assert seen == [str(number) for number in reversed(range(60))]


@only_on("sqlite")
def test_a_page_refreshes_to_the_same_selection(ada, send):
    for number in range(27):
        send(str(number))
    notify(ada.id, "review", {"n": 1})
    first = ada.page("/notifications?show=unread&category=general")
    second = ada.page(first.select_one("[rel=next]")["href"])

    assert titles(ada.page(second.select_one("#nb-centre")["hx-get"])) == ["1", "0"]


@only_on("sqlite")
def test_days_are_those_of_the_saved_zone_or_else_of_the_browser(clock, ada, send):
    for title, at in [("A", (2030, 12, 31, 12)), ("B", (2031, 3, 3, 20)), ("C", (2031, 3, 4, 5))]:
        clock.now = datetime(*at, tzinfo=UTC)
        send(title)
    long_ago = {"Tuesday, 31 December 2030": ["A"]}
    assert days(ada.page("/notifications")) == {"Today": ["C"], "Yesterday": ["B"]} | long_ago

    ada.page("/notifications/list?zone=Asia/Tokyo")
    assert days(ada.page("/notifications?zone=Mars")) == {"Today": ["C", "B"]} | long_ago
    assert ada.client.get_cookie("noticebar_zone").http_only

    save_profile(ada.id, timezone="Europe/Paris")
    assert list(days(ada.page("/notifications"))) == ["Today", "Yesterday", *long_ago]


@only_on("sqlite")
def test_each_empty_list_says_why(ada):
    for query, words in [
        ("", "No notices"),
        ("show=unread", "You are all caught up"),
        ("show=snoozed", "Nothing is snoozed"),
        ("category=reviews", "No notices in this category"),
        ("before=0", "Nothing older"),
    ]:
        assert ada.page(f"/notifications?{query}").select_one(".nb-empty__title").text == words


def test_a_garbled_address_is_refused_by_naming_the_part(ada):
    for query in ("show=new", "before=x", f"before={2**63}", "before=-1", "category=%00"):
        answer = ada.client.get(f"/notifications?{query}")
        assert answer.status_code == 400
        assert query.partition("=")[0] + ":" in answer.text


@only_on("sqlite")
def test_a_dismissed_broadcast_can_be_read_again_while_it_is_live(clock, ada):
    broadcasts.create(broadcasts.NewBroadcast(title="Upgrade", ends_at=clock.after(hours=1)))
    press(ada, ada.page(), "Dismiss")
    assert "Upgrade" not in ada.page().text
    assert "Upgrade" in ada.page("/notifications").main.text

    clock.advance(hours=1)
    assert "announcements" not in ada.page("/notifications").text


@only_on("sqlite")
def test_the_manuals_addresses_list_what_is_unread(ada, send):
    ada.read(send("Read"))
    send("Unread")

    for address in code_blocks("docs/centre.md", "text")[0].split():
        assert titles(ada.page(address)) == ["Unread"]


def test_read_more_leads_to_a_notice_that_is_back_from_a_snooze(ada, send, clock):
    long = send("Long", {"body": "word " * 100})
    inbox.snooze(ada.id, long, clock.after(hours=1))
    clock.advance(hours=2)

    centre = ada.page(ada.page("/").select_one("[data-nb-centre]")["href"])
    assert titles(centre) == ["Long"]


@only_on("sqlite")
def test_the_embeds_popover_grows_to_fifty_and_then_starts_the_next_page(make_app, send, clock):
    secret = "s" * 32
    client = make_app(
        NOTICEBAR_TOKEN_SECRET=secret, NOTICEBAR_EMBED_ORIGINS="https://shop.example"
    ).test_client()
    token = jwt.encode({"sub": "ada", "exp": clock.after(hours=1)}, secret)
    for number in range(53):
        send(f"Order {number}")

    pages = [html(client.get("/notifications/popover", headers={"X-Noticebar-Token": token}))]
    while older := pages[-1].select_one("[rel=next]"):
        pages.append(html(client.get(older["hx-get"], headers={"X-Noticebar-Token": token})))

    assert [len(titles(page)) for page in pages] == [10, 20, 30, 40, 50, 3]
    assert titles(pages[-1]) == ["Order 2", "Order 1", "Order 0"]
    assert pages[-1].find("a", string="Back to the newest")["hx-get"] == "/notifications/popover"
