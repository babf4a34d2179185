"""The dashboard is kept between visits, and an unchanged poll is quick. Neither is ever stale."""

import re

import pytest
from flask import request_started, template_rendered

from noticebar import notify
from noticebar.broadcasts import store
from noticebar.site.accounts import people
from noticebar.site.projects import invites, projects
from tests.support.apps import HELLO
from tests.support.broadcasts import announce_work, publish
from tests.support.databases import only_on


@pytest.fixture
def ada(clock, join):
    visitor = join("ada")
    # The first visit puts a CSRF token in the cookie.
    visitor.page()
    visitor.page()
    return visitor


def is_sent(signal, visitor, *arguments, **options):
    heard = []
    with signal.connected_to(lambda *_, **__: heard.append(True)):
        visitor.get(*arguments, **options)
    return bool(heard)


def assert_as_if_freshly_drawn(visitor, number):
    pages = [visitor.get(path).text for path in ("/", f"/?never-kept={number}")]
    kept, fresh = (re.sub(r'(data-nb-stamp|value|data-csrf)="[^"]*"', "", page) for page in pages)
    assert kept == fresh, number


@only_on("sqlite")
def test_an_unchanged_dashboard_is_not_drawn_again_but_another_users_is(ada, join):
    assert not is_sent(template_rendered, ada, "/")
    assert is_sent(template_rendered, join("grace"), "/")


def test_after_any_write_it_is_as_if_freshly_drawn(ada, join, site_app):
    join("grace")
    writes = [
        lambda: notify("ada", "message", HELLO),
        publish,
        lambda: store.end(store.page().broadcasts[0].id),
        lambda: projects.create("ada", "Thesis"),
        lambda: invites.send("grace", projects.create("grace", "Notes").id, "ada@example.org"),
        lambda: people.set_admin("ada", True),
    ]
    for number, write in enumerate(writes):
        with site_app.app_context():
            write()
        assert_as_if_freshly_drawn(ada, number)


@only_on("sqlite")
def test_as_time_passes_it_is_as_if_freshly_drawn(ada, site_app, clock):
    with site_app.app_context():
        notify("ada", "message", HELLO)
        notify("ada", "message", HELLO, expires_at=clock.after(seconds=45))
        publish(starts_at=clock.after(seconds=15), ends_at=clock.after(minutes=100))
        announce_work(clock)
    for number, seconds in enumerate([7] * 30 + [311] * 50 + [-5000]):
        clock.advance(seconds=seconds)
        assert_as_if_freshly_drawn(ada, number)


@only_on("sqlite")
def test_a_confirmation_shows_once(ada):
    ada.post(ada.create_project() + "/delete")

    assert [len(ada.page().select(".nb-confirmation")) for _ in range(2)] == [1, 0]


def test_only_an_unchanged_poll_of_a_current_sign_in_is_answered_ahead_of_flask(ada, site_app):
    def headers():
        return {"If-None-Match": ada.get("/live").headers["ETag"]}

    before = headers()
    assert ada.get("/live", headers=before).status_code == 304
    assert not is_sent(request_started, ada, "/live", headers=before)

    with site_app.app_context():
        notify("ada", "message", HELLO)
    assert "Hello" in ada.get("/live", headers=before).json["html"]

    latest, cookie = headers(), ada.client.get_cookie("noticebar_session")
    ada.post("/logout")
    ada.client.set_cookie(cookie.key, cookie.value)
    assert ada.get("/live", headers=latest).json["reader"] == ""
