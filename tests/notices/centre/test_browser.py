from datetime import timedelta

import pytest
from playwright.sync_api import expect

from noticebar import notify, resolve
from noticebar.broadcasts import store as broadcasts
from noticebar.core import clock
from noticebar.notices import inbox
from tests.support.browser import (
    PHONE,
    assert_accessible,
    open_tab,
    wait_until_idle,
    wait_until_live,
)
from tests.support.clicks import click_and_load
from tests.support.databases import only_on
from tests.support.forms import OFFERS_MAIL
from tests.support.processes import wait_until

pytestmark = only_on("sqlite")


@pytest.fixture
def visit(serve_host, kinds_folder, new_device):
    """visit(path, **device) gives Ada's tab."""
    url = serve_host(templates_dir=kinds_folder, **OFFERS_MAIL).url

    def visit(path="/", **options):
        tab = open_tab(new_device(**options), f"{url}/as/ada")
        tab.goto(url + path)
        if options.get("java_script_enabled", True):
            wait_until_live(tab)
        return tab

    return visit


def press(tab, role, name, within=None):
    enter(tab, (within or tab).get_by_role(role, name=name))


def enter(tab, control):
    """Reach a control with the Tab key alone, and press Enter."""
    expect(control).to_be_visible()
    wait_until_idle(tab)
    for _ in range(60):
        if control.evaluate("element => element === document.activeElement"):
            return tab.keyboard.press("Enter")
        tab.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {control}")


def listed(within):
    return within.locator(".nb-notice__title bdi")


def bell(tab):
    return tab.locator("[data-unread-count]")


def small_targets(tab, within):
    return tab.locator(
        f"{within} :is(button, summary, nav a, .nb-tabs a, .nb-foot a)"
    ).evaluate_all(
        """all => all.filter(each => {
            const {width, height} = each.getBoundingClientRect();
            return width && Math.min(width, height) < 44;
        }).map(each => each.outerHTML)"""
    )


def test_the_popover_by_keyboard_alone(visit, ada, send):
    send("Export")
    send("Reply", group_key="g")
    tab = visit()
    popover = tab.get_by_role("dialog", name="Notifications")

    press(tab, "link", "Notifications, 2 unread")
    expect(listed(popover)).to_have_text(["Reply", "Export"])
    press(tab, "button", "Snooze or mute: Reply", popover)
    send("Reply", group_key="g")
    expect(popover.locator('[data-count="2"]')).to_be_visible()
    expect(popover.get_by_role("button", name="Mute this group")).to_be_visible()
    tab.keyboard.press("Escape")
    expect(popover.get_by_role("button", name="Snooze or mute")).to_be_focused()
    assert_accessible(tab)

    press(tab, "button", "Snooze or mute: Reply", popover)
    press(tab, "button", "Snooze for an hour: Reply", popover)
    expect(tab.get_by_text("Snoozed until")).to_be_visible()
    expect(listed(popover)).to_have_text(["Export"])
    press(tab, "button", "Mark as read: Export", popover)
    expect(popover).to_contain_text("You are all caught up")
    enter(tab, popover.get_by_role("link", name="All", exact=True))
    expect(popover.locator('[data-state="read"]')).to_contain_text("Export")

    tab.keyboard.press("Escape")
    expect(popover).to_have_count(0)
    expect(bell(tab)).to_be_focused()
    expect(bell(tab)).to_have_attribute("aria-expanded", "false")


def test_the_centre_by_keyboard_alone(visit, ada, send):
    send("Sync", {"level": "error"}, key="sync")
    notify(ada.id, "review", {"n": 1})
    for number in range(40):
        send("Reply", {"body": f"Number {number}", "level": "warning"}, group_key="g")
    tab = visit("/notifications", timezone_id="Pacific/Kiritimati")
    expect(tab.locator("#nb-centre")).to_have_attribute("data-nb-zone", "Pacific/Kiritimati")

    enter(tab, tab.get_by_role("listitem", name="Reply 40 times").get_by_text("Show latest"))
    resolve("sync", user_id=ada.id)
    send("Export", {"level": "success"})
    expect(listed(tab)).to_have_text(["Export", "Reply", "Review 1", "Sync"])
    expect(tab.get_by_text("Number 36")).to_be_visible()
    upgrade = broadcasts.create(broadcasts.NewBroadcast(title="Upgrade"))
    expect(tab.locator("#nb-announcements")).to_contain_text("Upgrade")

    press(tab, "button", "Mark as read: Review 1")
    expect(tab.get_by_role("button", name="Mark as unread: Review 1")).to_be_focused()
    wait_until_idle(tab)
    assert_accessible(tab)
    tab.keyboard.press("Enter")
    expect(bell(tab)).to_have_attribute("data-unread-count", "3")
    broadcasts.end(upgrade.id)
    expect(tab.locator("#nb-announcements")).to_have_count(0)

    press(tab, "button", "Snooze or mute: Reply")
    press(tab, "button", "Mute this group: Reply")
    expect(tab.get_by_text("Muted.")).to_be_visible()
    press(tab, "button", "Dismiss: Reply")
    expect(tab.get_by_role("listitem", name="Review 1")).to_be_focused()
    with tab.expect_navigation():
        press(tab, "link", "Reviews")
    expect(listed(tab)).to_have_text(["Review 1"])
    wait_until_live(tab)
    press(tab, "button", "Mark all as read")
    expect(bell(tab)).to_have_attribute("data-unread-count", "1")
    with tab.expect_navigation():
        press(tab, "link", "Snoozed")
    expect(tab.get_by_text("Nothing is snoozed")).to_be_visible()
    assert_accessible(tab)


