"""A host that copied the templates before they used htmx's attributes."""

import tarfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from noticebar import notify
from noticebar.preferences import muting
from noticebar.preferences.store import preferences_of
from tests.support.databases import only_on

pytestmark = only_on("sqlite")


@pytest.fixture
def guarded_app(make_app, tmp_path):
    with tarfile.open(Path(__file__).with_name("data") / "templates-e215af2.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return make_app(WTF_CSRF_ENABLED=True, NOTICEBAR_TEMPLATES_DIR=tmp_path / "templates")


def test_its_lists_stay_live_and_its_forms_act_in_place(open_as):
    notify("ada", "message", {"title": "One"})
    tab = open_as("ada", "/notifications")
    tab.evaluate("window.isTheSamePage = true")
    centre, popover = tab.locator("#nb-centre"), tab.get_by_role("dialog")
    assert centre.get_attribute("lang") is None, "the copy must be the one in use"

    notify("ada", "message", {"title": "Two"})
    centre.get_by_role("button", name="Mark as read: Two").click()
    tab.locator("[data-unread-count='1']").click()
    expect(popover.locator("[data-notice]")).to_have_count(1)
    popover.get_by_role("link", name="All", exact=True).click()
    expect(popover.locator("[data-notice]")).to_have_count(2)
    notify("ada", "message", {"title": "Three"})

    expect(popover.locator("[data-notice]")).to_have_count(3)
    assert tab.evaluate("window.isTheSamePage")


def test_its_preferences_are_saved_as_they_change(open_as):
    muting.mute("ada", "reply:17", "general", "Replies")
    tab = open_as("ada", "/notifications/preferences")

    tab.get_by_label("In the app: General").uncheck()
    expect(tab.locator("[data-nb-saved]")).to_have_text("Saved")
    tab.get_by_role("button", name="Unmute: Replies").click()
    expect(tab.get_by_text("The group is unmuted.")).to_be_visible()

    assert not preferences_of("ada").categories["general"].in_app
