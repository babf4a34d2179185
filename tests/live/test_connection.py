"""How a tab in Chromium stays connected."""

import pytest
from playwright.sync_api import expect

from noticebar import notify, resolve
from noticebar.core.runtime import runtime
from noticebar.live import hub, state
from noticebar.live.tab import text_frame
from tests.support.apps import HELLO
from tests.support.browser import open_tab, take_over_timers, wait_until_live
from tests.support.databases import only_on
from tests.support.host import recipient
from tests.support.live import publish
from tests.support.processes import wait_until

pytestmark = only_on("sqlite")


def titles(tab):
    return tab.locator("[data-notice-banner] .nb-notice__title")


@pytest.fixture
def timed_device(new_device):
    return take_over_timers(new_device())


def test_after_a_restart_the_tab_shows_exactly_the_current_state(serve_host, new_device):
    notify("ada", "message", {"title": "Over"}, key="old")
    server = serve_host()
    tab = open_tab(new_device(), f"{server.url}/as/ada")
    wait_until_live(tab)

    server.stop()
    wait_until_live(tab, "offline")
    notify("ada", "message", {"title": "One"})
    notify("ada", "message", {"title": "Two"})
    resolve("old", user_id="ada")
    server.start()

    expect(tab.locator("[data-live=socket]")).to_have_count(1, timeout=90_000)
    expect(titles(tab)).to_have_text(["Two", "One"])
    notify("ada", "message", {"title": "Three"})
    expect(tab).to_have_title("(3) Host")


def test_fifty_navigations_leave_one_socket(open_as):
    tab = open_as("ada")
    tab.goto(f"{open_as.url}/?next")

    for _ in range(25):
        tab.go_back()
        tab.go_forward()
    wait_until_live(tab)
    wait_until(lambda: hub.open_sockets(runtime()) == 1)

    # What a browser does to a page that it keeps in its back/forward cache.
    tab.evaluate("dispatchEvent(new PageTransitionEvent('pagehide', { persisted: true }))")
    wait_until(lambda: hub.open_sockets(runtime()) == 0)
    notify("ada", "message", HELLO)
    tab.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
    expect(titles(tab)).to_have_text(["Hello"])
    wait_until(lambda: hub.open_sockets(runtime()) == 1)


def test_where_sockets_are_refused_the_tab_polls_with_no_storm(make_app, serve_here, timed_device):
    site = serve_here(make_app(NOTICEBAR_SOCKETS_PER_WORKER=0))
    tab, sockets, polls = timed_device.new_page(), [], []
    tab.on("websocket", lambda socket: sockets.append(socket))
    tab.on("response", lambda got: got.url.endswith("/live") and polls.append(got.status))
    tab.goto(f"{site.url}/as/ada")
    wait_until_live(tab, "polling")

    # Each poll ends by setting data-live. Winding on before that would time it out.
    tab.evaluate("""() => new MutationObserver(() => (window.hasPolled = true))
        .observe(document.documentElement, { attributeFilter: ["data-live"] })""")

    def wait_for_a_poll():
        tab.evaluate("window.hasPolled = false")
        with tab.expect_response("**/live"):
            timed_device.clock.fast_forward(18_000)
        wait_until(lambda: tab.evaluate("hasPolled"), "the poll to end")

    for _ in range(8):
        wait_for_a_poll()
    notify("ada", "message", HELLO)
    publish("News")
    wait_for_a_poll()

    expect(titles(tab)).to_have_text(["Hello"])
    expect(tab.locator("[data-broadcast]")).to_be_visible()
    assert polls.count(304) >= 7
    assert len(polls) <= 13
    assert len(sockets) <= 9


def test_a_link_that_has_gone_silent_is_replaced(clock, open_as, timed_device):
    tab = open_as("ada", device=timed_device)

    # The server's clock stands still, so it sends no heartbeat.
    with tab.expect_websocket():
        timed_device.clock.run_for(70_000)

    wait_until_live(tab)
    wait_until(lambda: hub.open_sockets(runtime()) == 1)


def test_a_resync_wins_over_a_state_from_a_database_that_was_since_restored(open_as):
    notify("ada", "message", HELLO)
    tab = open_as("ada")
    with runtime().database.write() as connection:
        connection.exec_driver_sql("UPDATE noticebar_feed SET version = 1")
        connection.exec_driver_sql("DELETE FROM noticebar_notices")

    sockets = runtime().service(hub.Hub).sockets
    sockets.close(*sockets.tabs, 1000)

    expect(titles(tab)).to_have_count(0)


def test_a_heartbeat_before_the_resync_does_not_count_as_live(app, serve_here, timed_device):
    timed_device.route_web_socket("**/live/socket*", lambda socket: socket.send("{}"))
    tab = open_tab(timed_device, f"{serve_here(app).url}/as/ada")
    wait_until_live(tab, "offline")

    timed_device.clock.fast_forward(18_000)

    wait_until_live(tab, "polling")


def test_a_tab_recovers_from_a_server_clock_that_was_ahead(clock, open_as, timed_device):
    notify("ada", "message", HELLO, expires_at=clock.after(days=1))
    clock.advance(days=365)
    tab = open_as("ada", device=timed_device)
    expect(titles(tab)).to_have_count(0)

    clock.advance(days=-365)
    timed_device.clock.fast_forward(31_000)
    with runtime().app.test_request_context():
        same_version = state.change_message(state.own_regions(recipient("ada")))
    sockets = runtime().service(hub.Hub).sockets
    sockets.send(list(sockets.tabs), text_frame(same_version))

    expect(titles(tab)).to_have_text(["Hello"])
