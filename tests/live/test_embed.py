"""The embed on a page of another origin, in Chromium."""

import pytest
from playwright.sync_api import expect

from noticebar import notify
from tests.support.browser import assert_accessible, open_tab, wait_until_live
from tests.support.databases import only_on
from tests.support.embedding import hand_over, token_until
from tests.support.live import publish

pytestmark = only_on("sqlite")


def test_the_page_is_live_and_reads_and_dismisses_with_no_cookie(start_shop, new_device):
    shop, device, addresses = start_shop(), new_device(), []
    device.on("request", lambda request: addresses.append(request.url))
    notify("ada", "message", {"title": "Order sent", "url": "/orders/7"})
    tab = open_tab(device, shop)
    wait_until_live(tab)

    notify("ada", "message", {"title": "Paid"})
    publish("Sale")
    expect(tab).to_have_title("(2) Shop")
    expect(tab.locator("noticebar-bar [data-broadcast]")).to_contain_text("Sale")
    assert_accessible(tab)

    tab.get_by_role("button", name="Dismiss: Sale").click()
    expect(tab.locator("[data-broadcast]")).to_have_count(0)
    tab.locator("noticebar-banner .nb-foot a").click()
    tab.get_by_role("dialog").get_by_role("button", name="Mark as read: Paid").click()
    expect(tab.get_by_role("dialog").locator("[data-state=unread]")).to_have_count(1)
    tab.get_by_role("dialog").get_by_role("link", name="Order sent").click()

    expect(tab).to_have_url(f"{shop}/orders/7")
    wait_until_live(tab)
    expect(tab.locator("[data-unread-count='0']")).to_be_visible()
    assert device.cookies() == []
    assert not [address for address in addresses if "eyJ" in address]


def test_the_page_fetches_a_new_token_when_one_ends(start_shop, new_device, clock):
    shop, device = start_shop(), new_device()
    device.route(
        "**/noticebar-token", lambda route: route.fulfill(body=token_until(clock.after(minutes=5)))
    )
    tab = open_tab(device, shop)
    wait_until_live(tab)

    with tab.expect_websocket():
        clock.advance(minutes=5)
    notify("ada", "message", {"title": "Still here"})

    expect(tab.locator("[data-notice]")).to_contain_text("Still here")


RETURN_A_MINUTE_LATER = """() => {
    const now = performance.now.bind(performance);
    performance.now = () => now() + 60_000;
    dispatchEvent(new Event("focus"));
}"""
# As Turbo does on each new page.
RUN_THE_SCRIPT_AGAIN = """() => {
    const old = document.querySelector("script[src$='/embed.js']");
    const tag = Object.assign(document.createElement("script"), { src: old.src, nonce: "shop" });
    tag.dataset.tokenUrl = old.dataset.tokenUrl;
    old.replaceWith(tag);
}"""


@pytest.mark.parametrize(
    "way", [RETURN_A_MINUTE_LATER, RUN_THE_SCRIPT_AGAIN], ids=["focus", "Turbo"]
)
def test_a_page_that_stays_open_follows_a_change_of_user_and_a_sign_out(
    start_shop, new_device, clock, way
):
    shop, device = start_shop(), new_device()
    for user in ("ada", "grace"):
        notify(user, "message", {"title": f"For {user}"})
    tab = open_tab(device, shop)
    wait_until_live(tab)
    titles = tab.locator(".nb-notice__title")
    expect(titles).to_contain_text(["For ada"])

    token = token_until(clock.after(minutes=5), "grace")
    device.route("**/noticebar-token", lambda route: route.fulfill(body=token))
    tab.evaluate(way)
    expect(titles).to_contain_text(["For grace"])
    expect(titles).to_have_count(1)
    wait_until_live(tab)

    device.route("**/noticebar-token", lambda route: route.fulfill(status=401))
    tab.evaluate(way)
    expect(titles).to_have_count(0)


def test_with_no_token_only_public_broadcasts_show_and_the_page_remembers_dismissals(
    start_shop, new_device, clock
):
    shop, device = start_shop(NOTICEBAR_SOCKETS_PER_WORKER=0), new_device()
    device.route("**/noticebar-token", lambda route: route.fulfill(status=401))
    for title, audience in [("One", "everyone"), ("Two", "everyone"), ("Private", "users")]:
        publish(title, audience=audience)
    tab = open_tab(device, shop)
    wait_until_live(tab, "polling")
    expect(tab.locator("[data-broadcast]")).to_have_count(2)
    expect(tab.locator("[data-unread-count]")).to_have_count(0)

    for title, left in [("One", 1), ("Two", 0)]:
        tab.get_by_role("button", name=f"Dismiss: {title}").click()
        expect(tab.locator("[data-broadcast]")).to_have_count(left)
    publish("Three", audience="everyone")
    tab.reload()
    expect(tab.locator(".nb-broadcast__title")).to_have_text(["Three"])

    # A page that signs its user in with no reload hands over the token itself.
    notify("ada", "message", {"title": "Welcome back"})
    hand_over(tab, token_until(clock.after(minutes=5)))
    expect(tab.locator("[data-notice]")).to_contain_text("Welcome back")


