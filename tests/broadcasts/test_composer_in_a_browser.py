from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from noticebar.broadcasts import store
from tests.support.broadcasts import edit, publish
from tests.support.browser import wait_in
from tests.support.clicks import answers_held, centre_of
from tests.support.composer import COMPOSER, saved
from tests.support.databases import only_on

pytestmark = only_on("sqlite")
with_and_without_script = pytest.mark.parametrize("script", [True, False])
WINDOW = {
    "work_starts_at": datetime(2040, 3, 5, 21, tzinfo=UTC),
    "work_ends_at": datetime(2040, 3, 5, 22, tzinfo=UTC),
}


def press(tab, name):
    tab.get_by_role("button", name=name).click()


def save(tab, button="Save changes"):
    press(tab, button)
    expect(tab.locator(".nb-alert.nb-level-success")).to_be_visible()
    tab.wait_for_load_state()


def leave_and_come_back(tab, meanwhile=lambda: None):
    tab.get_by_role("link", name="Delivery log").click()
    expect(tab.get_by_role("heading", name="Delivery log", level=1)).to_be_visible()
    tab.wait_for_load_state()
    expect(tab.get_by_label("Title")).to_have_count(0)
    meanwhile()
    tab.go_back()


@with_and_without_script
def test_back_after_a_save_shows_what_another_admin_has_made_of_it(visit, script):
    made = publish()
    admin = visit("admin", f"{COMPOSER}/{made.id}", java_script_enabled=script)
    admin.get_by_label("Audience").select_option("everyone")
    admin.get_by_role("radio", name="Warning").check()
    save(admin)
    edit(made, audience="admins", message="Private", level="info", dismissible=False)

    admin.go_back()
    save(admin)

    assert (saved().audience, saved().message) == ("admins", "Private")
    assert (saved().level, saved().dismissible) == ("info", False)


def test_a_preview_that_fails_during_a_save_does_not_keep_what_was_saved(visit):
    made = publish()
    admin, held = visit("admin", f"{COMPOSER}/{made.id}", timezone_id="UTC"), {}
    for name in ("preview", made.id):
        admin.route(f"**/{name}", lambda route, _, name=name: held.update({name: route}))
    admin.get_by_label("Title").fill("Mine")
    wait_in(admin, lambda: "preview" in held, "the preview's request")
    press(admin, "Save changes")
    wait_in(admin, lambda: made.id in held, "the save's request")

    # The same happens to a preview that is on its way when the browser leaves the page.
    held["preview"].abort()
    expect(admin.get_by_text("cannot be reached")).to_be_visible()
    held[made.id].continue_()
    expect(admin.get_by_text("“Mine” is live.")).to_be_visible()
    admin.wait_for_load_state()
    admin.unroute_all()
    edit(made, title="Theirs")
    admin.go_back()

    expect(admin.get_by_label("Title")).to_have_value("Theirs")


def test_back_to_an_unsaved_edit_keeps_it_and_its_version(visit):
    made = publish(audience="everyone")
    admin = visit("admin", f"{COMPOSER}/{made.id}")
    admin.get_by_label("Title").fill("Mine")

    leave_and_come_back(admin, lambda: edit(made, audience="admins", message="Private"))
    expect(admin.get_by_label("Title")).to_have_value("Mine")
    press(admin, "Save changes")
    expect(admin.get_by_text("Somebody else saved this broadcast")).to_be_visible()
    save(admin)

    assert (saved().title, saved().audience, saved().message) == ("Mine", "admins", "Private")


@with_and_without_script
def test_back_to_a_duplicate_does_not_give_new_text_the_old_audience(visit, script):
    made = publish(audience="everyone")
    admin = visit("admin", f"{COMPOSER}/{made.id}/duplicate", java_script_enabled=script)

    leave_and_come_back(admin, lambda: edit(made, audience="admins", message="Private"))

    expect(admin.get_by_label("Message")).to_have_value("Private")
    expect(admin.get_by_label("Audience")).to_have_value("admins")


def test_an_admin_is_told_that_moving_the_work_makes_it_maintenance_again(visit):
    made = publish(**WINDOW)
    admin = visit("admin", f"{COMPOSER}/{made.id}", timezone_id="UTC")
    admin.get_by_label("Work ends").fill("2040-03-05T23:00")
    edit(made, level="warning", work_starts_at=None, work_ends_at=None)

    press(admin, "Save changes")
    expect(admin.locator(".nb-conflict")).to_contain_text("to Warning Yours would replace this")
    save(admin)

    assert (saved().level, saved().work_ends_at.hour) == ("maintenance", 23)


@with_and_without_script
def test_enter_in_a_field_publishes_nothing(visit, script):
    admin = visit("admin", COMPOSER, java_script_enabled=script)
    admin.get_by_label("Title").fill("Half a thou")

    for label in ("Title", "Show from", "Time zone", "People can dismiss it"):
        with nullcontext() if script else admin.expect_navigation():
            admin.get_by_label(label).press("Enter")
    admin.get_by_label("Title").fill("A whole thought")
    save(admin, "Save draft")

    assert (saved().title, saved().state) == ("A whole thought", "draft")


