import re

from playwright.sync_api import expect

from noticebar import notify
from noticebar.broadcasts import store
from noticebar.site.accounts import people
from noticebar.site.projects import invites, projects
from tests.support.browser import PHONE, assert_accessible, open_tab, wait_until_live
from tests.support.clicks import click_and_load
from tests.support.processes import wait_until
from tests.support.site import PASSWORD

HOSTILE = "<img src=x onerror=alert(1)>{{7*7}}"


def press(tab, name):
    tab.get_by_role("button", name=name).first.click()


def go(tab, name, role="button"):
    click_and_load(tab.get_by_role(role, name=name).first)


def expect_confirmation(tab, text):
    """It comes with a new copy of the page, which may be later than the push to other tabs."""
    expect(tab.get_by_text(text)).to_be_visible()


def open_project(tab, name):
    click_and_load(tab.locator("#project-list").get_by_role("link", name=name))


def create_project(tab, name):
    go(tab, "New project", "link")
    tab.get_by_label("Name").fill(name)
    go(tab, "Create project")


def invite(tab, name):
    tab.get_by_label("E-mail").fill(f"{name}@example.org")
    tab.get_by_role("button", name="Invite", exact=True).click()
    expect_confirmation(tab, f"{name}@example.org is invited.")


def expect_invitation(tabs, name):
    for tab in tabs:
        expect(tab.locator("[data-notice]")).to_contain_text(f"Ada invited you to {name}")
        expect(tab.locator("#invitations strong")).to_have_text(name)


def expect_no_invitation(tabs):
    for tab in tabs:
        expect(tab.locator("[data-notice], #invitations")).to_have_count(0)


def test_an_invitation_comes_and_goes_in_every_tab_of_its_user_alone(site, new_device):
    ada, outsider = site.sign_in(new_device(), "ada"), site.sign_in(new_device(), "admin")
    laptop = new_device()
    tabs = [site.sign_in(laptop, "grace"), open_tab(laptop, site.url)]
    for tab in [*tabs, outsider]:
        wait_until_live(tab)

    create_project(ada, HOSTILE)
    invite(ada, "grace")
    expect_invitation(tabs, HOSTILE)
    expect_no_invitation([outsider])
    assert HOSTILE in laptop.request.get(f"{site.url}/notifications").text().replace(
        "&lt;", "<"
    ).replace("&gt;", ">")
    expect(tabs[0].locator("img")).to_have_count(0)
    assert_accessible(ada)

    press(ada, "Revoke")
    expect_confirmation(ada, "The invitation is revoked.")
    expect_no_invitation(tabs)

    invite(ada, "grace")
    go(ada, "Rename", "link")
    ada.get_by_label("Name").fill("Thesis")
    go(ada, "Rename")
    expect_invitation(tabs, "Thesis")

    go(tabs[0], "Join project")
    expect_no_invitation(tabs)
    for tab in tabs:
        expect(tab.locator("#project-list")).to_contain_text("Thesis")

    press(tabs[0], "Account")
    go(tabs[0], "Sign out")
    expect(tabs[1].get_by_role("heading", name="Sign in")).to_be_visible()
    tabs[1].wait_for_load_state()


def test_open_pages_follow_their_project_and_keep_what_is_being_typed(site, new_device):
    with site.app():
        project_id = projects.create("ada", "Thesis").id
        invites.answer(
            "admin", invites.send("ada", project_id, "admin@example.org").token, "accepted"
        )
        invites.send("ada", project_id, "grace@example.org")
    ada, member, grace = (site.sign_in(new_device(), name) for name in ("ada", "admin", "grace"))
    dashboard = open_tab(member.context, site.url)
    for tab in (ada, member):
        open_project(tab, "Thesis")
    for tab in (ada, member, grace, dashboard):
        wait_until_live(tab)
    ada.get_by_label("E-mail").fill("half-typed")

    press(grace, "Accept")
    expect(grace.locator(".nb-toast")).to_contain_text("You have joined Thesis.")
    for tab in (ada, member):
        expect(tab.get_by_label("Members").locator("strong")).to_have_text(
            ["Ada", "Admin", "Grace"]
        )
    expect(ada.get_by_label("E-mail")).to_have_value("half-typed")

    open_project(grace, "Thesis")
    wait_until_live(grace)
    press(ada, "Remove Grace")
    expect_confirmation(ada, "They are no longer in this project.")
    expect(grace.get_by_role("heading", name="no longer open to you")).to_be_visible()
    expect(grace.get_by_text("ada@example.org")).to_have_count(0)
    expect(member.get_by_label("Members").locator("strong")).to_have_text(["Ada", "Admin"])

    go(ada, "Delete", "link")
    go(ada, "Delete project")
    expect(member.get_by_role("heading", name="no longer open to you")).to_be_visible()
    expect(dashboard.get_by_text("No projects yet")).to_be_visible()
    expect(dashboard.locator("[data-notice]")).to_contain_text("Ada deleted Thesis")


