"""The centre and the preferences on a page of another origin, in Chromium."""

from playwright.sync_api import expect

from noticebar import notify
from noticebar.preferences import muting, store
from tests.support.browser import (
    assert_accessible,
    open_tab,
    wait_for_preferences,
    wait_in,
    wait_until_live,
)
from tests.support.databases import only_on
from tests.support.embedding import BANNER, BELL, hand_over, token_until
from tests.support.live import publish

pytestmark = only_on("sqlite")
CENTRE = "<noticebar-centre></noticebar-centre>"
PREFERENCES = "<noticebar-preferences></noticebar-preferences>"


def send(count, **data):
    for number in range(1, count + 1):
        notify("ada", "message", {"title": f"Order {number}"} | data)


def test_the_centre_pages_filters_and_snoozes_in_place(start_shop, new_device):
    shop, device = start_shop(CENTRE), new_device()
    send(27)
    tab = open_tab(device, shop)
    centre = tab.locator("noticebar-centre")
    titles = centre.locator(".nb-notice__title")
    expect(titles).to_have_count(25)

    centre.get_by_role("link", name="Older notices").click()
    expect(titles).to_have_text(["Order 2", "Order 1"])
    centre.get_by_role("button", name="Snooze: Order 2").click()
    centre.get_by_role("button", name="Snooze for an hour: Order 2").click()
    expect(titles).to_have_text(["Order 1"])
    centre.get_by_role("link", name="Snoozed").dblclick()
    expect(titles).to_have_text(["Order 2"])
    assert_accessible(tab)
    centre.get_by_role("button", name="Wake now: Order 2").click()

    expect(tab.locator("[data-unread-count='27']")).to_be_visible()
    expect(tab).to_have_url(f"{shop}/")
    assert device.cookies() == []


def test_preferences_are_saved_and_a_mute_is_undone(start_shop, new_device):
    shop = start_shop(CENTRE + PREFERENCES)
    muting.mute("ada", "orders", "general", "Order sent")
    tab = open_tab(new_device(), shop)
    preferences = tab.locator("noticebar-preferences")
    wait_for_preferences(tab)

    preferences.get_by_role("button", name="Unmute: Order sent").click()
    expect(tab.locator(".nb-toast")).to_have_text("The group is unmuted.")
    expect(preferences.get_by_role("button", name="Unmute")).to_have_count(0)
    wait_for_preferences(tab)
    assert notify("ada", "message", {"title": "Paid"}, group_key="orders").status == "created"
    preferences.get_by_label("Time zone").select_option("Europe/Vienna")

    expect(preferences.locator("[data-nb-saved]")).to_have_text("Saved")
    assert store.preferences_of("ada").timezone == "Europe/Vienna"
    assert_accessible(tab)


def test_with_no_centre_the_bells_list_pages_on(start_shop, new_device):
    shop = start_shop()
    send(25, body="Long enough for ten to overflow the list. " * 4)
    tab = open_tab(new_device(), shop)
    tab.locator("[data-unread-count='25']").click()
    rows = tab.get_by_role("dialog").locator("[data-notice]")

    for shown, then in [(10, 20), (20, 25)]:
        expect(rows).to_have_count(shown)
        tab.locator(".nb-popover__list").evaluate("list => list.scrollTo(0, 1e6)")
        expect(rows).to_have_count(then)
        expect(rows.nth(shown - 1)).to_be_in_viewport()


def test_read_more_needs_neither_bell_nor_centre(start_shop, new_device):
    shop = start_shop(header="")
    notify("ada", "message", {"title": "Terms", "body": "word " * 200 + "The end."})
    tab = open_tab(new_device(), shop)

    tab.get_by_role("link", name="Read more: Terms").click()
    tab.get_by_role("dialog").get_by_text("Show all").click()

    expect(tab.get_by_text("The end.")).to_be_visible()


