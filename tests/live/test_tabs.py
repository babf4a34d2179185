"""What a reader sees and hears in Chromium as things change."""

import time
from datetime import timedelta

from itsdangerous import TimestampSigner
from playwright.sync_api import expect

from noticebar import notify
from noticebar.core import htmx, times
from noticebar.notices import inbox
from tests.support.apps import HELLO, Person
from tests.support.browser import assert_accessible, take_over_timers, wait_in, wait_until_live
from tests.support.databases import only_on
from tests.support.live import publish

pytestmark = only_on("sqlite")
HOSTILE = '<img src=x onerror=alert(1)>{{7*7}}<hx-a b="c"><head></head>'


def say(title, **options):
    return notify("ada", "message", {"title": title}, **options)


def titles(tab):
    return tab.locator("[data-notice-banner] .nb-notice__title")


def dismiss_button(tab, title):
    return tab.get_by_role("button", name=f"Dismiss: {title}")


def test_a_notice_changes_banner_bell_and_title_and_is_heard_once(open_as):
    say("Old")
    tab, graces = open_as("ada"), open_as("grace")
    announcer = tab.locator(".nb-announcer[aria-live=polite]")
    expect(announcer).to_be_empty()
    announcer.evaluate("""region => new MutationObserver((changes) => {
        for (const change of changes) heard.push(...[...change.addedNodes].map(n => n.textContent));
    }).observe(region, (window.heard = [], { childList: true }))""")

    for count in (1, 2, 3):
        burst = say(HOSTILE, group_key="burst")
        expect(tab.locator(f"[data-count='{count}']").first).to_contain_text(HOSTILE)
    expect(tab).to_have_title("(2) Host")
    expect(tab.locator("[data-unread-count]")).to_have_attribute("data-unread-count", "2")
    tab.evaluate("document.title = 'Renamed'")
    expect(tab).to_have_title("(2) Renamed")
    inbox.read("ada", burst.id)
    expect(tab).to_have_title("(1) Renamed")
    tab.evaluate("document.title = '(2) From the history'")
    expect(tab).to_have_title("(1) From the history")
    publish("New editor")
    expect(graces.locator("[data-broadcast]")).to_be_visible()
    expect(tab.locator("[data-broadcast]")).to_be_visible()

    assert tab.evaluate("heard") == [f"New notice: {HOSTILE}", "Announcement: New editor"]
    expect(graces).to_have_title("Host")
    assert_accessible(tab)


def test_a_slow_older_answer_does_not_bring_a_dismissed_notice_back(open_as):
    say("First"), say("Second")
    slow = open_as("ada")
    other = open_as(device=slow.context)
    held = []
    slow.route("**/read", lambda route: held.append((route, route.fetch())))
    slow.get_by_role("button", name="Mark as read: First").click()
    expect(titles(slow)).to_have_text(["Second"])
    wait_in(slow, lambda: held, "the answer")

    dismiss_button(other, "Second").click()
    expect(titles(slow)).to_have_count(0)
    ((route, answer),) = held
    assert "Second" in answer.text()
    route.fulfill(response=answer, body=answer.text() + str(htmx.toast("Arrived")))

    expect(slow.locator(".nb-toast")).to_have_text("Arrived")
    assert titles(slow).count() == 0
    expect(titles(other)).to_have_count(0)


def test_a_push_keeps_focus_open_details_and_typed_text(open_as):
    say("Burst", group_key="g"), say("Burst", group_key="g")
    tab = open_as("ada", "/notifications")
    tab.get_by_text("Show latest").click()
    dismiss_button(tab, "Burst").focus()

    say("Newer")

    expect(tab.locator("[data-notice]")).to_have_count(2)
    expect(dismiss_button(tab, "Burst")).to_be_focused()
    expect(tab.locator("[data-notice] details[open]")).to_have_count(1)

    tab.goto(open_as.url)
    wait_until_live(tab)
    tab.get_by_label("Note", exact=True).fill("half a thought")
    say("Newest")
    expect(titles(tab)).to_have_count(3)
    tab.keyboard.type("!")
    expect(tab.get_by_label("Note", exact=True)).to_have_value("half a thought!")


def test_a_push_waits_for_the_click_that_is_under_way(open_as):
    say("Aimed at")
    tab = open_as("ada")
    tab.evaluate("""() => { const parse = JSON.parse;
        JSON.parse = (text) => (window.pushed ||= text.includes("Intruder"), parse(text)); }""")
    dismiss_button(tab, "Aimed at").hover()
    tab.mouse.down()

    say("Intruder")
    tab.wait_for_function("window.pushed")
    assert titles(tab).count() == 1
    tab.mouse.up()

    expect(titles(tab)).to_have_text(["Intruder"])


def test_a_double_click_dismisses_one_notice(open_as):
    say("Second"), say("First")
    tab, posts = open_as("ada"), []
    tab.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    dismiss_button(tab, "First").click()
    expect(titles(tab)).to_have_text(["Second"])

    dismiss_button(tab, "Second").hover()
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)

    say("Third")
    expect(titles(tab)).to_have_text(["Third", "Second"])
    assert len(posts) == 1


