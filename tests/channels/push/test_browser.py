"""The real pages and service worker, in Chromium."""

import pytest
from flask import Response
from playwright.sync_api import expect

from noticebar import notify, remove_devices, resolve
from noticebar.channels.push import devices, keys
from noticebar.notices.history import HistoryRow
from noticebar.preferences.store import preferences_of
from tests.support.apps import HELLO, rows
from tests.support.browser import assert_accessible, open_tab, wait_in, wait_until_live
from tests.support.clicks import answers_held, click_and_load
from tests.support.databases import only_on
from tests.support.push import click, deliver, shown, turn_on

pytestmark = only_on("sqlite")
PREFERENCES = "/notifications/preferences"


@pytest.fixture
def app(make_app, push_service):
    app = make_app(NOTICEBAR_PUSH_ORIGINS=push_service.origin, WTF_CSRF_ENABLED=True)
    app.add_url_rule("/hosts-own.js", "own", lambda: Response("", mimetype="text/javascript"))
    return app


@pytest.fixture
def site(live_site):
    """In this process, so that it shares the test's clock."""
    return live_site.url


@pytest.fixture
def tab(site, push_browser):
    tab = open_tab(push_browser, f"{site}/as/ada")
    tab.goto(site + PREFERENCES)
    return tab


def test_nothing_is_asked_or_loaded_until_the_button_is_pressed(site, push_browser):
    push_browser.add_init_script(
        "Notification.requestPermission = () => { localStorage.asked = 1 }"
    )
    loaded = []
    push_browser.on("request", lambda request: loaded.append(request.url))
    tab = open_tab(push_browser, f"{site}/as/ada")
    wait_until_live(tab)
    assert [url for url in loaded if "push" in url] == []

    tab.goto(site + PREFERENCES)
    expect(tab.get_by_role("button", name="Turn on push")).to_be_visible()
    assert tab.evaluate("localStorage.asked") is None
    assert tab.evaluate("navigator.serviceWorker.getRegistrations()") == []


def test_turning_push_on_and_off_leaves_the_hosts_worker_alone(site, tab):
    tab.evaluate("navigator.serviceWorker.register('/hosts-own.js').then(() => 0)")
    with answers_held(tab):
        tab.get_by_role("button", name="Turn on push").dblclick()

    expect(tab.get_by_text("This device", exact=True)).to_be_visible()
    expect(tab.locator("[type=checkbox][name^='channel:push']").first).to_be_checked()
    expect(tab.get_by_role("button", name="Turn on push")).to_be_hidden()
    assert [device.browser for device in devices.of_user("ada")] == ["Chrome"]
    assert tab.evaluate("localStorage.serverKey") == keys.key_pair().public_key
    assert_accessible(tab)

    click_and_load(tab.get_by_role("button", name="Remove"))
    expect(tab.get_by_role("button", name="Turn on push")).to_be_visible()
    tab.wait_for_function("!localStorage.subscribed")
    assert devices.of_user("ada") == []
    worker = "navigator.serviceWorker.ready.then(({active}) => active.scriptURL)"
    assert tab.evaluate(worker) == f"{site}/hosts-own.js"


def test_the_worker_shows_replaces_and_closes_a_notification(site, tab, push_service, wait):
    turn_on(tab)
    tab.goto(site)
    notify("ada", "message", {"title": "Other"})
    notify("ada", "message", {"title": "90% full", "body": "Free some space"}, key="disk")
    wait()
    for push in push_service.received:
        deliver(tab, push)
    assert shown(tab) == [["90% full", "Free some space"], ["Other", ""]]

    notify("ada", "message", {"title": "99% full"}, key="disk", force=True)
    wait(minutes=61)
    deliver(tab, push_service.received[-1])
    assert shown(tab) == [["99% full", ""], ["Other", ""]]

    resolve("disk", user_id="ada")
    wait_in(tab, lambda: shown(tab) == [["Other", ""]])


def test_a_click_opens_the_link_and_marks_it_read(site, tab, ada, push_service, wait):
    turn_on(tab)
    notify("ada", "message", HELLO | {"url": "/exports/7"})
    wait()
    deliver(tab, push_service.received[0])

    assert click(tab) == f"{site}/exports/7"
    assert ada.unread() == []
    assert "followed" in [line.outcome for line in rows(HistoryRow.__table__)]
    wait_in(tab, lambda: shown(tab) == [])


@pytest.mark.parametrize("path", ["/sign-out", "/as/grace"])
def test_signing_out_or_in_as_another_removes_the_device(site, tab, push_service, wait, path):
    turn_on(tab)
    notify("ada", "message", HELLO)
    wait()
    deliver(tab, push_service.received[0])
    tab.goto(site + path)

    tab.wait_for_function("!localStorage.subscribed")
    assert devices.of_user("ada") == devices.of_user("grace") == []
    wait_in(tab, lambda: shown(tab) == [])


def test_any_signed_in_page_renews_the_device_but_revives_none(site, tab, clock):
    turn_on(tab)
    # Time passes with no page open. A check that was answered after it would count as recent.
    tab.goto("about:blank")
    clock.advance(days=29)
    tab.clock.set_system_time(clock.now)
    tab.goto(site)
    wait_in(tab, lambda: devices.of_user("ada")[0].seen_at == clock.now)

    tab.goto("about:blank")
    remove_devices("ada")
    tab.clock.set_system_time(clock.after(hours=2))
    tab.goto(site)
    tab.wait_for_function("!localStorage.subscribed")
    assert devices.of_user("ada") == []


def test_a_failure_is_told_and_the_button_works_again(tab):
    tab.route("**/push/devices", lambda route: route.abort(), times=1)
    tab.get_by_role("button", name="Turn on push").click()
    expect(tab.get_by_text("Push could not be turned on. Try again.")).to_be_visible()

    turn_on(tab)
    assert len(devices.of_user("ada")) == 1


def test_a_browser_that_blocks_notifications_is_told_how_to_allow_them(site, new_device):
    tab = open_tab(new_device(permissions=[]), f"{site}/as/ada")
    tab.goto(site + PREFERENCES)

    expect(tab.get_by_text("This browser blocks notifications")).to_be_visible()
    expect(tab.get_by_role("button", name="Turn on push")).to_be_hidden()


def test_the_switch_follows_in_the_app_until_it_is_set(tab):
    turn_on(tab)
    in_app, push = (tab.get_by_label(f"{name}: General") for name in ("In the app", "Push"))

    def chosen():
        general = preferences_of("ada").categories["general"]
        return general.in_app, general.channels["push"]

    in_app.uncheck()
    expect(push).not_to_be_checked()
    assert chosen() == (False, False)
    push.check()
    wait_in(tab, lambda: chosen() == (False, True))
    in_app.check()
    wait_in(tab, lambda: chosen() == (True, True))
    in_app.uncheck()
    wait_in(tab, lambda: chosen() == (False, True))
    expect(tab.locator("[data-nb-saved]")).to_have_text("Saved")
    expect(push).to_be_checked()
