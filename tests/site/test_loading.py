"""What it costs a browser to open the dashboard."""

from datetime import timedelta

import pytest

from noticebar import notify
from noticebar.broadcasts import store
from noticebar.core import clock
from noticebar.site.projects import invites, projects
from tests.support.browser import DESKTOP, PHONE, wait_until_live

BUDGET_BYTES = 35_000
LAYOUT_SHIFTS = """async () => {
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type: "layout-shift", buffered: true });
    return observer.takeRecords().map(shift => shift.sources.map(({ node }) => node.textContent));
}"""


@pytest.fixture
def open_dashboard(site, new_device):
    """Opens a full dashboard with an empty cache, and gives the tab and all that it fetched."""
    with site.app():
        projects.create("ada", "Thesis")
        invites.send("grace", projects.create("grace", "Compiler notes").id, "ada@example.org")
        for title in ("Export ready", "New comment", "New comment", "Sync failed"):
            notify("ada", "message", {"title": title, "body": "Have a look."}, group_key=title)
        start = clock.now() + timedelta(hours=3)
        work = {"work_starts_at": start, "work_ends_at": start + timedelta(hours=1)}
        store.create(store.NewBroadcast(title="Upgrade", message="Projects are read-only.", **work))
    cookies = site.sign_in(new_device(), "ada").context.cookies()

    def open_it(**options):
        device, answers = new_device(**options), []
        device.add_cookies(cookies)
        device.on("response", lambda answer: answers.append(answer))
        tab = device.new_page()
        tab.goto(site.url)
        wait_until_live(tab)
        tab.wait_for_load_state("networkidle")
        return tab, answers

    return open_it


def test_the_dashboard_is_one_page_and_35_kb_of_assets_that_are_cached_for_good(open_dashboard):
    _, (_page, *assets) = open_dashboard()

    assert [each.url for each in assets if "/assets/" not in each.url] == []
    assert {each.request.resource_type for each in assets} >= {"script", "stylesheet"}
    for each in assets:
        assert each.headers["content-encoding"] == "gzip", each.url
        assert each.headers["cache-control"] == "public, max-age=31536000, immutable", each.url
    assert sum(int(each.headers["content-length"]) for each in assets) < BUDGET_BYTES


def test_nothing_moves_while_the_dashboard_loads(open_dashboard):
    for viewport in (DESKTOP, PHONE):
        tab, _ = open_dashboard(viewport=viewport, timezone_id="Asia/Tokyo")

        assert tab.evaluate(LAYOUT_SHIFTS) == []
        tab.locator("[data-notice-banner]").evaluate("banner => banner.hidden = true")
        assert tab.evaluate(LAYOUT_SHIFTS), "the check must notice a real shift"
