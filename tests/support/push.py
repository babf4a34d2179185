"""A local push service, and a Chromium whose subscriptions are at it."""

import json
import shutil
import threading
from collections import defaultdict, deque

import pytest
from playwright.sync_api import expect

from noticebar.channels.push import devices, local_service
from noticebar.channels.push.subscription import Subscription
from tests.support.browser import DESKTOP, close_device

HANG = object()

# Only the subscription is a stand-in, since a real one needs the vendor's service.
_SUBSCRIBING = """subscriptions => {
  if (!window.PushManager) return;
  const current = () => {
    const json = subscriptions[localStorage.subscribed];
    const unsubscribe = async () => delete localStorage.subscribed;
    return json ? {...json, toJSON: () => json, unsubscribe} : null;
  };
  PushManager.prototype.getSubscription = async () => current();
  PushManager.prototype.subscribe = async ({applicationServerKey}) => {
    localStorage.serverKey = applicationServerKey;
    localStorage.subscribed = localStorage.last = Number(localStorage.last ?? -1) + 1;
    return current();
  };
}"""

# Listing notifications while one is being shown makes Chromium lose track of it. A page lists them
# whenever its state changes, so it takes turns with deliver().
_LISTING_IN_TURN = """if (window.ServiceWorkerRegistration) {
  const {prototype} = ServiceWorkerRegistration, list = prototype.getNotifications;
  prototype.getNotifications = function () {
    return navigator.locks.request("notifications", () => list.call(this));
  };
}"""
_TURN_UNTIL_SHOWN = """scope => new Promise(hasTurn => {
  window.isShown = navigator.locks.request("notifications", () => new Promise(shown => {
    new BroadcastChannel(scope).onmessage = shown;
    hasTurn();
  }));
})"""


class StandIn:
    """It takes every message, apart from those for which `answers[device]` holds an answer."""

    def __init__(self):
        self.answers = defaultdict(deque)
        self.requests, self.received = [], []
        self._stopping = threading.Event()
        self._server = local_service.PushService(self._answer)
        self.origin = self._server.origin

    def _answer(self, push):
        self.requests.append(push)
        if not self.answers[push.device]:
            self.received.append(push)
            return 201, {}
        if (answer := self.answers[push.device].popleft()) is HANG:
            self._stopping.wait()
            answer = 500
        return answer if isinstance(answer, tuple) else (answer, {})

    def subscription(self, device):
        return local_service.subscription(self.origin, device)

    def add_device(self, user_id, device="laptop"):
        subscription = Subscription.model_validate(self.subscription(device))
        return devices.add(user_id, subscription, site="app.example.org")[0]

    def titles(self, device="laptop"):
        return [push.payload["title"] for push in self.received if push.device == device]

    def stop(self):
        self._stopping.set()
        self._server.stop()


@pytest.fixture
def push_service():
    service = StandIn()
    yield service
    service.stop()


def subscribe_at(context, push_service):
    subscriptions = [push_service.subscription(f"browser-{number}") for number in range(3)]
    context.add_init_script(f"({_SUBSCRIBING})({json.dumps(subscriptions)})")
    context.add_init_script(_LISTING_IN_TURN)


@pytest.fixture
def push_browser(browser, push_service, tmp_path):
    """A context that allows notifications, which a private one cannot."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    context = browser.browser_type.launch_persistent_context(
        tmp_path / "profile",
        # The headless shell that Playwright prefers has no notifications.
        **({"executable_path": path} if path else {"channel": "chromium"}),
        permissions=["notifications"],
        viewport=DESKTOP,
    )
    subscribe_at(context, push_service)
    errors = []
    context.on("weberror", lambda event: errors.append(str(event.error)))
    yield context
    close_device(context)
    assert errors == []


def turn_on(tab):
    tab.get_by_role("button", name="Turn on push").click()
    expect(tab.get_by_text("This device", exact=True).filter(visible=True)).to_be_visible()
    # The page was replaced, and its form has a script of its own.
    expect(tab.locator("[data-nb-saving]")).to_be_attached()


def _worker(tab):
    return [each for each in tab.context.service_workers if "worker.js" in each.url][-1]


def deliver(tab, push):
    """Hand the real worker what the service decrypted, as the browser would."""
    scope = _worker(tab).evaluate("registration.scope")
    session, found = tab.context.new_cdp_session(tab), {}
    session.on(
        "ServiceWorker.workerRegistrationUpdated",
        lambda event: found.update({each["scopeURL"]: each for each in event["registrations"]}),
    )
    session.send("ServiceWorker.enable")
    while scope not in found:
        tab.evaluate("0")
    message = {
        "origin": tab.evaluate("origin"),
        "registrationId": found[scope]["registrationId"],
        "data": json.dumps(push.payload),
    }
    tab.evaluate(_TURN_UNTIL_SHOWN, scope)
    session.send("ServiceWorker.deliverPushMessage", message)
    tab.evaluate("isShown.then(() => 0)")


def shown(tab):
    """The title and body of each notification."""
    return _worker(tab).evaluate(
        "async () => (await registration.getNotifications()).map(n => [n.title, n.body]).sort()"
    )


def click(tab):
    """Click the one notification, and give the address that opens.

    No tool can click a real one, and only a real click may open a window.
    """
    return _worker(tab).evaluate("""async () => {
      const [notification] = await registration.getNotifications();
      let opened, done;
      clients.openWindow = async (url) => { opened = url; };
      const event = new NotificationEvent("notificationclick", {notification});
      event.waitUntil = (promise) => { done = promise; };
      self.dispatchEvent(event);
      await done;
      return opened;
    }""")
