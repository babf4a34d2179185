import re
import ssl
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import requests
from playwright.sync_api import expect

from noticebar import notify
from noticebar.core import clock
from tests.support.browser import take_over_timers, wait_until_live
from tests.support.live import publish
from tests.support.mail import prefer, work
from tests.support.nginx import REFUSE_UPGRADES
from tests.support.processes import free_port, wait_until
from tests.support.serving import bearer, post_notice

NO_FORWARDED_HEADERS = {
    f"proxy_set_header {header};": ""
    for header in [
        "Host $http_host",
        "X-Forwarded-Host $http_host",
        "X-Forwarded-Proto $scheme",
        "X-Forwarded-For $proxy_add_x_forwarded_for",
    ]
}
STRIP_THE_PATH = {"proxy_pass http://127.0.0.1:8000;": "proxy_pass http://127.0.0.1:8000/;"}


def served(make_site, **settings):
    site = make_site(**settings)
    site.add_user("ada")
    return site.serve()


def use_the_site(site, device):
    """Sign in, receive a notice, dismiss it and open the centre, with no request failing."""
    failed = []
    device.on("response", lambda answer: answer.status >= 400 and failed.append(answer.url))
    tab = site.sign_in(device, "ada")
    wait_until_live(tab)
    with site.app():
        notify("ada", "message", {"title": "Through the proxy"})
    tab.get_by_role("button", name="Dismiss").click()
    expect(tab.locator("[data-unread-count]")).to_have_attribute("data-unread-count", "0")
    tab.goto(f"{site.url}/notifications")
    wait_until_live(tab)
    targets = tab.eval_on_selector_all(
        "a[href], form, link, script[src]", "all => all.map(e => e.href || e.action || e.src)"
    )
    assert [url for url in targets if not url.startswith((f"{site.url}/", "data:"))] == []
    assert [url for url in failed if not url.endswith("/favicon.ico")] == []


def test_the_site_works_at_the_root_with_tls_ending_at_the_proxy(
    make_site, nginx, new_device, command, monkeypatch
):
    site = served(make_site, public_url=nginx.root_url, trusted_proxies="127.0.0.1")

    for changes in (None, NO_FORWARDED_HEADERS):
        nginx.at_root(site, changes)
        device = new_device(ignore_https_errors=True)
        use_the_site(site, device)
        assert {cookie["secure"] for cookie in device.cookies()} == {True}

    assert "certificate of 127.0.0.1" in command(site, "doctor", status=1)
    monkeypatch.setenv("SSL_CERT_FILE", str(nginx.authority))
    assert "serves pages and sockets" in command(site, "doctor")


def test_the_site_and_its_mail_work_under_a_sub_path(make_site, nginx, new_device, mail_server):
    settings = mail_server.settings() | {"public_url": nginx.sub_path_url}
    site = served(make_site, **settings)

    for changes in (None, STRIP_THE_PATH | NO_FORWARDED_HEADERS):
        nginx.under_sub_path(site, changes)
        device = new_device()
        use_the_site(site, device)
        assert {cookie["path"] for cookie in device.cookies()} == {"/tools/notices"}

    with site.app():
        prefer("ada", email="immediate")
    sent_to_another_name = bearer(site) | {"Host": "intranet"}
    assert post_notice(site.url, sent_to_another_name).status_code == 201
    with site.app(), clock.read_from(lambda: datetime.now(UTC) + timedelta(hours=1)):
        wait_until(lambda: work() or mail_server.mails(), "the mail")
    [mail] = mail_server.mails()
    links = set(
        re.findall(r"https?://[^\s<>\"]+", f"{mail.text} {mail.message['List-Unsubscribe']}")
    )
    assert any("/unsubscribe/" in link for link in links)
    for link in links:
        assert link.startswith(f"{site.url}/")
        assert requests.get(link).status_code == 200


def test_notices_arrive_by_calm_polling_where_the_proxy_refuses_upgrades(
    make_site, nginx, new_device, command
):
    site = served(make_site, public_url=nginx.sub_path_url)
    nginx.under_sub_path(site, REFUSE_UPGRADES)
    device = take_over_timers(new_device())
    tab = site.sign_in(device, "ada")
    wait_until_live(tab, "polling")
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    tab.on("websocket", lambda socket: asked.append(socket.url))

    with site.app():
        notify("ada", "message", {"title": "By polling"})
    for _ in range(60):
        tab.clock.run_for(1000)

    expect(tab.locator("[data-notice]")).to_contain_text("By polling")
    assert 1 <= len(asked) <= 15, asked
    assert "pass on the Upgrade and Connection headers" in command(site, "doctor", status=1)


def test_nginx_logs_no_link_when_the_server_is_down(nginx, monkeypatch):
    down = SimpleNamespace(server=SimpleNamespace(port=free_port()))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(nginx.authority))

    def log_after_a_visit(url):
        for path in ("/setup?token=secret", "/reset?token=secret", "/unsubscribe/secret"):
            assert requests.get(url + path).status_code == 502
        assert requests.get(f"{url}/login", headers={"Referer": url + path}).status_code == 502
        return nginx.server.output()

    for start, url in [(nginx.at_root, nginx.root_url), (nginx.under_sub_path, nginx.sub_path_url)]:
        start(down)
        assert "secret" not in log_after_a_visit(url)
    nginx.under_sub_path(down, {"error_log /dev/null;": ""})
    assert "secret" in log_after_a_visit(nginx.sub_path_url), "the check must notice a leak"


def test_an_idle_socket_outlives_the_proxy_s_sixty_seconds(make_site, nginx, open_socket):
    site = served(make_site, public_url=nginx.root_url)
    nginx.at_root(site, {"proxy_read_timeout 60s;": "proxy_read_timeout 60s;"})
    trusting = ssl.create_default_context(cafile=nginx.authority)
    tab = open_socket(site.url, ssl=trusting, origin=site.url)

    timed_out_at = time.monotonic() + 61
    with suppress(TimeoutError):
        while True:
            assert tab.connection.recv(timed_out_at - time.monotonic()) == "{}"

    with site.app():
        publish("Still here", audience="everyone")
    assert tab.next().broadcasts == ["Still here"]
