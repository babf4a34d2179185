import pytest

from noticebar import erase_user
from noticebar.broadcasts import cookie, store
from noticebar.broadcasts.models import Dismissal
from tests.support.apps import Person, html, rows
from tests.support.broadcasts import (
    announce_work,
    bar_of,
    dismiss_first,
    edit,
    publish,
    submit,
    titles_in_bar,
)
from tests.support.databases import only_on

HTMX = {"HX-Request": "true"}


@pytest.fixture(params=["user", "visitor"])
def browser(request, app):
    return Person(app, "ada").client if request.param == "user" else app.test_client()


def dismissals_in(page):
    return page.select_one("[data-nb-region=dismissals]")


def test_a_dismissal_holds_on_another_device_and_for_nobody_else(app, ada, grace):
    publish()
    form = bar_of(ada.client)[0].form

    assert [submit(ada.client, form).status_code for _ in range(2)] == [303, 303]
    assert titles_in_bar(Person(app, ada.id).client) == []
    assert titles_in_bar(grace.client) == ["Upgrade"]
    assert len(rows(Dismissal)) == 1


def test_the_script_is_answered_with_newer_dismissals(browser):
    publish(audience="everyone")
    token, before = bar_of(browser)[0]["data-nb-showing"], dismissals_in(html(browser.get("/")))

    after = dismissals_in(html(dismiss_first(browser, HTMX)))

    assert after["data-nb-dismissed"] == token
    assert int(after["data-nb-stamp"].split("-")[0]) > int(before["data-nb-stamp"].split("-")[0])


def test_work_returns_once_when_it_starts(browser, clock):
    announce_work(clock, audience="everyone")
    dismiss_first(browser)
    assert bar_of(browser) == []

    clock.advance(hours=3)
    assert titles_in_bar(browser) == ["Upgrade"]
    dismiss_first(browser)
    clock.advance(minutes=59)
    assert bar_of(browser) == []


def test_a_dismissal_applies_to_what_was_seen(browser, clock):
    announce_work(clock, audience="everyone")
    upcoming = bar_of(browser)[0].form
    clock.advance(hours=3)

    submit(browser, upcoming)
    assert titles_in_bar(browser) == ["Upgrade"]
    dismiss_first(browser)
    submit(browser, upcoming)
    assert bar_of(browser) == []


def test_a_revision_cannot_be_dismissed_ahead_of_its_time(ada):
    made = publish()
    submit(ada.client, bar_of(ada.client)[0].form, seen="999999999")

    edit(made, show_again=True)

    assert titles_in_bar(ada.client) == ["Upgrade"]


def test_an_edit_returns_it_if_asked_to_or_if_the_work_moves(ada, clock):
    made = announce_work(clock)
    for change, returns in [
        ({"title": "Reworded"}, False),
        ({"work_ends_at": made.work_ends_at}, False),
        ({"work_ends_at": clock.after(hours=5), "show_again": False}, False),
        ({"work_ends_at": clock.after(hours=6)}, True),
        ({"show_again": True}, True),
        ({"dismissible": False}, True),
    ]:
        if bar_of(ada.client):
            dismiss_first(ada.client)
        edit(made, **change)
        assert bool(bar_of(ada.client)) == returns, change


def test_work_that_is_quietly_put_off_stays_dismissed(ada, clock):
    made = announce_work(clock)
    clock.advance(hours=3)
    dismiss_first(ada.client)

    edit(made, work_starts_at=clock.after(minutes=10), show_again=False)

    assert bar_of(ada.client) == []


def test_open_tabs_learn_again_who_dismissed_one_that_is_brought_back(ada):
    made = publish()
    dismiss_first(ada.client)
    store.end(made.id)
    while_ended = dismissals_in(ada.page())

    edit(made, ends_at=None)

    now = dismissals_in(ada.page())
    assert (while_ended["data-nb-dismissed"], now["data-nb-dismissed"]) == ("", f"{made.id}-0")
    assert now["data-nb-stamp"].split("-")[0] != while_ended["data-nb-stamp"].split("-")[0]


def test_only_a_dismissible_broadcast_in_ones_own_bar_can_be_dismissed(app, ada, clock):
    def status(client, broadcast, seen="0"):
        return client.post(f"/broadcasts/{broadcast.id}/dismiss", data={"seen": seen}).status_code

    assert status(ada.client, publish(audience="admins")) == 404
    assert status(app.test_client(), publish()) == 404
    assert status(ada.client, publish(draft=True)) == 404
    assert status(ada.client, publish(starts_at=clock.after(hours=1))) == 404
    assert status(ada.client, publish(dismissible=False)) == 403
    assert status(ada.client, publish(), seen="9" * 30) == 400
    assert rows(Dismissal) == []


@only_on("sqlite")
def test_a_visitors_dismissal_needs_the_pages_csrf_token(make_app):
    visitor = make_app(WTF_CSRF_ENABLED=True).test_client()
    publish(audience="everyone")
    form = bar_of(visitor)[0].form

    assert submit(visitor, form, csrf_token=None).status_code == 400
    assert submit(visitor, form).status_code == 303


def test_erasing_a_user_erases_their_dismissals(ada):
    publish()
    dismiss_first(ada.client)

    erase_user(ada.id)

    assert rows(Dismissal) == []


@only_on("sqlite")
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_visitors_dismissal_is_a_guarded_cookie_and_no_row(app, scheme):
    visitor, made = app.test_client(), publish(audience="everyone")

    visitor.post(f"{scheme}://localhost/broadcasts/{made.id}/dismiss", data={"seen": "0"})

    kept = visitor.get_cookie(cookie.COOKIE)
    assert (kept.http_only, kept.same_site, kept.secure) == (True, "Lax", scheme == "https")
    assert rows(Dismissal) == []


@only_on("sqlite")
def test_the_cookie_is_bounded_and_forgets_what_has_ended(app):
    visitor = app.test_client()
    made = [publish(audience="everyone") for _ in range(cookie.MAX_DISMISSALS + 1)]

    def remembered_after_dismissing(*broadcasts):
        for each in broadcasts:
            visitor.post(f"/broadcasts/{each.id}/dismiss", data={"seen": "0"})
        return [each for each in made if each.id in visitor.get_cookie(cookie.COOKIE).value]

    assert remembered_after_dismissing(*made) == made[1:]
    store.end(made[9].id)
    assert remembered_after_dismissing(made[0]) == made[:9] + made[10:]


@only_on("sqlite")
@pytest.mark.parametrize("value", ["", '"><script>', "9" * 4000, "1." + "a" * 24 + "-" + "9" * 99])
def test_a_damaged_cookie_is_no_cookie(app, value):
    visitor = app.test_client()
    publish(audience="everyone")
    visitor.set_cookie(cookie.COOKIE, value)

    assert titles_in_bar(visitor) == ["Upgrade"]
    dismiss_first(visitor)
    assert bar_of(visitor) == []


@only_on("sqlite")
def test_what_was_dismissed_before_signing_in_stays_away_in_that_browser(app):
    browser = app.test_client()
    publish(audience="everyone")
    dismiss_first(browser)

    browser.get("/as/ada")

    assert bar_of(browser) == []
