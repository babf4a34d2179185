"""Chromium, and the checks that every page must pass."""

import shutil
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Error, expect, sync_playwright

from tests.support.processes import wait_until

WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
DESKTOP, PHONE = {"width": 1200, "height": 800}, {"width": 320, "height": 640}
expect.set_options(timeout=30_000)
_LOADING = "[hx-get].nb-busy, :is(noticebar-centre, noticebar-preferences)[aria-busy]"
HAS_STYLES = "[...document.querySelectorAll('link[rel=stylesheet]')].every((link) => link.sheet)"
_PREFERENCES_ARE_SET_UP = """document.querySelector("[data-nb-preferences]")?.isSetUp
    && document.querySelector("[data-nb-push-on]")?.onclick !== null"""
# A page hears of a resize in its next frame.
_HAS_WIDTH = """async (width) => {
    const hasIt = matchMedia(`(width: ${width}px)`).matches;
    await new Promise(requestAnimationFrame);
    return hasIt;
}"""


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        # With neither on the PATH, this is the one that `playwright install` downloads.
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture
def new_device(browser):
    """new_device(**options) gives a browser context.

    The test fails if one of its pages throws, breaks the CSP or asks anything of another machine.
    """
    devices, faults = [], []

    def check_request(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1", "localhost"):
            faults.append(f"a request left the site: {request.url}")

    def check_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def new(**options):
        device = browser.new_context(**{"viewport": DESKTOP} | options)
        device.on("request", check_request)
        device.on("console", check_console)
        device.on("weberror", lambda event: faults.append(str(event.error)))
        devices.append(device)
        return device

    yield new
    for device in devices:
        close_device(device)
    assert faults == []


def close_device(device):
    """Closing has no time limit, and can hang while a tab reloads. So each leaves its page."""
    for tab in device.pages:
        # The reload may interrupt the first attempt.
        for _ in range(2):
            with suppress(Error):
                tab.goto("about:blank", timeout=10_000)
                break
    device.close()


def open_tab(device, url):
    tab = device.new_page()
    tab.goto(url)
    return tab


def wait_until_live(tab, how="socket"):
    """The page's scripts have run, and it shows the first state that came, in its lists too.

    After a click that leaves the page, first wait for something that only the next page has.
    """
    expect(tab.locator("[data-live]")).to_have_attribute("data-live", how)
    tab.wait_for_load_state()
    expect(tab.locator(_LOADING)).to_have_count(0)


def wait_until_idle(tab):
    """Each request that the page's forms and lists have begun is answered, and its answer shown.

    A click's push may come before its answer. If that removes the form, wait for the toast.
    """
    expect(tab.locator(f".nb-busy, {_LOADING}")).to_have_count(0)


def wait_in(tab, condition, what="the condition"):
    """Playwright runs a tab's routes and listeners only while it is being asked something."""
    return wait_until(lambda: tab.evaluate("1") and condition(), what)


def wait_for_styles(tab):
    """A page that was swapped in brings a style sheet, which moves its controls when it comes."""
    tab.wait_for_load_state()
    wait_until(partial(tab.evaluate, HAS_STYLES), "the style sheets")


def wait_for_preferences(tab):
    """For preferences that were swapped in or embedded, whose scripts run after they show."""
    wait_until(partial(tab.evaluate, _PREFERENCES_ARE_SET_UP), "the preferences' scripts")
    wait_for_styles(tab)
    wait_until_idle(tab)


def take_over_timers(device):
    """The test can then wind them on, and the script's random waits have their mean length."""
    device.clock.install()
    device.add_init_script("Math.random = () => 0.5")
    return device


def assert_accessible(tab):
    """No axe violation and no sideways scrolling: wide and narrow, light and dark."""
    wait_for_styles(tab)
    for viewport, scheme in [(PHONE, "dark"), (DESKTOP, "light")]:
        tab.set_viewport_size(viewport)
        tab.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        wait_until(partial(tab.evaluate, _HAS_WIDTH, viewport["width"]), "the resize")
        results = Axe().run(tab, options={"runOnly": WCAG_22_AA, "resultTypes": ["violations"]})
        assert results.violations_count == 0, results.generate_report()
        assert tab.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