def test_dismissing_by_keyboard_leaves_focus_on_the_next_notice_and_then_the_bell(open_as):
    say("Second"), say("First")
    tab = open_as("ada")

    dismiss_button(tab, "First").press("Enter")
    expect(tab.locator("[data-notice]:focus")).to_contain_text("Second")
    dismiss_button(tab, "Second").press("Enter")

    expect(tab.locator("[data-unread-count='0']")).to_be_focused()


def test_an_action_that_fails_says_so_and_leaves_the_notice(open_as):
    say("Stays")
    tab = open_as("ada")
    failures = {
        "cannot be reached": lambda route: route.abort(),
        "did not work": lambda route: route.fulfill(status=500, content_type="text/html", body="x"),
        "Too busy": lambda route: route.fulfill(
            status=503, content_type="text/plain", body="Too busy"
        ),
    }
    for message, fail in failures.items():
        tab.route("**/dismiss", fail, times=1)
        dismiss_button(tab, "Stays").click()
        expect(tab.locator(".nb-toast")).to_contain_text(message)
        expect(titles(tab)).to_have_text(["Stays"])
    assert_accessible(tab)


def test_a_pushed_notice_is_dismissed_though_the_session_was_renewed_since_the_page(open_as):
    tab = open_as("ada")
    say("Pushed")
    expect(titles(tab)).to_have_count(1)
    tab.context.clear_cookies()
    tab.context.request.get(f"{open_as.url}/as/ada", max_redirects=0)

    dismiss_button(tab, "Pushed").click()

    expect(titles(tab)).to_have_count(0)


def test_a_page_left_open_for_a_day_dismisses_a_pushed_notice(
    guarded_app, open_as, new_device, clock, monkeypatch
):
    device = take_over_timers(new_device())
    tab = open_as("ada", device=device)

    tomorrow = int(time.time()) + 86_400
    monkeypatch.setattr(TimestampSigner, "get_timestamp", lambda _signer: tomorrow)
    clock.advance(days=1)
    device.clock.fast_forward(86_400_000)
    say("Pushed")
    with tab.expect_response("**/dismiss") as first_answer:
        dismiss_button(tab, "Pushed").click()

    expect(titles(tab)).to_have_count(0)
    assert (first_answer.value.status, Person(guarded_app, "ada").notices()) == (200, [])


def test_a_dismissed_broadcast_leaves_every_device_and_later_pushes_leave_it_out(open_as):
    laptop, phone, visitor = open_as("ada"), open_as("ada"), open_as()
    publish("First", audience="everyone")

    dismiss_button(laptop, "First").click()
    expect(phone.locator("[data-nb-dismissed*='-']")).to_have_count(1)
    expect(phone.locator("[data-nb-region=bar]")).to_be_hidden()
    dismiss_button(visitor, "First").click()
    expect(visitor.locator("[data-nb-region=bar]")).to_be_hidden()
    publish("Second", audience="everyone")

    for tab in (laptop, phone, visitor):
        expect(tab.locator(".nb-broadcast__title")).to_have_text(["Second"])


def test_a_tab_stops_showing_the_notices_of_a_user_who_has_gone(open_as):
    say("Ada's")
    notify("grace", "message", {"title": "Grace's"})
    tab = open_as("ada", "/notifications")

    # The host signs Grace in over Ada, and tells Noticebar nothing.
    with tab.expect_event("load"):
        other = open_as("grace", device=tab.context)
    expect(tab.locator(".nb-notice__title")).to_have_text(["Grace's"])
    wait_until_live(tab)

    tab.context.request.get(f"{open_as.url}/sign-out", max_redirects=0)
    expect(other).to_have_title("Host")
    for each in (tab, other):
        expect(each.locator("[data-notice], [data-unread-count]")).to_have_count(0)


def test_times_are_in_the_readers_zone_from_the_first_paint(open_as, clock):
    window = {"work_starts_at": clock.after(hours=3), "work_ends_at": clock.after(hours=4)}
    publish("Upgrade", level="maintenance", **window)
    notify("ada", "message", HELLO)

    for zone, hour in [("America/Los_Angeles", "7:00"), ("Asia/Tokyo", "0:00")]:
        tab = open_as("ada", timezone_id=zone, locale="en-GB")
        expect(tab.locator("[data-broadcast] [data-nb-time=local]").first).to_contain_text(hour)
        # This device's clock is years behind the server's.
        expect(tab.locator("[data-notice] time")).to_have_text("just now")
        assert (
            tab.evaluate("""() => { const observer = new PerformanceObserver(() => {});
                observer.observe({ type: "layout-shift", buffered: true });
                return observer.takeRecords().length; }""")
            == 0
        )


def test_relative_times_stay_fresh_in_the_servers_wording(open_as, new_device, clock):
    sent_at = clock.now
    notify("ada", "message", HELLO)
    device = take_over_timers(new_device())
    tab = open_as("ada", device=device)
    tab.context.set_offline(True)
    wait_until_live(tab, "offline")

    for span in (timedelta(hours=1), timedelta(hours=2), timedelta(days=2), timedelta(days=400)):
        clock.now += span
        device.clock.set_system_time(tab.evaluate("Date.now()") / 1000 + span.total_seconds())
        device.clock.fast_forward(20_000)
        clock.advance(seconds=20)
        words = times.relative_words(sent_at)
        expect(tab.locator("[data-notice] time")).to_have_text(words)
