"""examples/django and examples/fastapi, as a browser that blocks third-party cookies sees them."""

import json
import re
import sys
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
import requests
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from noticebar import notify
from noticebar.api import keys
from noticebar.channels.push import devices
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.testing import run_background_work
from tests.support import push
from tests.support.browser import (
    DESKTOP,
    assert_accessible,
    close_device,
    open_tab,
    wait_for_preferences,
    wait_until_idle,
    wait_until_live,
)
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.embedding import SECRET
from tests.support.live import publish
from tests.support.mail import work
from tests.support.nginx import Nginx
from tests.support.processes import (
    ROOT,
    clean_environment,
    free_port,
    is_listening,
    program,
    wait_until,
)

EXAMPLES = ROOT / "examples"
_BLOCK_THIRD_PARTY_COOKIES = {"profile": {"cookie_controls_mode": 1}}


@pytest.fixture
def start_example(make_site_app, serve_here, start_server, mail_server, tmp_path):
    """Each behind nginx with a certificate of its own: localhost embeds 127.0.0.1."""

    def start(name, **config):
        ours, theirs = (Nginx(start_server, tmp_path / each) for each in ("ours", "theirs"))
        url, port = f"https://localhost:{theirs.port}", free_port()
        settings = {
            "NOTICEBAR_PUBLIC_URL": ours.root_url,
            "NOTICEBAR_TRUSTED_PROXIES": "127.0.0.1",
            "NOTICEBAR_EMBED_ORIGINS": url,
            "NOTICEBAR_TOKEN_SECRET": SECRET,
            "NOTICEBAR_TEMPLATES_DIR": EXAMPLES / "django" / "noticebar-templates",
        }
        app = make_site_app(**mail_server.config() | settings | config)
        stack.enter_context(app.app_context())
        ours.at_root(_listening_at(int(serve_here(app).url.rpartition(":")[2])))
        env = clean_environment(url=ours.root_url, token_secret=SECRET, api_key=keys.add(name))
        env |= {"PORT": str(port), "SECRET_KEY": "k" * 50, "REQUESTS_CA_BUNDLE": ours.authority}
        start_server([sys.executable, EXAMPLES / name / "app.py"], port, env=env, cwd=tmp_path)
        theirs.at_root(_listening_at(port))
        return SimpleNamespace(url=url, noticebar=ours.root_url)

    with ExitStack() as stack:
        yield start


def _listening_at(port):
    return SimpleNamespace(server=SimpleNamespace(port=port))


@pytest.fixture
def strict_device(browser, tmp_path):
    """A browser profile that blocks third-party cookies. Errors and CSP reports fail the test."""
    settings = tmp_path / "profile" / "Default" / "Preferences"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps(_BLOCK_THIRD_PARTY_COOKIES))
    device = browser.browser_type.launch_persistent_context(
        tmp_path / "profile",
        executable_path=program("chromium"),
        args=["--ignore-certificate-errors"],
        viewport=DESKTOP,
    )
    errors, said = [], []
    device.on("weberror", lambda event: errors.append(str(event.error)))
    device.on("console", lambda message: said.append(message.text))
    yield device
    close_device(device)
    assert errors + [text for text in said if "Content Security Policy" in text] == []


def sign_in(device, url, name):
    tab = open_tab(device, url)
    tab.get_by_label("Name").fill(name)
    tab.get_by_label("Password").fill("example")
    tab.keyboard.press("Enter")
    expect(tab.locator("[data-unread-count]")).to_be_visible()
    wait_until_live(tab)
    return tab


def submit(tab, label, text):
    tab.get_by_label(label).fill(text)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")


