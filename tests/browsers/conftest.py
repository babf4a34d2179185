"""One user at one tab, in Chromium or in Firefox."""

import json
from contextlib import suppress

import pytest
from playwright.sync_api import Error

from tests.support.browser import HAS_STYLES
from tests.support.firefox import FirefoxTab
from tests.support.processes import wait_until

# Nothing is on its way that could move an element between the aim and the click.
IS_STILL = f"""document.readyState === "complete" && {HAS_STYLES}
    && !document.querySelector(".nb-busy") && !document.getAnimations().length"""
# Where to click an element, once it is there and nothing covers it.
AIM = """((element) => {
    if (!element) return;
    element.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = element.getBoundingClientRect();
    const point = [Math.round(x + width / 2), Math.round(y + height / 2)];
    return element.contains(document.elementFromPoint(...point)) && point;
})(document.querySelector(%s))"""


class ChromiumTab:
    Interrupted = Error

    def __init__(self, page):
        self.goto, self.evaluate, self.type = page.goto, page.evaluate, page.keyboard.type
        self.click_at = lambda x, y, times: page.mouse.click(x, y, click_count=times)


class User:
    def __init__(self, tab):
        self.tab = tab

    def opens(self, url):
        self.tab.goto(url)
        self.waits_for("[data-live=socket]")

    def waits_for(self, selector):
        wait_until(lambda: self.texts(selector), selector)

    def sees(self, selector, *texts):
        wait_until(lambda: self.texts(selector) == list(texts), f"{selector} to be {texts}")

    def texts(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self._read(f"{found}.map((each) => each.textContent.trim())")

    def clicks(self, selector, times=1):
        aim = f"{IS_STILL} && {AIM % json.dumps(selector)}"
        x, y = wait_until(lambda: self._read(aim), f"to aim at {selector}")
        self.tab.click_at(x, y, times)

    def presses(self, label, within="", times=1):
        self.clicks(f'{within} [aria-label^="{label}"]', times)

    def fills(self, name, text):
        self.clicks(f"main [name={name}]")
        self.tab.type(text)

    def _read(self, expression):
        """None while the tab is between two pages."""
        with suppress(self.tab.Interrupted):
            return self.tab.evaluate(expression)


@pytest.fixture(params=["chromium", "firefox"])
def user(request):
    if request.param == "chromium":
        yield User(ChromiumTab(request.getfixturevalue("new_device")().new_page()))
        return
    firefox = request.getfixturevalue("firefox")
    firefox.faults.clear()
    tab = FirefoxTab(firefox)
    yield User(tab)
    tab.close()
    assert firefox.faults == []