def test_a_snoozed_notice_comes_back_to_an_open_tab_by_itself(visit, ada, send):
    notice_id = send("Later")
    inbox.snooze(ada.id, notice_id, clock.now() + timedelta(hours=1))
    tab = visit("/notifications")
    expect(listed(tab)).to_have_count(0)

    inbox.snooze(ada.id, notice_id, clock.now() + timedelta(seconds=1))
    expect(listed(tab)).to_have_text(["Later"])
    expect(bell(tab)).to_have_attribute("data-unread-count", "1")


def test_following_a_link_or_an_action_marks_the_notice_read(visit, ada):
    tab = visit()
    for name, button in [
        ("Review 1", "left"),
        ("Open review: Review 1", "left"),
        ("Review 1", "middle"),
    ]:
        notify(ada.id, "review", {"n": 1})
        tab.get_by_role("link", name=name, exact=True).click(button=button)
        wait_until(lambda: ada.unread() == [], "the notice to be read")
        wait_until_live(tab)
        expect(bell(tab)).to_have_attribute("data-unread-count", "0")
        # The banner can follow later than the bell, and the next notice has the same name.
        expect(listed(tab)).to_have_count(0)
    assert tab.url.endswith("/?action")


def test_a_failure_is_said_and_leaves_the_notice_in_place(visit, ada, send):
    tab = visit()
    send("Stays")
    tab.route("**/dismiss", lambda route: route.fulfill(status=500))
    tab.route("**/popover*", lambda route: route.abort())

    tab.get_by_role("button", name="Dismiss: Stays").click()
    expect(tab.get_by_text("That did not work")).to_be_visible()
    expect(listed(tab)).to_have_text(["Stays"])
    bell(tab).click()
    expect(tab.get_by_role("alert")).to_contain_text("could not be loaded")

    tab.unroute("**/dismiss")
    tab.keyboard.press("Escape")
    tab.get_by_role("button", name="Dismiss: Stays").click()
    expect(tab.locator("[data-notice-banner]")).to_be_hidden()


def test_on_a_phone_one_notice_shows_however_long_and_every_target_is_44_pixels(visit, ada, send):
    notify(ada.id, "review", {"n": 1})
    for _ in range(2):
        send("W" * 2000, {"body": "word " * 11_000, "level": "error"}, group_key="g")
    # It is about noon there, so "Today" cannot become "Yesterday" meanwhile.
    zone = f"Etc/GMT{clock.now().hour - 12 or 1:+}"
    tab = visit(viewport=PHONE, has_touch=True, timezone_id=zone)

    expect(tab.locator("[data-notice]:visible")).to_have_count(1)
    assert tab.locator("[data-notice-banner]").bounding_box()["height"] < PHONE["height"] * 0.5
    assert small_targets(tab, "main") == []
    bell(tab).tap()
    expect(listed(tab.get_by_role("dialog"))).to_have_count(2)
    box = tab.get_by_role("dialog").bounding_box()
    assert 0 <= box["x"] <= PHONE["width"] - box["width"]
    assert box["y"] + box["height"] <= PHONE["height"]
    assert small_targets(tab, ".nb-popover") == []

    with tab.expect_navigation():
        tab.get_by_role("link", name="See all notifications").tap()
    expect(tab.locator("#nb-centre")).to_have_attribute("data-nb-zone", zone)
    expect(tab.get_by_role("heading", name="Today")).to_be_visible()
    assert small_targets(tab, "main") == []
    assert_accessible(tab)


def test_everything_works_with_javascript_off(visit, ada, send):
    for title in ("Snooze me", "Read me", "Dismiss me"):
        send(title)
    send("Follow me", {"url": "/?followed"})
    tab = visit(java_script_enabled=False)

    tab.get_by_role("button", name="Dismiss: Dismiss me").click()
    expect(bell(tab)).to_have_attribute("data-unread-count", "3")
    tab.get_by_role("button", name="Mark as read: Read me").click()
    expect(bell(tab)).to_have_attribute("data-unread-count", "2")
    tab.get_by_role("link", name="Follow me").click()
    wait_until(lambda: ada.unread_count() == 1, "the link's ping")

    click_and_load(bell(tab))
    tab.get_by_role("button", name="Snooze: Snooze me").click()
    tab.get_by_role("button", name="Snooze until tomorrow morning").click()
    expect(tab.get_by_role("status")).to_have_text("Snoozed until tomorrow at 09:00.")
    expect(listed(tab)).to_have_text(["Follow me", "Read me"])

    tab.get_by_role("link", name="Preferences").click()
    tab.get_by_label("Quiet hours").check()
    tab.get_by_label("In the app: General").uncheck()
    tab.get_by_role("button", name="Save preferences").click()
    expect(tab.get_by_text("Your preferences are saved.")).to_be_visible()
    expect(tab.get_by_label("Quiet from")).to_have_value("22")
    expect(tab.get_by_label("In the app: General")).not_to_be_checked()
