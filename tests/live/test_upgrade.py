"""What was there before the markup used htmx's attributes: open tabs, and hosts' templates."""

import tarfile
from pathlib import Path

import pytest
from flask import render_template_string
from playwright.sync_api import expect

from noticebar import notify
from noticebar.core.folders import STATIC
from noticebar.preferences.store import preferences_of
from tests.support.browser import open_tab, wait_until_live
from tests.support.databases import only_on
from tests.support.live import publish

pytestmark = only_on("sqlite")
OLD_SCRIPT = Path(__file__).with_name("data") / "script-e215af2.tar.gz"
OLD_PAGE = """<!DOCTYPE html><html lang="en"><head><title>Host</title>
{{ noticebar.head()|replace(noticebar.asset("js/"), "/old/js/") }}</head><body>
<section hidden data-nb-region="bar"></section><span hidden data-nb-region="dismissals"></span>
<a hidden data-nb-region="bell"></a><section hidden data-nb-region="banner"></section>
<input aria-label="Note">
<form method="post" action="/notifications/preferences" data-nb-preferences>
<input type="hidden" name="shown" value="in_app:general=on"><select name="timezone"></select>
<input type="hidden" name="in_app:general" value="off"><p data-nb-saved></p>
<button type="button" data-nb-use-zone></button><button>Save</button></form>
<script type="module" src="/old/js/preferences.js"></script></body></html>"""
OLD_BANNER = """<section class="nb" data-nb-region="banner" data-nb-stamp="{{ summary.stamp }}">
{% for notice, wording, events in shown %}<div data-notice="{{ notice.id }}">{{ wording.title }}
<form method="post" action="{{ actions_url }}/{{ notice.id }}/read" data-nb-action>{{ csrf_field }}
<input type="hidden" name="seen" value="{{ notice.version }}"><button>Got it</button></form></div>
{% endfor %}</section>"""


@pytest.fixture
def guarded_app(guarded_app):
    @guarded_app.get("/old/<path:name>")
    def old_script(name):
        headers = {"Content-Type": "text/javascript"}
        if name.startswith("vendor/"):
            return (STATIC / name).read_bytes(), headers
        with tarfile.open(OLD_SCRIPT) as archive:
            return archive.extractfile(f"static/{name}").read(), headers

    guarded_app.add_url_rule("/old", view_func=lambda: render_template_string(OLD_PAGE))
    return guarded_app


def test_a_tab_with_the_old_script_goes_on_working_and_keeps_what_is_typed(open_as):
    tab = open_as("ada", "/old")
    tab.get_by_label("Note", exact=True).fill("half a thought")
    for title in ("One", "Two", "Three"):
        notify("ada", "message", {"title": title})
    publish("News")
    popover = tab.get_by_role("dialog")
    expect(tab.locator("[data-notice]")).to_have_count(3)

    tab.get_by_role("button", name="Dismiss: News").click()
    expect(tab.locator("[data-broadcast]")).to_have_count(0)
    tab.get_by_role("button", name="Dismiss: One").click()
    expect(tab.locator(".nb-toast")).to_have_text("Dismissed.")
    tab.locator("[data-unread-count='2']").click()
    popover.get_by_role("button", name="Mark as read: Two").click()
    expect(popover.locator("bdi")).to_have_text(["Three"])
    popover.get_by_role("link", name="All", exact=True).click()

    expect(popover.locator("bdi")).to_have_text(["Three", "Two"])
    expect(tab.get_by_label("Note", exact=True)).to_have_value("half a thought")


def test_the_old_preferences_page_saves_and_reloads_itself(open_as):
    tab = open_as("ada", "/old")

    with tab.expect_event("load"):
        tab.get_by_role("button", name="Save").click()

    assert not preferences_of("ada").categories["general"].in_app


def test_a_hosts_copy_of_the_old_banner_is_live_and_its_forms_work(
    make_app, serve_here, new_device, tmp_path
):
    banner = tmp_path / "noticebar" / "notices" / "banner.html"
    banner.parent.mkdir(parents=True)
    banner.write_text(OLD_BANNER)
    app = make_app(WTF_CSRF_ENABLED=True, NOTICEBAR_TEMPLATES_DIR=tmp_path)
    tab = open_tab(new_device(), f"{serve_here(app).url}/as/ada")
    wait_until_live(tab)

    notify("ada", "message", {"title": "Pushed"})
    tab.get_by_role("button", name="Got it").click()

    expect(tab.locator("[data-unread-count='0']")).to_be_visible()
