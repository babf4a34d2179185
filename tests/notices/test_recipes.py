"""Each recipe in the manual does its job."""

from types import SimpleNamespace

import pytest
from flask import request

from noticebar.core.runtime import runtime
from noticebar.notices.scheduled_work import send_due
from tests.support.apps import Person
from tests.support.broadcasts import titles_in_bar
from tests.support.docs import code_blocks

PAGE = "docs/recipes.md"


def user(name, org="acme"):
    return SimpleNamespace(id=name.lower(), name=name, email="someone@example.org", org=org)


@pytest.fixture
def app(make_app, tmp_path, clock):
    folder = tmp_path / "noticebar/kinds"
    folder.mkdir(parents=True)
    for name, source in zip(["followed", "terms"], code_blocks(PAGE, "jinja"), strict=True):
        (folder / f"{name}.html").write_text(source)
    app = make_app(NOTICEBAR_TEMPLATES_DIR=tmp_path)
    app.add_url_rule("/billing", "billing", app.view_functions["home"])
    return app


@pytest.fixture
def recipe(app):
    names = {}
    for block in code_blocks(PAGE, "python"):
        exec(block, names)
    return SimpleNamespace(**names)


def banner(person):
    return " ".join(person.page().select_one("[data-notice-banner]").text.split())


def test_maintenance_for_one_customer(recipe, ada):
    runtime().hooks.current_recipient = lambda: recipe.recipient_of(
        user("Ada", request.args["org"])
    )
    recipe.announce_maintenance(), recipe.announce_maintenance()

    assert "read-only from 22:00" in ada.page("/?org=acme").text
    assert "read-only" not in str(ada.page("/?org=other"))
    recipe.maintenance_is_over()
    assert "read-only" not in str(ada.page("/?org=acme"))


def test_an_offer_on_the_billing_page_only(recipe, ada):
    assert "Two months free" in ada.page("/billing").text
    assert titles_in_bar(ada.client) == []


def test_a_reminder_that_can_be_moved_and_cancelled(recipe, ada, grace, clock):
    for name, days in [("Ada", 7), ("Ada", 14), ("Grace", 14)]:
        recipe.remind_of_trial(user(name), clock.after(days=days))
    recipe.on_upgrade(user("Grace"))

    counts = []
    for days in (6, 7, 1):
        clock.advance(days=days)
        send_due()
        counts.append((ada.unread_count(), grace.unread_count()))

    assert counts == [(0, 0), (1, 0), (0, 0)]


def test_followers(recipe):
    for name in ("Ed", "Di", "Cy", "Grace", "Ada", "Ada", "Zed"):
        recipe.on_follow(user(name), user("Mira"))
    recipe.on_unfollow(user("Zed"), user("Mira"))

    shown = banner(Person(runtime().app, "mira"))
    assert "Ada, Grace and 3 others followed you" in shown
    assert "times" not in shown


def test_terms_that_must_be_accepted(app, recipe):
    app.add_url_rule(
        "/terms/accept", "ok", lambda: recipe.on_accept(user("Ada")) or "", methods=["POST"]
    )
    ada = Person(app, "ada")
    recipe.ask_to_accept(user("Ada"))
    assert not ada.dismiss(ada.notices()[0].id)

    ada.client.post(ada.page().select_one("form[action^='/terms/accept']")["action"])

    assert [notice.state for notice in ada.notices()] == ["resolved"]


def test_an_exports_progress_does_not_revive_a_dismissed_notice(recipe, ada):
    seen = []

    def look():
        seen.append([notice.data["progress"] for notice in ada.notices()])

    recipe.run_export(user("Ada"), 7, [look, look, lambda: ada.dismiss(ada.notices()[0].id), look])

    assert seen == [[0], [0.25], []]
    assert [notice.data["title"] for notice in ada.unread()] == ["Your export is ready"]


def test_separate_inboxes_for_each_organisation(recipe, ada):
    runtime().hooks.current_recipient = lambda: recipe.recipient_in(
        request.args["org"], user("Ada")
    )
    recipe.on_invoice("acme", user("Ada"))

    assert "Your invoice is ready" in ada.page("/?org=acme").text
    assert "Your invoice is ready" not in ada.page("/?org=other").text
