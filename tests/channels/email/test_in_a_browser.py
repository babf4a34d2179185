from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from noticebar import notify
from noticebar.core import clock
from noticebar.notices.kinds import all_kinds
from tests.support.browser import assert_accessible, open_tab
from tests.support.clicks import click_and_load
from tests.support.processes import free_port, wait_until
from tests.support.site import add_user

INVITE = {"userName": "Grace", "projectName": "Compiler notes", "projectId": "7", "token": "nb_x"}


def test_serve_mails_a_digest_and_the_pages_about_it_work(make_site, mail_server, new_device):
    port = free_port()
    url = f"http://127.0.0.1:{port}/tools/notices"
    site = make_site(**mail_server.settings() | {"public_url": url})
    mail_server.answers["grace@example.org"] = "550 5.1.1 No such user here"
    with clock.read_from(lambda: datetime.now(UTC) - timedelta(days=2)), site.app():
        add_user("ada"), add_user("grace"), add_user("admin", admin=True)
        notify("ada", "notification_project_invite", INVITE, key="project-invite-7")
        notify("ada", "dropbox_unlinked_because_full", key="dropbox-unlinked")
        for user_id in ("ada", "ada", "grace"):
            reply = {"title": "Lin replied", "body": "Section 3 reads well now.", "url": url}
            notify(user_id, "message", reply, group_key="reply:17")
        kinds = list(all_kinds())
    site.serve(port=port)
    (mail,) = wait_until(mail_server.mails, "the digest")

    # The mail, and its way out and back, for a visitor without JavaScript.
    reader = new_device().new_page()
    reader.set_content(mail.html)
    assert_accessible(reader)
    link = reader.get_by_role("link", name="Unsubscribe").get_attribute("href")
    assert_accessible(open_tab(new_device(), link))
    visitor = open_tab(new_device(java_script_enabled=False), link)
    visitor.get_by_role("button", name="Unsubscribe").click()
    visitor.get_by_role("button", name="Turn e-mail back on").click()
    expect(visitor.get_by_role("heading", level=1)).to_have_text("E-mail is on again")

    # The delivery log, by keyboard.
    tab = site.sign_in(new_device(), "admin")
    wait_until(lambda: "Refused" in tab.request.get(f"{url}/admin/log").text(), "the refusal")
    tab.goto(f"{url}/admin/log")
    tab.get_by_label("User", exact=True).fill(" Grace@Example.org")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    expect(tab.get_by_role("heading", name="This user")).to_be_visible()
    assert_accessible(tab)
    mail_server.answers.clear()
    tab.get_by_role("button", name="Retry").press("Enter")
    expect(tab.get_by_text("1 mail is back in the outbox.")).to_be_visible()
    tab.get_by_label("Send a test mail to").press("Enter")
    wait_until(lambda: len(mail_server.mails()) == 3, "the retry and the test mail")

    # The gallery: styled under the site's CSP, and inert.
    click_and_load(tab.get_by_role("link", name="Kinds"))
    expect(tab.locator("[data-kind]")).to_have_count(len(kinds))
    invite = tab.locator("[data-kind=notification_project_invite]")
    invite.scroll_into_view_if_needed()
    card = invite.frame_locator("iframe").locator("table")
    expect(card).to_contain_text("Grace invited you")
    expect(card).to_have_css("border-radius", "10px")
    dismiss = invite.locator("[aria-label^=Dismiss]")
    dismiss.focus()
    expect(dismiss).not_to_be_focused()
    assert_accessible(tab)