def test_a_tab_follows_whoever_is_signed_in_and_a_removed_person_is_signed_out(site, new_device):
    with site.app():
        project_id = projects.create("grace", "Notes").id
    device = new_device()
    first = site.sign_in(device, "ada")
    wait_until_live(first)
    second = open_tab(device, site.url)
    press(second, "Account")
    go(second, "Sign out")
    expect(first.get_by_role("heading", name="Sign in")).to_be_visible()

    # A browser can hang if it is closed while a tab reloads, so only the first is left to do that.
    expect(second.get_by_role("heading", name="Sign in")).to_be_visible()
    second.close()
    wait_until_live(first)
    site.sign_in(device, "grace").close()
    first.bring_to_front()
    expect(first.get_by_role("button", name="Account: Grace")).to_be_visible()
    wait_until_live(first)

    first.goto(f"{site.url}/projects/{project_id}")
    wait_until_live(first)
    with site.app():
        people.remove("grace")
    expect(first.get_by_role("heading", name="Sign in")).to_be_visible()
    first.wait_for_load_state()


def test_offline_a_button_says_so_and_the_page_stays(site, new_device):
    with site.app():
        invites.send("ada", projects.create("ada", "Thesis").id, "grace@example.org")
    tab = site.sign_in(new_device(), "grace")
    wait_until_live(tab)
    tab.context.set_offline(True)

    for button in ("Join project", "Accept"):
        tab.locator(".nb-toast").evaluate_all("toasts => toasts.forEach(toast => toast.remove())")
        press(tab, button)
        expect(tab.locator(".nb-toast")).to_be_visible()
        expect(tab.locator("#invitations strong")).to_have_text("Thesis")

    tab.context.set_offline(False)
    press(tab, "Join project")
    expect(tab.get_by_text("You have joined Thesis.")).to_be_visible()


def test_from_the_set_up_link_to_a_shared_project_with_javascript_off(make_site, new_device):
    site = make_site().serve()
    link = wait_until(lambda: re.search(r"http\S+/setup\S+", site.server.output()))[0]
    ada = open_tab(new_device(java_script_enabled=False), link)
    for label, text in [("Name", "Ada"), ("E-mail", "ada@example.org"), ("Password", PASSWORD)]:
        ada.get_by_label(label).fill(text)
    go(ada, "Create account")
    for name in ("Notes", "Thesis"):
        go(ada, "Projects", "link")
        create_project(ada, name)
        invite(ada, "grace")
    press(ada, "Account")
    go(ada, "People", "link")
    ada.get_by_label("E-mail").fill("grace@example.org")
    go(ada, "Add person")

    grace = open_tab(new_device(java_script_enabled=False), ada.locator(".nb-copy").inner_text())
    grace.get_by_label("New password").fill(PASSWORD)
    go(grace, "Set password")
    go(grace, "Join project: Ada invited you to Thesis")
    go(grace, "Dismiss")

    expect(grace.locator("[data-notice]")).to_have_count(0)
    expect(grace.locator("#project-list")).to_contain_text("Thesis")
    expect(grace.locator("#invitations")).to_contain_text("Notes")


def test_the_pages_suit_a_phone_a_keyboard_and_a_screen_reader(site, new_device):
    with site.app():
        projects.create("admin", "Thesis")
        invites.send("ada", projects.create("ada", "Compiler notes").id, "admin@example.org")
        notify("admin", "message", {"title": "Hello"})
        words = {"title": "Upgrade tonight", "message": "Projects are read-only from ten."}
        store.create(store.NewBroadcast(**words, audience="everyone"))
    device = new_device(viewport=PHONE)
    tab = site.sign_in(device, "admin")
    wait_until_live(tab)

    expect(tab.get_by_role("link", name="Thesis")).to_be_in_viewport(ratio=1)
    for control in tab.locator(":is(header, #projects) :is(a, button):visible").all():
        box = control.bounding_box()
        assert min(box["width"], box["height"]) >= 44, control.inner_text()
    tab.keyboard.press("Tab")
    expect(tab.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    assert_accessible(tab)

    tab.set_viewport_size(PHONE)
    tab.get_by_role("button", name="Account").press("Enter")
    tab.keyboard.press("Tab")
    expect(tab.get_by_role("link", name="Broadcasts")).to_be_focused()
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("button", name="Sign out")).to_be_hidden()

    for path in ["/admin/people", "/account/password", "/nowhere"]:
        tab.goto(site.url + path)
        assert_accessible(tab)
    device.clear_cookies()
    tab.goto(site.url)
    expect(tab.locator("[data-broadcast]")).to_contain_text("Upgrade tonight")
    assert_accessible(tab)
