import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from noticebar import Recipient
from noticebar.broadcasts import dismissing, store
from noticebar.broadcasts.bar import MAX_IN_A_PAGE
from noticebar.core import clock
from tests.support.broadcasts import edit, publish
from tests.support.browser import DESKTOP, PHONE, assert_accessible, wait_until_live
from tests.support.databases import only_on
from tests.support.mail import save_profile

pytestmark = only_on("sqlite")
BERLIN = ZoneInfo("Europe/Berlin")


def bar(tab):
    return tab.locator("[data-broadcast]")


def press(tab, name):
    tab.get_by_role("button", name=name).click()


def test_an_admin_previews_publishes_moves_and_ends_work_while_a_user_watches(visit):
    ada = visit("ada")
    wait_until_live(ada)
    admin = visit("admin", "/admin/broadcasts", timezone_id="Europe/Berlin")
    preview = admin.get_by_role("region", name="Preview")

    expect(admin.get_by_label("Time zone")).to_have_value("Europe/Berlin")
    expect(admin.get_by_label("Work starts")).to_be_hidden()
    admin.get_by_role("radio", name="Maintenance").check()
    admin.get_by_label("Title").fill("Database upgrade")
    admin.get_by_label("Message").fill("Read-only. [What changes](/help)")
    admin.get_by_label("Work starts").fill("2040-03-05T22:00")
    admin.get_by_label("Work ends").fill("2040-03-05T22:30")
    expect(preview).to_contain_text("22:00 in Berlin is 21:00 UTC.")
    expect(preview.get_by_text("In progress until")).to_be_hidden()
    preview.get_by_role("radio", name="In progress").check()
    expect(preview.get_by_text("In progress until")).to_be_visible()
    assert_accessible(admin)
    expect(bar(ada)).to_have_count(0)

    press(admin, "Publish")
    expect(bar(ada).get_by_role("link", name="What changes")).to_be_visible()
    assert bar(ada).bounding_box()["height"] <= ada.locator("header").bounding_box()["y"]
    press(ada, "Dismiss: Database upgrade")
    expect(bar(ada)).to_have_count(0)

    admin.get_by_role("link", name="Edit: Database upgrade").click()
    expect(admin.get_by_role("heading", name="Edit broadcast")).to_be_visible()
    admin.wait_for_load_state()
    admin.get_by_label("Title").fill("Longer upgrade")
    expect(preview).to_contain_text("Longer upgrade")
    expect(admin.get_by_label("Show it again")).not_to_be_checked()
    admin.get_by_label("Work ends").fill("2040-03-05T23:00")
    expect(admin.get_by_label("Show it again")).to_be_checked()
    press(admin, "Save changes")
    expect(bar(ada)).to_contain_text("Longer upgrade")

    admin.wait_for_url("**/admin/broadcasts")
    press(admin, "End now")
    expect(bar(ada)).to_have_count(0)


def test_on_a_phone_the_preview_comes_before_the_buttons(visit):
    admin = visit("admin", "/admin/broadcasts", viewport=PHONE)
    publish_button = admin.get_by_role("button", name="Publish")
    publish_button.focus()

    # In one step, since the preview may be redrawn at any moment.
    preview, button = (
        admin.get_by_role("region", name="Preview")
        .or_(publish_button)
        .evaluate_all("both => both.map(each => each.getBoundingClientRect().toJSON())")
    )
    assert preview["height"] > button["height"] > 0
    assert preview["bottom"] <= button["top"]


def test_a_time_in_berlin_is_one_instant_in_los_angeles_and_tokyo(visit):
    tabs = {
        "12:00 AM PST": visit("ada", timezone_id="America/Los_Angeles", locale="en-US"),
        "5:00 PM GMT+9": visit("grace", timezone_id="Asia/Tokyo", locale="en-US"),
    }
    admin = visit("admin", "/admin/broadcasts", timezone_id="Europe/Berlin")
    admin.get_by_role("radio", name="Maintenance").check()
    admin.get_by_label("Title").fill("Upgrade")
    admin.get_by_label("Show from").fill("2040-03-05T07:00")
    admin.get_by_label("Work starts").fill("2040-03-05T08:00")
    admin.get_by_label("Work ends").fill("2040-03-05T09:00")
    expect(admin.get_by_label("Time zone")).to_have_value("Europe/Berlin")
    press(admin, "Publish")
    expect(admin.get_by_text("“Upgrade” is scheduled.")).to_be_visible()
    (made,) = store.page().broadcasts
    assert made.starts_at == datetime(2040, 3, 5, 6, tzinfo=UTC)

    # The server's clock cannot be moved, so the start is.
    start = edit(made, starts_at=datetime.now(BERLIN) + timedelta(seconds=2)).starts_at
    for end_of_work, tab in tabs.items():
        expect(bar(tab)).to_contain_text(end_of_work)
        assert datetime.now(UTC) >= start