@only_on("sqlite")
def test_django_asks_for_approval_and_the_button_gives_it(start_example, strict_device, new_device):
    site = start_example("django")
    probe = {"name": "probe", "value": "1", "sameSite": "None", "secure": True}
    strict_device.add_cookies([probe | {"url": site.noticebar}])
    with strict_device.expect_event(
        "response", lambda got: got.url.endswith("/embed.js")
    ) as script:
        grace = sign_in(strict_device, site.url, "grace")
    assert "cookie" not in script.value.request.all_headers()
    ada = sign_in(new_device(ignore_https_errors=True), site.url, "ada")

    publish("Close the books", tags=["staff"])
    submit(ada, "What was it for?", "Train to Leeds")
    expect(grace.locator("noticebar-bar")).to_contain_text("Close the books")
    expect(grace.locator("noticebar-banner")).to_contain_text("Train to Leeds")
    assert_accessible(grace)
    grace.locator("noticebar-banner").get_by_role("button", name="Approve").dblclick()

    expect(ada.locator("noticebar-banner [data-notice]")).to_contain_text("Approved: Train")
    expect(ada.locator("[data-broadcast]")).to_have_count(0)
    expect(grace.get_by_text("Approved", exact=True)).to_be_visible()
    grace.locator("[data-unread-count='0']").click()
    grace.get_by_role("link", name="See all notifications").click()
    expect(grace).to_have_url(f"{site.url}/notifications")
    expect(grace.locator("noticebar-centre [data-state=resolved]")).to_be_visible()
    grace.get_by_role("link", name="Preferences").click()
    expect(grace).to_have_url(f"{site.url}/settings")
    wait_for_preferences(grace)
    grace.get_by_role("radiogroup", name="Expenses").get_by_label("Weekly").check()
    expect(grace.locator("[data-nb-saved]")).to_have_text("Saved")
    grace.reload()
    wait_for_preferences(grace)
    expect(grace.get_by_role("radiogroup", name="Expenses").get_by_label("Weekly")).to_be_checked()
    assert_accessible(grace)


@only_on("sqlite")
def test_fastapi_groups_posts_and_a_mute_is_undone(start_example, strict_device, new_device):
    site = start_example("fastapi")
    grace = sign_in(strict_device, site.url, "grace")
    ada = sign_in(new_device(ignore_https_errors=True), site.url, "ada")

    publish("Maintenance tonight")
    for text in ("Lunch?", "At noon"):
        submit(ada, "What is new?", text)
    expect(grace.locator("noticebar-bar")).to_contain_text("Maintenance tonight")
    expect(grace.locator("noticebar-banner [data-count='2']")).to_contain_text("At noon")
    grace.goto(f"{site.url}/notifications")
    wait_for_preferences(grace)
    grace.get_by_role("button", name="Snooze or mute").click()
    grace.get_by_role("button", name="Mute this group").click()
    expect(grace.locator(".nb-toast")).to_contain_text("Muted.")
    grace.locator("noticebar-centre").get_by_role("link", name="Preferences").click()
    unmute = grace.locator("noticebar-preferences").get_by_role("button", name="Unmute: Ada posted")
    expect(unmute).to_be_visible()
    wait_for_preferences(grace)
    assert_accessible(grace)
    unmute.click()
    expect(grace.locator(".nb-toast")).to_have_text("The group is unmuted.")
    expect(unmute).to_have_count(0)

    grace.get_by_role("button", name="Sign out").click()
    grace.wait_for_url("**/sign-in")
    wait_until_live(grace)
    expect(grace.locator("[data-notice], [data-broadcast]")).to_have_count(0)


