"""A click does what the user meant, and the tab says honestly how it went."""

import pytest
from flask import redirect
from playwright.sync_api import expect

from noticebar import notify, resolve
from noticebar.notices import inbox
from tests.support.apps import Person
from tests.support.browser import (
    assert_accessible,
    take_over_timers,
    wait_in,
    wait_until_idle,
    wait_until_live,
)
from tests.support.databases import only_on
from tests.support.processes import wait_until

pytestmark = only_on("sqlite")
ASK = """{% set asks = true %}
{% set actions = [{"label": "Yes", "url": "/yes", "method": "post"}] %}Sure?"""


@pytest.fixture
def guarded_app(make_app, tmp_path):
    kind = tmp_path / "noticebar" / "kinds" / "ask.html"
    kind.parent.mkdir(parents=True)
    kind.write_text(ASK)
    app = make_app(WTF_CSRF_ENABLED=True, NOTICEBAR_TEMPLATES_DIR=tmp_path)
    app.answers = []
    app.add_url_rule("/yes", view_func=lambda: app.answers.pop(0), methods=["POST"])
    return app


@pytest.fixture
def ada(guarded_app):
    return Person(guarded_app, "ada")


def say(title, **options):
    return notify("ada", "message", {"title": title}, **options)


def titles(tab):
    return tab.locator("[data-notice] .nb-notice__title bdi")


def button(tab, name):
    return tab.get_by_role("button", name=name)


def middle_of(control):
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.fixture
def stop_time(new_device):
    """A device, and what stops its timers, so that no wait of the script's runs out."""
    device = take_over_timers(new_device())
    return device, lambda tab: device.clock.pause_at(tab.evaluate("Date.now()") / 1000 + 30)


@pytest.mark.parametrize("path", ["/", "/notifications"])
def test_rows_do_not_move_under_a_pointer_that_is_on_them(open_as, stop_time, path):
    say("Aimed at")
    device, stop = stop_time
    tab = open_as("ada", path, device=device)
    stop(tab)
    aim = middle_of(button(tab, "Dismiss: Aimed at"))
    tab.mouse.move(*aim)

    say("Intruder")
    expect(tab.locator("[data-unread-count='2']")).to_be_visible()
    wait_until_idle(tab)
    assert titles(tab).all_inner_texts() == ["Aimed at"]
    tab.mouse.click(*aim)
    device.clock.resume()

    expect(titles(tab)).to_have_text(["Intruder"])


def test_a_push_does_not_undo_the_choice_of_a_list_that_is_not_yet_shown(open_as, stop_time):
    inbox.read("ada", say("Read").id)
    say("Unread")
    device, stop = stop_time
    tab = open_as("ada", device=device)
    popover = tab.get_by_role("dialog")
    tab.locator("[data-unread-count]").click()
    expect(titles(popover)).to_have_text(["Unread"])

    # An answer waits for a moment after a press, and now that moment does not end.
    stop(tab)
    with tab.expect_response("**/popover*"):
        popover.get_by_role("link", name="All", exact=True).click()
    wait_until_idle(tab)
    say("Pushed")
    expect(tab.locator("[data-unread-count='2']")).to_be_visible()
    wait_until_idle(tab)
    device.clock.resume()

    expect(titles(popover)).to_have_text(["Pushed", "Unread", "Read"])


def test_a_click_on_a_row_that_has_just_moved_is_ignored(open_as, ada):
    say("Aimed at")
    tab = open_as("ada", has_touch=True)
    aim = middle_of(button(tab, "Dismiss: Aimed at"))
    # The pause is an animation. Stopped, it lasts until the test's tap has landed.
    session = tab.context.new_cdp_session(tab)
    session.send("Animation.setPlaybackRate", {"playbackRate": 0})

    say("Intruder")
    expect(titles(tab)).to_have_count(2)
    tab.evaluate("addEventListener('click', () => (window.hasLanded = true), true)")
    tab.touchscreen.tap(*aim)
    tab.wait_for_function("window.hasLanded")
    session.send("Animation.setPlaybackRate", {"playbackRate": 1})
    button(tab, "Dismiss: Aimed at").tap()

    expect(tab.locator("[data-unread-count='1']")).to_be_visible()
    assert [notice.data["title"] for notice in ada.notices()] == ["Intruder"]


