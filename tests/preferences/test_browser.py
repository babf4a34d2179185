from playwright.sync_api import expect

from noticebar.preferences import muting
from noticebar.preferences.store import preferences_of
from tests.support.browser import assert_accessible, open_tab
from tests.support.databases import only_on
from tests.support.forms import OFFERS_MAIL
from tests.support.processes import wait_until


@only_on("sqlite")
def test_preferences_are_saved_as_they_change_and_a_failure_loses_nothing(
    serve_host, new_device, ada
):
    muting.mute(ada.id, "reply:17", "general", "Replies")
    url = serve_host(required_categories="invitations", **OFFERS_MAIL).url
    tab = open_tab(new_device(timezone_id="America/New_York"), f"{url}/as/ada")
    tab.goto(f"{url}/notifications/preferences")
    status = tab.locator("[data-nb-saved]")

    tab.get_by_role("button", name="Use America/New York").click()
    expect(status).to_have_text("Saved")
    assert preferences_of(ada.id).timezone == "America/New_York"
    expect(tab.get_by_role("button", name="Save preferences")).to_be_hidden()

    tab.get_by_role("radiogroup", name="E-mail: General").get_by_label("Daily").focus()
    for key in ("ArrowRight", "ArrowLeft", "ArrowLeft"):
        tab.keyboard.press(key)
    tab.get_by_label("Quiet hours").check()
    wait_until(lambda: preferences_of(ada.id).quiet_hours, "the last save")
    assert preferences_of(ada.id).categories["general"].email == "immediate"

    tab.get_by_label("Quiet until").select_option("22:00")
    expect(status).to_have_text("Not saved: quiet hours must start and end at different hours.")
    assert_accessible(tab)

    tab.route("**/preferences", lambda route: route.abort(), times=1)
    tab.get_by_label("Quiet until").select_option("06:00")
    expect(status).to_contain_text("The server cannot be reached")
    tab.get_by_role("button", name="Save preferences").click()
    expect(status).to_have_text("Saved")
    assert preferences_of(ada.id).quiet_hours.end == 6

    tab.get_by_role("button", name="Unmute: Replies").click()
    expect(tab.get_by_text("The group is unmuted.")).to_be_visible()
    assert preferences_of(ada.id).muted_groups == []