@only_on("sqlite")
def test_every_link_in_a_digest_works_for_a_user_with_no_account(
    start_example, strict_device, new_device, mail_server
):
    site = start_example("django")
    work()
    grace = sign_in(strict_device, site.url, "grace")
    submit(sign_in(new_device(ignore_https_errors=True), site.url, "ada"), "What was", "Train")
    notify("2", "message", {"title": "Choose your mail", "url": "/settings"})
    later = datetime.now(UTC) + timedelta(days=1, minutes=1)
    work()
    with clock.read_from(lambda: later):
        work()
    [mail] = mail_server.mails()
    links = {
        a.text.strip(): a["href"] for a in BeautifulSoup(mail.html, "html.parser").select("a[href]")
    }
    assert set(re.findall(r"https://\S+", mail.text)) == set(links.values())

    def follow(words):
        assert grace.goto(links.pop(words)).status == 200
        return grace

    for words in ("Ada claimed an expense", "Approve", "See all notifications"):
        expect(follow(words).locator("noticebar-banner")).to_contain_text("Train")
    expect(follow("Choose your mail").locator("noticebar-preferences form").first).to_be_visible()

    follow("Choose what reaches you").get_by_label("Time zone").select_option("Europe/Vienna")
    expect(grace.locator("[data-nb-saved]")).to_have_text("Saved")
    expect(grace.locator("a[href], [data-notice], [data-unread-count]")).to_have_count(0)
    assert_accessible(grace)
    grace.goto(f"{site.url}/settings")
    expect(grace.get_by_label("Time zone")).to_have_value("Europe/Vienna")

    follow("Unsubscribe").get_by_role("button", name="Unsubscribe").click()
    expect(grace.get_by_role("heading")).to_have_text("E-mail is off")
    expect(grace.get_by_role("link", name="Choose what reaches you")).to_have_count(0)
    assert links == {}


@only_on("sqlite")
def test_web_push_works_from_the_sites_own_origin(start_example, strict_device, push_service):
    site = start_example(
        "fastapi", NOTICEBAR_PUSH_ORIGINS=push_service.origin, NOTICEBAR_CHANNEL_DELAY_SECONDS=0
    )
    strict_device.grant_permissions(["notifications"])
    push.subscribe_at(strict_device, push_service)
    grace = sign_in(strict_device, site.url, "grace")
    grace.goto(f"{site.url}/notifications")
    wait_for_preferences(grace)
    push.turn_on(grace)
    run_background_work(runtime().app)

    notify("grace", "message", {"title": "Ada posted", "url": "/#post-1"})
    wait_until(lambda: run_background_work(runtime().app) or push_service.received, "the push")
    expect(grace.locator("[data-unread-count='1']")).to_be_visible()
    push.deliver(grace, push_service.received[0])
    assert push.click(grace) == f"{site.url}/#post-1"
    expect(grace.locator("[data-unread-count='0']")).to_be_visible()

    wait_until_idle(grace)
    grace.get_by_role("button", name="Remove: ").click()
    push.turn_on(grace)
    grace.get_by_role("button", name="Sign out").click()
    grace.wait_for_url("**/sign-in")
    wait_until(lambda: grace.evaluate("!localStorage.subscribed"), "the device to go")
    assert devices.of_user("grace") == []


@pytest.mark.parametrize("name", ["django", "fastapi"])
def test_one_command_starts_an_example_and_noticebar_and_stops_both(start_server, name):
    port, noticebar_port = free_port(), free_port()
    command = [sys.executable, EXAMPLES / "run.py", name]
    command += ["--port", port, "--noticebar-port", noticebar_port]
    server = start_server(command, port, env=clean_environment())
    url, browser = f"http://localhost:{port}", requests.Session()

    browser.get(f"{url}/sign-in")
    form = {"username": "ada", "password": "example"}
    browser.post(f"{url}/sign-in", form | {"csrfmiddlewaretoken": browser.cookies.get("csrftoken")})
    headers = {"X-Noticebar-Token": browser.get(f"{url}/noticebar-token").text, "Origin": url}
    state = requests.get(f"http://127.0.0.1:{noticebar_port}/live", headers=headers, timeout=60)
    assert "data-unread-count" in state.json()["html"]

    server.process.terminate()
    wait_until(lambda: not is_listening(port) and not is_listening(noticebar_port), "both to stop")


def test_the_guides_code_is_from_the_examples():
    files = [path for kind in ("py", "html") for path in EXAMPLES.rglob(f"*.{kind}")]
    sources = ["".join(path.read_text().split()) for path in files]
    for language in ("python", "html", "jinja"):
        for block in code_blocks("docs/embed.md", language):
            assert any("".join(block.split()) in source for source in sources), block
