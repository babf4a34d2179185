"""Long words, other scripts and the other direction, on each page of the standalone app.

A screenshot of each is left in the test's folder: `pytest --basetemp=shots` shows where.
"""

import pytest
from playwright.sync_api import expect

from noticebar import notify
from noticebar.core.locales import direction
from tests.support.browser import DESKTOP, PHONE, assert_accessible
from tests.support.live import publish

PAGES = [
    *("/", "/notifications", "/notifications/preferences"),
    *(f"/admin/{name}" for name in ("broadcasts", "people", "log", "insights", "keys")),
]


@pytest.mark.parametrize("locale", ["ar", "de", "ja"])
def test_each_page_is_accessible_and_fits(site, new_device, tmp_path, locale):
    with site.app():
        invite = {"userName": "דנה כהן", "projectName": "Compiler notes", "token": "nb_1"}
        notify("admin", "notification_project_invite", invite)
        notify("admin", "dropbox_unlinked_because_full")
        publish("עדכנו את Firefox עכשיו!")
    device = new_device()
    tab = site.sign_in(device, "admin")
    device.set_extra_http_headers({"Accept-Language": locale})

    for path in PAGES:
        assert tab.goto(site.url + path).ok, path
        expect(tab.locator(f"html[lang={locale}]")).to_have_attribute("dir", direction(locale))
        for size in (DESKTOP, PHONE):
            tab.set_viewport_size(size)
            tab.screenshot(path=tmp_path / f"{path.replace('/', '_')}-{size['width']}.png")
        assert_accessible(tab)
