"""Each form, double-clicked on a slow network, acts once and shows its own confirmation."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from playwright.sync_api import expect

from noticebar.api import keys
from noticebar.site.accounts import people
from noticebar.site.database import db
from noticebar.site.models import Project, SignIn
from tests.support.apps import html
from tests.support.browser import open_tab
from tests.support.clicks import answers_held, centre_of
from tests.support.processes import wait_until
from tests.support.site import PASSWORD


def double_click(tab, name, then, /, **typed):
    for field, text in typed.items():
        tab.locator(f"main [name={field}]").fill(text)
    place = centre_of(tab.get_by_role("button", name=name).last)
    with answers_held(tab):
        for pressed in (0, 100):
            tab.mouse.click(*place, delay=pressed)
    expect(tab.get_by_text(then).first).to_be_visible()
    tab.wait_for_load_state()
    expect(tab.locator(".nb-error, main [role=alert], .nb-toast.nb-level-error")).to_have_count(0)


@pytest.mark.parametrize("javascript", [True, False])
def test_every_form_acts_once(make_site, new_device, javascript):
    site = make_site().serve()
    link = wait_until(lambda: re.search(r"http\S+/setup\S+", site.server.output()))[0]
    ada = open_tab(new_device(java_script_enabled=javascript), link)
    account = {"email": "ada@example.org", "password": PASSWORD}
    double_click(ada, "Create account", "You are this site's admin.", **account)

    ada.goto(f"{site.url}/admin/keys")
    double_click(ada, "Create key", "“Billing” is ready", name="Billing")
    with site.app():
        assert keys.matching(ada.get_by_label("Your new key").input_value()) == keys.active() != []
    ada.get_by_label("Revoke Billing").click()
    double_click(ada, "Revoke this key", "“Billing” is revoked.")

    ada.goto(f"{site.url}/admin/people")
    double_click(ada, "Add person", "A link for grace", email="grace@example.org")
    for button, then in [("Make an admin", "grace is now an admin."), ("Issue a", "A link for")]:
        ada.goto(f"{site.url}/admin/people")
        ada.get_by_label("Manage grace").click()
        double_click(ada, button, then)
    link = ada.locator(".nb-copy").inner_text()
    grace = open_tab(new_device(java_script_enabled=javascript), link)
    double_click(grace, "Set password", "Your password is set.", password=PASSWORD)

    ada.goto(f"{site.url}/projects/new")
    double_click(ada, "Create project", "The project is created.", name="Thesis")
    project = ada.url
    with site.app():
        assert db.session.scalars(sa.select(Project.name)).all() == ["Thesis"]
    ada.goto(f"{project}/rename")
    double_click(ada, "Rename", "The project is renamed.", name="Book")

    def invite():
        ada.goto(project)
        double_click(ada, "Invite", "grace@example.org is invited.", email="grace@example.org")
        grace.goto(site.url)

    invite()
    double_click(ada, "Revoke", "The invitation is revoked.")
    invite()
    double_click(grace, "Decline", "You have declined the invitation to Book.")
    invite()
    double_click(grace, "Join project", "You have joined Book.")
    grace.goto(project)
    double_click(grace, "Leave project", "You have left the project.")
    invite()
    double_click(grace, "Accept", "You have joined Book.")
    ada.goto(project)
    double_click(ada, "Remove grace", "They are no longer in this project.")
    ada.goto(f"{project}/delete")
    double_click(ada, "Delete project", "Book is deleted.")

    with site.app():
        grace_id = people.with_email("grace@example.org").id
    ada.goto(f"{site.url}/admin/people/remove?user={grace_id}")
    double_click(ada, "Remove", "grace is removed.")

    ada.goto(f"{site.url}/account/password")
    passwords = {"current_password": PASSWORD, "password": "a newer password"}
    double_click(ada, "Change password", "Your password is changed", **passwords)
    ada.get_by_role("button", name="Account").click()
    double_click(ada, "Sign out", "You are signed out.")
    double_click(ada, "Sign in", "No projects yet", **account | {"password": "a newer password"})
    with site.app():
        assert db.session.scalar(sa.select(sa.func.count(SignIn.user_id))) == 1


def test_a_form_sent_to_several_workers_at_once_acts_once(make_site, database_url):
    site = make_site(database_url=database_url, database_wait_seconds=60)
    site.add_user("admin", admin=True)
    browser = site.serve("--workers", "2").http_session("admin")
    url = f"{site.url}/admin/people"
    hidden = html(browser.get(url)).select("main form.nb-card [type=hidden]")
    form = {field["name"]: field["value"] for field in hidden} | {"email": "grace@example.org"}

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: browser.post(url, form), range(8)))

    [link] = {html(answer).select_one(".nb-copy").text for answer in answers}
    assert browser.get(link).ok
