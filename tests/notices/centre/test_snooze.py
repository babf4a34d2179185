from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from noticebar import resolve
from noticebar.core.runtime import runtime
from noticebar.notices import listing
from noticebar.notices.days import Calendar
from noticebar.notices.models import notices
from noticebar.notices.snoozing import Snooze, wakes_at
from tests.support.apps import html, rows
from tests.support.databases import only_on
from tests.support.forms import HTMX, press, titles
from tests.support.mail import save_profile

SNOOZED = "/notifications?show=snoozed"


@pytest.mark.parametrize(
    ("snooze", "zone", "now", "wakes"),
    [
        ("hour", "Europe/Paris", "2031-10-26T02:30+02:00", "2031-10-26T02:30+01:00"),
        ("tomorrow", "Europe/Paris", "2031-03-29T23:59+01:00", "2031-03-30T09:00+02:00"),
        ("tomorrow", "Asia/Tokyo", "2031-03-04T20:00Z", "2031-03-06T09:00+09:00"),
        ("next-week", "UTC", "2031-03-03T08:00Z", "2031-03-10T09:00Z"),
        ("next-week", "America/Los_Angeles", "2031-03-10T01:00Z", "2031-03-10T09:00-07:00"),
    ],
)
def test_a_snooze_ends_by_the_readers_clock(snooze, zone, now, wakes):
    calendar = Calendar(datetime.fromisoformat(now), ZoneInfo(zone))

    assert wakes_at(Snooze(snooze), calendar) == datetime.fromisoformat(wakes)


def test_a_snoozed_notice_leaves_banner_bell_and_lists_then_comes_back(clock, ada, send):
    send()
    press(ada, ada.page("/notifications"), "Snooze for an hour")

    def where():
        paths = ("/", "/notifications", "/notifications?show=unread", SNOOZED)
        return [path for path in paths if titles(ada.page(path))], ada.unread_count()

    clock.advance(minutes=59)
    assert where() == ([SNOOZED], 0)
    assert "back today at 13:00" in ada.page(SNOOZED).text
    clock.advance(minutes=1)
    assert where() == (["/", "/notifications", "/notifications?show=unread"], 1)


def test_what_was_resolved_or_expired_meanwhile_does_not_come_back(clock, ada, send):
    send(key="k")
    send(expires_at=clock.after(minutes=10))
    for notice in ada.page("/notifications").select("[data-notice]"):
        press(ada, notice, "Snooze for an hour")
    resolve("k", user_id=ada.id)
    clock.advance(minutes=10)
    assert titles(ada.page(SNOOZED)) == []

    clock.advance(hours=1)
    assert ada.unread_count() == 0


def test_a_snoozed_notice_can_be_woken_early(clock, ada, send):
    send()
    press(ada, ada.page("/notifications"), "Snooze until next week")
    assert titles(ada.page(SNOOZED + "&category=reviews")) == []
    press(ada, ada.page(SNOOZED + "&category=general"), "Wake now")

    assert (titles(ada.page()), titles(ada.page(SNOOZED))) == (["Hello"], [])


@only_on("sqlite")
@pytest.mark.parametrize(("saved", "hours"), [(None, 12), ("Europe/Paris", 20)])
def test_morning_is_in_the_saved_zone_or_else_the_browsers(clock, ada, send, saved, hours):
    save_profile(ada.id, timezone=saved)
    send()
    popover = ada.page("/notifications/popover?zone=Asia/Tokyo")
    ada.client.delete_cookie("noticebar_zone")
    answer = html(press(ada, popover, "Snooze until tomorrow", headers=HTMX))

    assert answer.select_one(".nb-toast").text == "Snoozed until tomorrow at 09:00."
    assert rows(notices)[0].snoozed_until == clock.after(hours=hours)


def test_woken_notices_return_on_top_and_page_like_any_other(clock, ada, send):
    for title in ("First", "Second"):
        send(title)
        press(ada, ada.page("/notifications"), "Snooze until tomorrow")
    for number in range(11):
        send(f"Newer {number}")
    clock.advance(days=1)
    send("Newest")

    on_top = ["Newest", "First", "Second"]
    assert titles(ada.page()) == titles(ada.page("/notifications"))[:3] == on_top
    listed, before = [], None
    with runtime().database.read() as connection:
        for _ in range(14):
            (notice,), before = listing.page(connection, ada.id, clock.now, before=before, size=1)
            listed.append(notice.data["title"])
    assert (listed[:3], len(set(listed)), before) == (on_top, 14, None)


def test_a_notice_that_is_woken_early_returns_on_top(clock, ada, send):
    send("Snoozed")
    press(ada, ada.page("/notifications"), "Snooze for an hour")
    for number in range(11):
        send(f"Newer {number}")
    press(ada, ada.page(SNOOZED), "Wake now")

    assert titles(ada.page())[0] == titles(ada.page("/notifications"))[0] == "Snoozed"