def test_work_returns_at_its_start_and_goes_at_its_end_in_an_open_tab(visit):
    def soon(seconds):
        return datetime.now(UTC) + timedelta(seconds=seconds)

    def move(name):
        # However long the edit takes, it is made before the time that it sets.
        now = soon(0)
        with clock.read_from(lambda: now):
            edit(made, show_again=False, **{name: now + timedelta(seconds=2)})

    made = publish(audience="everyone", work_starts_at=soon(600), work_ends_at=soon(900))
    tabs = [visit("ada"), visit(None)]
    for tab in tabs:
        wait_until_live(tab)
        press(tab, "Dismiss")
        expect(bar(tab)).to_have_count(0)

    move("work_starts_at")
    for tab in tabs:
        expect(bar(tab)).to_contain_text("In progress until")
    move("work_ends_at")
    for tab in tabs:
        expect(bar(tab)).to_have_count(0)


def test_all_of_it_works_with_javascript_off(visit):
    admin = visit("admin", "/admin/broadcasts", java_script_enabled=False)
    admin.get_by_label("Title").fill("Search is slow")
    admin.get_by_label("Show until").fill("2001-02-01T09:00")
    press(admin, "Publish")
    expect(admin.get_by_label("Show until")).to_be_focused()
    admin.get_by_label("Show until").fill("2041-02-01T09:00")
    press(admin, "Update preview")
    expect(admin.get_by_text("On 1 Feb 2041 at 09:00 it goes away.")).to_be_visible()

    press(admin, "Publish")
    expect(bar(admin)).to_contain_text("Search is slow")
    press(admin, "Dismiss")
    expect(bar(admin)).to_have_count(0)
    expect(admin.get_by_text("1 dismissal")).to_be_visible()

    admin.get_by_role("link", name="Delete: Search is slow").click()
    press(admin, "Delete broadcast")
    expect(admin.get_by_text("No broadcasts here")).to_be_visible()


def test_the_bar_the_list_a_conflict_and_a_deletion_are_accessible(visit):
    now = datetime.now(UTC)
    made = publish("x" * 200, level="warning", message="See `code` and [more](/more).")
    publish("News", dismissible=False)
    publish(work_starts_at=now, work_ends_at=now + timedelta(hours=1))
    admin = visit("admin", "/admin/broadcasts", timezone_id="Asia/Tokyo")
    assert_accessible(admin)

    admin.get_by_role("link", name="Edit: xxx").click()
    expect(admin.get_by_role("heading", name="Edit broadcast")).to_be_visible()
    expect(admin.get_by_label("Time zone")).to_have_value("Asia/Tokyo")
    admin.get_by_label("Title").fill("Mine")
    edit(made, title="Theirs")
    press(admin, "Save changes")
    expect(admin.get_by_text("Yours would replace this")).to_be_visible()
    expect(admin.get_by_role("button", name="Tonight")).to_be_visible()
    assert_accessible(admin)

    admin.goto(f"{admin.url}/delete")
    assert_accessible(admin)


def test_each_end_of_a_window_across_a_clock_change_has_its_own_zone(visit):
    starts = datetime(2040, 10, 27, 23, 30, tzinfo=UTC)
    publish(work_starts_at=starts, work_ends_at=starts + timedelta(hours=3))

    ada = visit("ada", timezone_id="Europe/Berlin", locale="en-GB")

    expect(bar(ada)).to_contain_text(re.compile("1:30 CEST.*3:30 CET"))


def test_a_saved_zone_wins_over_the_browsers_in_the_page_and_in_a_push(visit):
    save_profile("ada", timezone="Asia/Tokyo")
    starts = datetime(2040, 3, 5, 12, tzinfo=UTC)
    made = publish(work_starts_at=starts, work_ends_at=starts + timedelta(hours=1))

    ada = visit("ada", timezone_id="Europe/Berlin", locale="en-GB")

    expect(bar(ada)).to_contain_text(re.compile(r"21:00.*22:00 GMT\+9"))
    edit(made, work_ends_at=starts + timedelta(hours=2))
    expect(bar(ada)).to_contain_text(re.compile(r"21:00.*23:00 GMT\+9"))


@pytest.mark.parametrize(("viewport", "rows"), [(PHONE, 1), (DESKTOP, 3)])
def test_the_bar_stays_small_and_opens_to_the_rest(visit, viewport, rows):
    for number in range(4):
        publish(f"Number {number}", message="Many words. " * 160)
    ada = visit("ada", viewport=viewport)
    wait_until_live(ada)
    shown, whole = ada.locator("[data-broadcast]:visible"), ada.locator(".nb-bar")

    expect(shown).to_have_count(rows)
    assert whole.bounding_box()["height"] < viewport["height"] / 2.5
    ada.get_by_text("Show more").click()
    publish("Pushed")
    expect(shown).to_have_count(5)
    last = shown.last.locator("p")
    assert last.evaluate("text => text.scrollHeight === text.clientHeight")
    assert_accessible(ada)


def test_a_bar_that_shows_everything_offers_no_more(visit):
    for number in range(4):
        publish(f"Number {number}")
    ada = visit("ada")

    press(ada, "Dismiss: Number 3")

    expect(ada.get_by_text("Number 0")).to_be_visible()
    expect(ada.get_by_text("Show more")).to_be_hidden()


def test_a_push_keeps_the_one_that_is_left_after_a_whole_bar_was_dismissed(visit):
    oldest = publish("Oldest")
    for number in range(MAX_IN_A_PAGE):
        dismissing.dismiss(Recipient("ada"), publish(str(number)).id, 0)
    ada = visit("ada")
    wait_until_live(ada)

    edit(oldest, title="Reworded")

    expect(bar(ada)).to_have_text(["Reworded"])