def test_the_bell_opens_a_list_that_is_live_and_stays_on_the_page(start_shop, new_device):
    shop = start_shop()
    for title in ("Paid", "Packed"):
        notify("ada", "message", {"title": title})
    tab = open_tab(new_device(), shop)
    wait_until_live(tab)
    bell, popover = tab.locator("[data-unread-count]"), tab.get_by_role("dialog")
    titles = popover.locator(".nb-notice__title")

    bell.click()
    expect(tab.locator("dialog")).to_have_count(0)
    expect(titles).to_contain_text(["Packed", "Paid"])
    notify("ada", "message", {"title": "Sent"})
    expect(titles).to_contain_text(["Sent", "Packed", "Paid"])
    assert_accessible(tab)

    popover.get_by_role("button", name="Dismiss: Packed").click()
    expect(titles).to_have_count(2)
    popover.get_by_role("button", name="Mark all as read").click()
    expect(bell).to_have_attribute("data-unread-count", "0")
    popover.get_by_role("link", name="All", exact=True).click()
    expect(popover.locator("[data-state=read]")).to_have_count(2)

    tab.keyboard.press("Escape")
    expect(popover).to_have_count(0)
    expect(bell).to_be_focused()
    expect(tab).to_have_url(f"{shop}/")


@pytest.mark.parametrize("fault", [500, 429, "no answer"])
def test_a_failed_fetch_of_the_token_is_tried_again(start_shop, new_device, fault):
    shop, device = start_shop(), new_device()
    notify("ada", "message", {"title": "Paid"})
    device.route(
        "**/noticebar-token",
        lambda route: route.abort() if fault == "no answer" else route.fulfill(status=fault),
    )
    tab = open_tab(device, shop)
    wait_until_live(tab)
    expect(tab.locator("[data-unread-count]")).to_have_count(0)

    device.unroute("**/noticebar-token")

    expect(tab.locator("[data-unread-count='1']")).to_be_visible()


def test_styles_and_words_that_fail_to_load_are_tried_again(start_shop, new_device):
    shop, device = start_shop(), new_device()
    for address in ("**/noticebar.css", "**/live/words"):
        device.route(address, lambda route: route.abort(), times=1)

    tab = open_tab(device, shop)

    expect(tab.locator("[data-unread-count='0']")).to_be_visible()


def test_a_refused_token_is_replaced_by_the_next_one(start_shop, new_device):
    shop, device = start_shop(), new_device()
    device.route("**/noticebar-token", lambda route: route.fulfill(body=token_until(1)))
    tab = open_tab(device, shop)
    wait_until_live(tab, "offline")

    device.unroute("**/noticebar-token")

    expect(tab.locator("[data-unread-count='0']")).to_be_visible()


def test_the_language_is_the_tokens_and_else_the_pages(start_shop, new_device, clock):
    shop, device = start_shop("<noticebar-centre></noticebar-centre>", lang="ar"), new_device()
    notify("ada", "message", {"title": "Paid"})
    device.route(
        "**/noticebar-token", lambda route: route.fulfill(body=token_until(clock.after(hours=1)))
    )
    tab = open_tab(device, shop)

    def expect_language(lang, direction):
        for root in ("noticebar-centre .nb-page", "[data-unread-count]"):
            expect(tab.locator(root)).to_have_attribute("lang", lang)
            expect(tab.locator(root)).to_have_css("direction", direction)

    expect_language("ar", "rtl")
    tab.evaluate("document.documentElement.lang = 'de'")
    expect_language("de", "ltr")
    hand_over(tab, token_until(clock.after(hours=1), locale="he"))
    expect_language("he", "rtl")


def test_a_tokens_tags_choose_its_broadcasts(start_shop, new_device, clock):
    shop, device = start_shop(), new_device()
    publish("For Acme", tags=["org:acme"])
    publish("For Initech", tags=["org:initech"])
    token = token_until(clock.after(hours=1), tags=["org:acme"])
    device.route("**/noticebar-token", lambda route: route.fulfill(body=token))

    tab = open_tab(device, shop)

    expect(tab.locator(".nb-broadcast__title")).to_have_text(["For Acme"])
