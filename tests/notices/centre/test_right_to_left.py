"""The pages in Arabic. No check depends on a catalogue's words."""

import pytest
from playwright.sync_api import expect

from noticebar import notify
from noticebar.channels.own import OwnChannel
from noticebar.deliveries.channel import register
from noticebar.preferences.store import preferences_of
from tests.support.apps import Person
from tests.support.browser import DESKTOP, PHONE, assert_accessible, open_tab, wait_until_live
from tests.support.chosen_language import let_users_choose
from tests.support.databases import only_on
from tests.support.forms import OFFERS_MAIL
from tests.support.processes import wait_until

pytestmark = only_on("sqlite")
KNOBS = """switches => switches.map(track => {
    const knob = getComputedStyle(track, "::before");
    return [track.checked, knob.marginRight, knob.marginLeft, knob.translate];
})"""


@pytest.fixture
def app(make_app):
    mail = {f"NOTICEBAR_{name.upper()}": value for name, value in OFFERS_MAIL.items()}
    app = make_app(NOTICEBAR_DEFAULT_LOCALE="ar", **mail)
    for name in ("slack", "sms", "telegram"):
        register(app.extensions["noticebar"], OwnChannel(name, None, print))
    return app


@pytest.fixture
def tab(live_site, new_device):
    for title in ("Export ready!", "التصدير جاهز"):
        notify("ada", "message", {"title": title}, group_key=title)
    tab = open_tab(new_device(reduced_motion="reduce"), f"{live_site.url}/as/ada")
    wait_until_live(tab)
    return tab


def left(locator):
    return locator.first.bounding_box()["x"]


def test_each_fragment_says_its_language_and_direction(app):
    notify("ada", "message", {"title": "Hello"})
    ada = Person(app, "ada")
    roots = {
        "/": ".nb-banner, .nb-bell",
        "/notifications/list": "#nb-centre",
        "/notifications/popover": ".nb-popover__content",
        "/notifications/preferences": "html, .nb-page",
    }
    for path, selector in roots.items():
        found = {(root["lang"], root["dir"]) for root in ada.page(path).select(selector)}
        assert found == {("ar", "rtl")}, path


def test_banner_popover_and_toast_are_mirrored_in_a_page_that_is_not(tab):
    assert left(tab.locator(".nb-notice__tools")) < left(tab.locator(".nb-tile"))
    tab.locator("[data-unread-count]").click()
    popover = tab.get_by_role("dialog")
    expect(popover.locator("[data-notice]")).to_have_count(2)
    assert left(popover.locator("[data-nb-close]")) < left(popover.locator("h2"))
    assert_accessible(tab)

    popover.locator("form[action$=dismiss] button").first.click()
    expect(tab.locator(".nb-toast")).to_have_css("direction", "rtl")


def test_the_centre_and_four_channels_fit_and_switches_stay_in_their_tracks(tab, live_site):
    tab.goto(f"{live_site.url}/notifications")
    assert_accessible(tab)
    tab.goto(f"{live_site.url}/notifications/preferences")
    switches = tab.locator(".nb-channels [type=checkbox][name$=':general']")

    switches.nth(1).uncheck()
    wait_until(lambda: not preferences_of("ada").categories["general"].channels["slack"], "a save")
    on, off = [True, "16px", "0px", "none"], [False, "0px", "0px", "none"]
    assert switches.evaluate_all(KNOBS) == [on, off, on, on]
    for viewport in (DESKTOP, PHONE):
        tab.set_viewport_size(viewport)
        assert left(switches.nth(1)) < left(switches.nth(0))
    assert_accessible(tab)


def test_choosing_a_language_turns_the_page_at_once(app, live_site, new_device):
    let_users_choose(app)
    tab = open_tab(new_device(locale="en"), f"{live_site.url}/as/ada")
    tab.goto(f"{live_site.url}/notifications/preferences")
    choose = tab.get_by_label("Language")
    choose.evaluate("select => select.add(new Option('', 'he'))")

    choose.select_option("he")

    expect(tab.locator("html")).to_have_attribute("dir", "rtl")
    expect(tab.locator("[name=locale]")).to_have_value("he")