def test_a_dismissal_offers_undo_even_if_its_push_comes_before_its_answer(open_as):
    say("Stays"), say("Oops")
    tab, held = open_as("ada"), []
    tab.route("**/dismiss", lambda route: held.append((route, route.fetch())))
    button(tab, "Dismiss: Oops").press("Enter")
    expect(titles(tab)).to_have_text(["Stays"])
    wait_in(tab, lambda: held, "the answer")
    held[0][0].fulfill(response=held[0][1])

    expect(tab.locator(".nb-toast")).to_contain_text("Dismissed.")
    button(tab, "Undo").focus()
    assert_accessible(tab)
    button(tab, "Undo").click()

    expect(titles(tab)).to_have_text(["Oops", "Stays"])


def test_undo_says_so_when_the_producer_has_changed_the_notice(open_as):
    say("Sync failed", key="sync")
    tab = open_as("ada")
    button(tab, "Dismiss").click()
    button(tab, "Undo").hover()

    resolve("sync", user_id="ada")
    button(tab, "Undo").click()

    expect(tab.locator(".nb-toast")).to_have_text("That dismissal can no longer be undone.")
    expect(titles(tab)).to_have_count(0)


def test_a_slow_action_is_busy_at_once_and_is_sent_once(open_as):
    say("Slow")
    tab, held = open_as("ada"), []
    tab.route("**/read", lambda route: held.append(route))

    for _ in range(3):
        button(tab, "Mark as read").press("Enter")
    say("Pushed meanwhile")
    expect(titles(tab)).to_have_count(2)
    expect(button(tab, "Mark as read: Slow")).to_have_css("cursor", "progress")
    (route,) = wait_in(tab, lambda: held, "the request")
    route.continue_()

    expect(titles(tab)).to_have_text(["Pushed meanwhile"])


def test_offline_the_tab_says_so_and_stays_and_a_failed_list_loads_afterwards(open_as):
    notify("ada", "ask", {})
    tab = open_as("ada")
    tab.context.set_offline(True)
    expect(tab.get_by_text("Offline. Reconnecting…")).to_be_visible()

    button(tab, "Yes").click()
    expect(tab.locator(".nb-toast")).to_contain_text("The server cannot be reached")
    tab.locator("[data-unread-count]").click()
    expect(tab.get_by_role("dialog")).to_contain_text("could not be loaded")
    assert_accessible(tab)

    tab.context.set_offline(False)
    expect(titles(tab.get_by_role("dialog"))).to_have_text(["Sure?"])
    expect(tab.get_by_text("Offline")).to_have_count(0)


@pytest.mark.parametrize("scripts", [True, False], ids=["script", "no script"])
def test_a_notices_button_marks_it_read_only_if_the_host_succeeds(
    guarded_app, open_as, new_device, ada, scripts
):
    notify("ada", "ask", {})
    guarded_app.answers += [("Too busy", 503), redirect("/?accepted")]
    tab = new_device(java_script_enabled=scripts).new_page()
    tab.goto(f"{open_as.url}/as/ada")

    button(tab, "Yes").click()
    expect(tab.locator("body")).to_have_text("Too busy")
    tab.goto(open_as.url)
    if scripts:
        wait_until_live(tab)
    assert ada.unread_count() == 1
    button(tab, "Yes").click()

    expect(tab).to_have_url(f"{open_as.url}/?accepted")
    wait_until(lambda: ada.unread_count() == 0, "the notice to be read")


def test_a_page_of_noticebars_becomes_that_of_whoever_signs_in(open_as):
    tab = open_as("admin", "/admin/keys")

    open_as("grace", device=tab.context)

    expect(tab.locator("body")).to_contain_text("Only admins can open this page")