@with_and_without_script
def test_what_was_typed_is_there_after_back(visit, script):
    admin = visit("admin", COMPOSER, java_script_enabled=script)
    admin.get_by_role("radio", name="Warning").check()
    admin.get_by_label("Title").fill("Slow")
    admin.get_by_label("Message").fill("We are on it")

    leave_and_come_back(admin)

    expect(admin.get_by_label("Message")).to_have_value("We are on it")
    save(admin, "Publish")
    assert (saved().title, saved().level) == ("Slow", "warning")
    expect(admin.get_by_label("Title")).to_have_value("")


def test_what_was_typed_outlasts_an_error_going_offline_a_reload_and_ending_another(visit):
    publish("Old")
    admin = visit("admin", COMPOSER)
    admin.get_by_label("Message").fill("We are on it")

    press(admin, "End now")
    expect(admin.get_by_role("heading", name="Ended")).to_be_visible()
    press(admin, "Publish")
    expect(admin.get_by_label("Title")).to_be_focused()
    expect(admin.get_by_role("button", name="Tonight")).to_be_visible()
    leave_and_come_back(admin)
    expect(admin.get_by_role("region", name="Preview")).to_contain_text("We are on it")
    admin.context.set_offline(True)
    press(admin, "Publish")
    expect(admin.get_by_text("cannot be reached").first).to_be_visible()
    admin.context.set_offline(False)
    admin.reload()

    expect(admin.get_by_label("Message")).to_have_value("We are on it")


def test_another_zone_rewrites_the_times_that_were_not_touched(visit):
    made = publish(**WINDOW)
    admin = visit("admin", f"{COMPOSER}/{made.id}", timezone_id="Europe/Berlin")
    expect(admin.get_by_label("Work starts")).to_have_value("2040-03-05T22:00")

    admin.get_by_label("Time zone").clear()
    admin.get_by_label("Time zone").press_sequentially("america/los angeles")
    expect(admin.get_by_label("Work starts")).to_have_value("2040-03-05T13:00")
    save(admin)

    assert (saved().state, saved().starts_at, saved().generation) == ("live", made.starts_at, 0)
    assert (saved().work_starts_at, saved().work_ends_at) == tuple(WINDOW.values())


@pytest.mark.parametrize(
    ("start", "length", "end"),
    [
        ("2040-03-05T23:00", "For 2 h", "2040-03-06T01:00"),
        ("2040-03-25T01:45", "For 30 min", "2040-03-25T03:15"),
        ("2040-10-27T12:00", "For a day", "2040-10-28T11:00"),
    ],
)
def test_a_quick_length_is_real_time_across_midnight_and_clock_changes(visit, start, length, end):
    admin = visit("admin", COMPOSER, timezone_id="Europe/Berlin")

    admin.get_by_label("Show from").fill(start)
    press(admin, length)

    expect(admin.get_by_label("Show until")).to_have_value(end)


def test_quick_starts_are_in_the_forms_zone(visit):
    admin = visit("admin", COMPOSER, timezone_id="America/Los_Angeles")
    admin.get_by_label("Title").fill("Upgrade")
    admin.get_by_label("Time zone").fill("Asia/Kolkata")
    press(admin, "Tonight")
    assert admin.get_by_label("Show from").input_value()[-5:] in (
        "22:00",
        "22:30",
        "23:30",
        "00:30",
    )

    press(admin, "In an hour")
    save(admin, "Publish")

    assert timedelta(minutes=57) < saved().starts_at - datetime.now(UTC) <= timedelta(hours=1)


@with_and_without_script
def test_a_double_click_on_a_slow_line_makes_one_broadcast_and_confirms_it(visit, script):
    admin = visit("admin", COMPOSER, java_script_enabled=script)
    admin.get_by_label("Title").fill("Upgrade")
    place = centre_of(admin.get_by_role("button", name="Publish"))

    with answers_held(admin):
        admin.mouse.dblclick(*place, delay=40)

    expect(admin.get_by_text("“Upgrade” is live.")).to_be_visible()
    assert saved().title == "Upgrade"


def test_a_slow_double_click_ends_one_broadcast(visit):
    publish("First", audience="admins"), publish("Second", audience="admins")
    admin = visit("admin", COMPOSER)

    admin.get_by_role("button", name="End now: Second").click()
    expect(admin.get_by_role("heading", name="Ended")).to_be_visible()
    admin.get_by_role("button", name="End now: First").dispatch_event("click", {"detail": 2})
    admin.get_by_label("Title").fill("Later")
    expect(admin.get_by_role("region", name="Preview")).to_contain_text("Later")

    assert [each.state for each in store.page().broadcasts] == ["ended", "live"]