def test_a_bell_alone_reaches_both_pages_in_a_dialog(start_shop, new_device):
    shop = start_shop("")
    send(1)
    tab = open_tab(new_device(), shop)
    bell, dialog = tab.locator("[data-unread-count]"), tab.locator("dialog")

    bell.click()
    tab.locator(".nb-popover").get_by_role("link", name="Preferences").click()
    expect(dialog.get_by_label("Time zone")).to_be_visible()
    wait_for_preferences(tab)
    assert_accessible(tab)
    dialog.get_by_role("link", name="Your notifications").click()
    dialog.get_by_role("button", name="Dismiss: Order 1").click()
    expect(dialog.locator("[data-notice]")).to_have_count(0)
    tab.get_by_role("button", name="Undo").click()
    expect(dialog.locator("[data-notice]")).to_have_count(1)
    tab.keyboard.press("Escape")

    expect(dialog).to_have_count(0)
    expect(bell).to_be_focused()
    expect(tab).to_have_url(f"{shop}/")


def test_a_page_that_fails_to_load_says_so_and_is_tried_again(start_shop, new_device):
    shop, device = start_shop(CENTRE), new_device()
    send(1)
    device.route("**/notifications?*", lambda route: route.abort())
    tab = open_tab(device, shop)
    expect(tab.get_by_role("alert")).to_have_text("Your notices could not be loaded.")

    device.unroute("**/notifications?*")

    expect(tab.locator("[data-notice]")).to_contain_text("Order 1")


def test_a_page_whose_user_leaves_while_it_loads_is_no_longer_busy(start_shop, new_device):
    shop, device, held = start_shop(CENTRE), new_device(), []
    device.route("**/notifications?*", lambda route: held.append(route))
    tab = open_tab(device, shop)
    wait_in(tab, lambda: held, "the request")
    expect(tab.locator("noticebar-centre[aria-busy]")).to_have_count(1)

    hand_over(tab, "")

    expect(tab.locator("noticebar-centre[aria-busy]")).to_have_count(0)
    held[0].abort()


def listeners_on_the_document(tab):
    session = tab.context.new_cdp_session(tab)
    document = session.send("Runtime.evaluate", {"expression": "document"})["result"]["objectId"]
    return len(session.send("DOMDebugger.getEventListeners", {"objectId": document})["listeners"])


def test_a_single_page_app_mounts_and_unmounts_over_one_socket(start_shop, new_device):
    shop, sockets, listeners = start_shop("", header=""), [], []
    tab = new_device().new_page()
    tab.on("websocket", lambda socket: sockets.append(socket))
    tab.goto(shop)
    wait_until_live(tab)
    everything = f"<noticebar-bar></noticebar-bar>{BELL}{BANNER}{CENTRE}{PREFERENCES}"

    for number, zone in enumerate(["Asia/Tokyo", "Europe/Vienna", "America/Lima"], 1):
        tab.evaluate("document.body.replaceChildren()")
        notify("ada", "message", {"title": f"Away {number}"})
        publish(f"Sale {number}")
        expect(tab).to_have_title(f"({2 * number - 1}) Shop")
        tab.evaluate("html => { document.body.innerHTML = html }", everything)
        expect(tab.locator("noticebar-bar [data-broadcast]")).to_have_count(number)
        expect(tab.locator("noticebar-banner")).to_contain_text(f"Away {number}")
        notify("ada", "message", {"title": f"Here {number}"})
        expect(tab.locator("noticebar-centre [data-notice]")).to_have_count(2 * number)
        wait_for_preferences(tab)
        tab.get_by_label("Time zone").select_option(zone)
        expect(tab.locator("[data-nb-saved]")).to_have_text("Saved")
        listeners.append(listeners_on_the_document(tab))

    assert len(sockets) == 1
    assert not sockets[0].is_closed()
    assert listeners[0] == listeners[-1]


def test_an_element_that_comes_back_shows_nothing_of_the_user_before(start_shop, new_device, clock):
    shop = start_shop(BANNER + CENTRE)
    notify("ada", "message", {"title": "For Ada"})
    for title in ("For Grace", "For Grace too"):
        notify("grace", "message", {"title": title})
    tab = open_tab(new_device(), shop)
    expect(tab.locator("[data-notice]")).to_have_count(2)
    tab.evaluate("(window.kept = document.querySelector('main')).remove()")

    hand_over(tab, token_until(clock.after(hours=1), "grace"))
    expect(tab).to_have_title("(2) Shop")
    assert "Ada" not in tab.evaluate("document.body.appendChild(kept).innerHTML")
    expect(tab.locator("noticebar-centre [data-notice]")).to_have_count(2)

    hand_over(tab, "")
    expect(tab.locator("main")).to_have_text("Shop")
