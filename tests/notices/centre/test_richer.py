"""Actors, sticky notices and progress, as a page shows them."""

import pytest
from flask import render_template_string
from flask_wtf import CSRFProtect
from playwright.sync_api import expect

from noticebar import notify
from noticebar.notices.actor import Actor
from noticebar.notices.send import update
from noticebar.preferences.store import preferences_of
from tests.support.browser import assert_accessible, open_tab, wait_until_live
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.forms import titles

pytestmark = only_on("sqlite")
PLACES = ("/", "/notifications", "/notifications/popover")
LISTEN = """window.counts = [];
document.addEventListener("noticebar:change", ({ detail }) => counts.push(detail.unread))"""
OVERHEAR = """window.heard = [];
for (const region of document.querySelectorAll("[aria-live], [role=status], [role=alert]")) {
    new MutationObserver(() => heard.push(region.textContent))
        .observe(region, { childList: true, subtree: true, characterData: true });
}"""


@pytest.fixture
def visit(live_site, new_device):
    def visit(path="/"):
        device = new_device()
        device.add_init_script(LISTEN)
        device.request.get(f"{live_site.url}/as/ada", max_redirects=0)
        tab = open_tab(device, live_site.url + path)
        wait_until_live(tab)
        return tab

    return visit


def test_a_notice_shows_its_actors_and_no_count_beside_a_sentence_that_counts(ada, send):
    for number, name in enumerate(["Alan", "Edsger Dijkstra", "<b>Barbara", "Grace Hopper"]):
        notify(ada.id, "followed", group_key="f", actor=Actor(number, name))
        send("New comment", group_key="c", actor=Actor(number, name))

    for path in PLACES:
        comment, followed = ada.page(path).select("[data-notice]")
        assert [face.text for face in followed.select(".nb-actors > *")] == ["GH", "B", "ED"]
        assert "<b>Barbara" in followed.select_one(".nb-actors")["aria-label"]
        assert ("4 times" in comment.text, "4 times" in str(followed)) == (True, False)


def test_a_sticky_notice_leads_the_banner_and_offers_only_its_own_buttons(ada, send, clock):
    terms = notify(ada.id, "terms", group_key="legal", expires_at=clock.after(days=1)).id
    for path in PLACES:
        assert "Mark all as read" not in ada.page(path).text
    send("Sync failed", {"level": "error"})

    assert titles(ada.page("/")) == ["Accept the new terms", "Sync failed"]
    for path in PLACES:
        buttons = ada.page(path).select(f'[data-notice="{terms}"] button')
        assert [button.text for button in buttons] == ["Accept"]
    assert ada.client.post(f"/notices/{terms}/mute").status_code == 409
    assert preferences_of(ada.id).muted_groups == []


def test_progress_moves_without_taking_focus_or_being_read_out(visit, ada, send):
    send("Exporting", {"progress": 0}, key="export")
    tab = visit()
    bar, dismiss = tab.get_by_role("progressbar"), tab.get_by_role("button", name="Dismiss: Exp")
    expect(bar).to_have_js_property("value", 0)
    tab.evaluate(OVERHEAR)

    for focused, share in [(tab.get_by_label("Note", exact=True), 0.4), (dismiss, 0.75)]:
        focused.focus()
        update("export", {"title": f"Exporting {share}", "progress": share}, user_id=ada.id)
        expect(bar).to_have_js_property("value", share)
        expect(focused).to_be_focused()
    tab.locator("[data-unread-count]").click()
    expect(tab.get_by_role("dialog")).to_contain_text("75%")
    update("export", {"title": "Exporting", "progress": 1}, user_id=ada.id)
    expect(tab.get_by_role("dialog").get_by_role("progressbar")).to_have_js_property("value", 1)

    assert tab.evaluate("heard") == []
    assert bar.evaluate_all("bars => bars.some(bar => bar.closest('[aria-live]'))") is False
    assert_accessible(tab)
    send("News")
    tab.wait_for_function("heard.includes('New notice: News')")


def test_the_guides_badge_follows_the_count_in_a_page_with_no_bell(app, visit, send):
    (script,) = code_blocks("docs/centre.md", "js")
    page = '{{ noticebar.head() }}<p id="badge"></p><script>' + script + "</script>"
    app.add_url_rule("/bare", view_func=lambda: render_template_string(page))
    send("One")
    badge = visit("/bare").locator("#badge")

    expect(badge).to_have_text("1")
    send("Two")
    expect(badge).to_have_text("2")


def test_the_host_hears_the_count_at_first_and_at_each_change(visit, send):
    send("One")
    tab = visit()
    send("Two")
    for title, left in [("Two", 1), ("One", 0)]:
        tab.get_by_role("button", name=f"Mark as read: {title}").click()
        expect(tab.locator(f"[data-unread-count='{left}']")).to_be_visible()

    assert tab.evaluate("counts") == [1, 2, 1, 0]


@pytest.mark.parametrize("path", ["/", "/notifications"])
def test_after_undo_by_keyboard_the_restored_notice_has_the_focus(visit, send, path):
    send("One")
    two = send("Two")
    tab = visit(path)
    notice = tab.locator(f'[data-notice="{two}"]')

    tab.get_by_role("button", name="Dismiss: Two").press("Enter")
    expect(notice).to_have_count(0)
    tab.get_by_role("button", name="Undo").press("Enter")

    expect(notice).to_be_focused()


def test_a_kinds_button_posts_the_field_that_the_host_names(
    make_app, kinds_folder, serve_here, new_device
):
    app = make_app(
        NOTICEBAR_TEMPLATES_DIR=kinds_folder, WTF_CSRF_ENABLED=True, WTF_CSRF_FIELD_NAME="proof"
    )
    CSRFProtect(app)
    app.add_url_rule("/accept", view_func=lambda: "Accepted", methods=["POST"])
    url = serve_here(app).url
    notify("ada", "terms", key="terms")

    for has_script in (True, False):
        tab = open_tab(new_device(java_script_enabled=has_script), f"{url}/as/ada")
        tab.get_by_role("button", name="Accept: ").click()
        expect(tab.locator("body")).to_have_text("Accepted")
