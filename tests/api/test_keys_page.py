from playwright.sync_api import expect

from noticebar.api import keys
from tests.support.api import problem
from tests.support.browser import assert_accessible, open_tab
from tests.support.databases import only_on

pytestmark = only_on("sqlite")


def test_an_admin_creates_copies_and_revokes_a_key(serve_host, new_device, api):
    server = serve_host()
    tab = open_tab(
        new_device(permissions=["clipboard-read", "clipboard-write"]), f"{server.url}/as/admin"
    )
    tab.goto(f"{server.url}/admin/keys")

    tab.get_by_label("Name", exact=True).fill("Billing")
    tab.keyboard.press("Enter")
    expect(tab.get_by_label("Your new key")).to_be_focused()
    tab.get_by_role("button", name="Copy").click()
    expect(tab.get_by_role("button", name="Copied")).to_be_visible()
    api.key = tab.evaluate("navigator.clipboard.readText()")
    assert api.send().status_code == 201
    assert_accessible(tab)

    tab.reload()
    expect(tab.get_by_label("Your new key")).to_have_count(0)
    assert [key.name for key in keys.active()] == ["Billing", "Tests"]

    without_script = new_device(
        java_script_enabled=False, storage_state=tab.context.storage_state()
    )
    tab = open_tab(without_script, f"{server.url}/admin/keys")
    tab.get_by_label("Revoke Billing").press("Enter")
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("“Billing” is revoked.")).to_be_visible()
    problem(api.send(), 401)
