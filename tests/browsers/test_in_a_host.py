"""The main paths, in both browsers, with 200 ms of latency."""

import pytest

from noticebar import notify
from noticebar.preferences.store import preferences_of
from tests.support.databases import only_on
from tests.support.live import publish
from tests.support.processes import wait_until

pytestmark = only_on("sqlite")
BANNER, POPOVER = "[data-notice-banner]", ".nb-popover"


@pytest.fixture
def app(make_app):
    return make_app(WTF_CSRF_ENABLED=True)


@pytest.fixture
def url(app, serve_here, with_latency, user):
    url = with_latency(serve_here(app).url)
    user.opens(f"{url}/as/ada")
    return url


def say(title, **data):
    notify("ada", "message", {"title": title, **data})


def test_pushed_notices_are_read_dismissed_restored_snoozed_and_followed(user, url, ada):
    say("Export", url="/?followed"), say("Reply"), say("Sync")
    user.sees(f"{BANNER} .nb-notice__title", "Sync", "Reply", "Export")
    user.sees("title", "(3) Host")

    user.presses("Dismiss: Sync", times=2)
    user.sees(f"{BANNER} .nb-notice__title", "Reply", "Export")
    user.clicks(".nb-toast button")
    user.sees(f"{BANNER} .nb-notice__title", "Sync", "Reply", "Export")
    user.presses("Mark as read: Sync")
    user.sees("title", "(2) Host")

    user.clicks("[data-unread-count]")
    user.presses("Snooze: Reply", POPOVER)
    user.presses("Snooze for an hour: Reply", POPOVER)
    user.sees(f"{POPOVER} .nb-notice__title", "Export")
    user.clicks(f"{POPOVER} .nb-tabs a:last-child")
    user.sees(f"{POPOVER} .nb-notice__title", "Sync", "Export")
    user.clicks(f"{POPOVER} [data-notice] a")

    wait_until(lambda: ada.unread_count() == 0, "the followed notice to be read")
    user.sees("[data-unread-count='0']:not(:has(+ .nb-popover))", "")


def test_the_bar_and_the_centre_follow_changes_and_preferences_save(user, url):
    user.opens(f"{url}/notifications")
    say("Export")
    publish("Upgrade")
    user.sees("#nb-centre .nb-notice__title", "Export")
    user.waits_for("#nb-announcements")
    user.presses("Dismiss: Upgrade")
    user.sees("[data-broadcast]")

    user.opens(f"{url}/notifications/preferences")
    # On and off again before the first save is answered, and then another.
    user.clicks("[type=checkbox][name='in_app:general']", times=2)
    user.sees("[data-nb-saved]", "Saved")
    user.sees(".nb-busy")
    assert preferences_of("ada").categories["general"].in_app
    user.clicks("[type=checkbox][name='in_app:general']")
    wait_until(lambda: not preferences_of("ada").categories["general"].in_app, "the save")
