"""Chromium tabs that are opened once, and watched from a thread of their own."""

import re
import shutil
from dataclasses import dataclass

from playwright.sync_api import sync_playwright

from tests.chaos.crew import PATIENCE
from tests.chaos.ledger import BUSY, QUIET
from tests.support.browser import DESKTOP

_LOOK = """() => {
  const shown = (selector) => [...document.querySelectorAll(selector)]
    .filter((each) => each.checkVisibility());
  return {
    is_first_page: window.isFirstPage === true,
    live: document.documentElement.dataset.live,
    unread: Number(document.querySelector("[data-unread-count]")?.dataset.unreadCount ?? -1),
    banner: shown("[data-notice-banner] [data-notice]")
      .map(({ dataset }) => [dataset.notice, Number(dataset.count)]),
    // With those that "Show more" would show.
    bar: shown("[data-nb-region=bar]")
      .flatMap((bar) => [...bar.querySelectorAll("[data-broadcast]")])
      .map(({ dataset }) => dataset.broadcast),
  };
}"""
# Not a grouped notice, which rightly stays if it has grown since it was rendered.
_DISMISS = """() => document.querySelector(
  "[data-broadcast] button, [data-notice-banner] button[aria-label^='Dismiss: Plain']"
)?.click()"""
_DISMISSAL = re.compile(r"/(\w+)/dismiss$")


@dataclass
class View:
    """What one tab shows."""

    user_id: str
    is_first_page: bool
    live: str
    unread: int
    #: Each notice's id and count, from the top.
    banner: list[list]
    bar: list[str]


class Tabs:
    """Each of two users has a tab on the first node and one on the last."""

    def __init__(self, installation, ledger):
        self.views = []
        self._nodes, self._ledger = installation.nodes, ledger

    def watch(self, crew, traffic):
        with sync_playwright() as playwright:
            path = shutil.which("chromium") or shutil.which("chromium-browser")
            browser = playwright.chromium.launch(executable_path=path, timeout=PATIENCE * 1000)
            tabs = [(user, tab) for user in (BUSY, QUIET) for tab in self._open(browser, user)]
            turn = 0
            while crew.rests(0.25):
                turn += 1
                if traffic.goes_on() and turn % 3 == 0:
                    tabs[turn % 2][1].evaluate(_DISMISS)
                self.views = [View(user, **tab.evaluate(_LOOK)) for user, tab in tabs]
            browser.close()

    def _open(self, browser, user_id):
        device = browser.new_context(viewport=DESKTOP, reduced_motion="reduce")
        device.set_default_timeout(PATIENCE * 1000)
        device.on("weberror", lambda event: self._ledger.surprises.append(str(event.error)))
        device.on("request", lambda request: self._note_request(user_id, request))
        device.on("response", lambda response: self._note_response(user_id, response))
        first = self._nodes[0].sign_in(device, user_id)
        second = device.new_page()
        second.goto(self._nodes[-1].url)
        for tab in (first, second):
            tab.evaluate("window.isFirstPage = true")
        return first, second

    def _note_request(self, user_id, request):
        if found := _DISMISSAL.search(request.url):
            self._ledger.dismissals_asked.add((user_id, found[1]))

    def _note_response(self, user_id, response):
        if response.status >= 400 and response.status != 503:
            self._ledger.surprises.append(f"a tab's {response.url} was answered {response.status}")
        elif response.status == 200 and (found := _DISMISSAL.search(response.url)):
            self._ledger.dismissals_acknowledged.add((user_id, found[1]))
            self._ledger.dismissed_in_tabs += 1
