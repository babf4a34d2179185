import re
import socket
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from noticebar.core.settings import SetupError
from noticebar.site.demo import cli
from tests.support.browser import assert_accessible, open_tab, wait_until_idle, wait_until_live
from tests.support.clicks import click_and_load
from tests.support.processes import BIN, clean_environment, free_port, is_listening, wait_until


def test_the_demo_from_its_first_line_to_its_end(start_server, new_device, tmp_path):
    real = tmp_path / "real"
    shell = clean_environment(
        data_dir=real,
        database_url=f"sqlite:///{real}/real.db",
        public_url="https://localhost/elsewhere",
        smtp_url=f"smtp://127.0.0.1:{free_port()}",
    )
    port = free_port()
    demo = start_server([BIN / "noticebar", "demo", "--bind", f"127.0.0.1:{port}"], port, env=shell)
    line = wait_until(lambda: re.search(r"NOTICEBAR_DATA_DIR=(\S+) .*", demo.output()), "the line")
    ada = open_tab(new_device(), re.search(r"http://\S+", demo.output())[0])

    def notice(text):
        return ada.locator("[data-notice]", has_text=text)

    def try_out(name):
        wait_until_idle(ada)
        ada.get_by_role("button", name="More", exact=True).click()
        with ada.expect_response("**/demo/*"):
            ada.get_by_role("button", name=name).click()
        ada.keyboard.press("Escape")
        wait_until_idle(ada)

    def saving():
        return ada.expect_response(lambda answer: answer.request.method == "POST")

    ada.get_by_role("link", name="Continue as Ada").click()
    wait_until_live(ada)
    # So that the daily digest does not take the notices that the test has mailed later.
    ada.goto(f"{demo.url}/notifications/preferences")
    with saving():
        ada.get_by_label("Digest hour").select_option(str((datetime.now(UTC).hour + 12) % 24))
    ada.goto(demo.url)
    wait_until_live(ada)
    expect(ada.locator("[data-notice]")).to_have_count(3)
    assert_accessible(ada)

    subprocess.run(line[0], shell=True, env=shell | {"PATH": "/bin"}, cwd=tmp_path, check=True)
    expect(notice("Hello from the terminal")).to_be_visible()

    ada.get_by_role("button", name="Burst of 40").click()
    expect(ada.get_by_text("make one notice").first).to_be_attached()
    expect(notice("New comments")).to_have_attribute("data-count", "40")
    try_out("One event twice")
    expect(ada.get_by_text("“created”, then “duplicate”").first).to_be_attached()
    expect(notice("Payment received")).to_have_attribute("data-count", "1")
    ada.get_by_label("Kind of notice").select_option("notification_project_invite")
    ada.get_by_role("button", name="Send notice").click()
    expect(ada.get_by_role("button", name="Join project")).to_have_count(2)

    try_out("Terms that must be accepted")
    click_and_load(notice("Our terms have changed").get_by_role("button", name="Accept"))
    expect(notice("Our terms have changed")).to_have_count(0)
    try_out("A reminder in ten seconds")
    try_out("Five new followers")
    try_out("An export's progress")
    ada.goto(f"{demo.url}/demo/channels")
    for channel, text in [("Push", "Payment"), ("Chat", "Payment"), ("Webhooks", "notice.")]:
        expect(ada.get_by_role("region", name=channel)).to_contain_text(text)
    assert_accessible(ada)
    ada.goto(f"{demo.url}/notifications")
    expect(notice("3 others followed you")).to_be_visible()
    expect(notice("Your export is ready")).to_have_count(2)
    expect(notice("Your trial ends tomorrow")).to_be_visible()
    ada.goto(demo.url)
    wait_until_live(ada)

    with ada.context.expect_page() as opened:
        ada.get_by_role("link", name="Open the admin's window").click()
    admin = opened.value
    wait_until_live(admin)
    admin.get_by_role("link", name="Broadcasts").click()
    admin.wait_for_url("**/admin/broadcasts")
    admin.get_by_label("Title").fill("Cake in the kitchen")
    admin.get_by_role("button", name="Publish").click()
    expect(ada.locator("[data-broadcast]", has_text="Cake in the kitchen")).to_be_visible()

    click_and_load(ada.get_by_role("link", name="Mail", exact=True))
    expect(ada.get_by_role("button", name="Account: Ada")).to_be_visible()
    click_and_load(ada.get_by_role("button", name="Send my digest now"))
    expect(ada.frame_locator("iframe").get_by_text("Payment received").first).to_be_visible()

    hour = datetime.now(UTC).hour
    ada.goto(f"{demo.url}/notifications/preferences")
    with saving():
        ada.get_by_role("checkbox", name="Quiet hours").check()
    for label, chosen in [("Quiet until", (hour + 2) % 24), ("Quiet from", hour)]:
        with saving():
            ada.get_by_label(label).select_option(str(chosen))
    expect(ada.get_by_text("Saved", exact=True)).to_be_visible()
    ada.goto(f"{demo.url}/demo/mail")
    ada.get_by_role("button", name="Send my digest now").click()
    expect(ada.get_by_text("It is your quiet hours")).to_be_visible()

    foreign = requests.get(
        f"{demo.url}/demo/as/admin", headers={"Host": "example.com"}, allow_redirects=False
    )
    assert foreign.status_code == 400
    demo.process.terminate()
    assert demo.process.wait(30) == 0
    assert [Path(line[1]).exists(), real.exists(), is_listening(port)] == [False] * 3


def test_the_demo_binds_loopback_alone():
    with pytest.raises(SetupError, match="only a loopback address"):
        cli._listener("0.0.0.0:0")


def test_the_demo_moves_to_a_free_port_only_if_none_was_asked_for(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = "{}:{}".format(*taken.getsockname())
        monkeypatch.setattr(cli.listeners, "DEFAULT_BIND", address)

        with cli._listener(None) as listener:
            assert listener.getsockname()[1] != taken.getsockname()[1]
        with pytest.raises(SetupError, match="already in use"):
            cli._listener(address)


def test_the_demos_server_ends_if_the_demo_is_killed(start_server, tmp_path):
    port, shell = free_port(), clean_environment() | {"TMPDIR": str(tmp_path)}
    demo = start_server([BIN / "noticebar", "demo", "--bind", f"127.0.0.1:{port}"], port, env=shell)
    assert requests.get(f"{demo.url}/healthz", timeout=60).ok

    demo.process.kill()

    wait_until(lambda: not is_listening(port), "the server to end")
