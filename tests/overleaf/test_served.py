"""The listener under `noticebar serve`."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import requests
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, wait_until_live
from tests.support.docs import code_blocks
from tests.support.overleaf import DATA, MIRA, RAVI, as_lines, document, tombstone
from tests.support.processes import BIN, free_port
from tests.support.site import PASSWORD

INVITE = {
    "key": "project-invite/1",
    "templateKey": "notification_project_invite",
    "messageOpts": {"userName": "Ravi", "projectName": "Tides", "projectId": "7", "token": "t"},
}


def serve_with_listener(site, *options):
    address = f"127.0.0.1:{free_port()}"
    site.serve("--overleaf-bind", address, *options)
    return f"http://{address}"


def test_what_overleaf_posts_deletes_or_exports_shows_in_an_open_tab(make_site, new_device):
    site = make_site(overleaf_url="https://latex.example.org")
    site.run("users", "add", "mira@example.org", "--id", MIRA, "--password-stdin", input=PASSWORD)
    listener = serve_with_listener(site)
    tab = site.sign_in(new_device(), "mira")
    wait_until_live(tab)
    shown = tab.locator("[data-notice-banner] [data-notice]")

    requests.post(f"{listener}/user/{MIRA}", json=INVITE).raise_for_status()
    expect(shown).to_contain_text("Ravi invited you to Tides")
    expect(shown.get_by_role("link", name="Join project")).to_have_attribute(
        "href", "https://latex.example.org/project/7/invite/token/t"
    )
    assert_accessible(tab)

    requests.delete(f"{listener}/key/project-invite%2F1").raise_for_status()
    expect(shown).to_have_count(0)

    site.run("import-overleaf", "-", input=as_lines(document(1)))
    expect(shown).to_contain_text("Hello")
    site.run("import-overleaf", "-", input=as_lines(tombstone(1)))
    expect(shown).to_have_count(0)

    assert tab.goto(f"{listener}/status").status == 200
    from_a_page = "url => fetch(url, {method: 'DELETE'}).then(answer => answer.status)"
    assert tab.evaluate(from_a_page, f"{listener}/key/k/bulk") == 403


def test_posts_of_one_key_that_race_leave_one_notice(make_site, database_url):
    site = make_site(database_url=database_url, database_wait_seconds=60)
    listener = serve_with_listener(site, "--workers", "2")
    together = threading.Barrier(50)

    def post(number):
        together.wait()
        body = INVITE | {"forceCreate": number % 2 == 0}
        return requests.post(f"{listener}/user/{RAVI}", json=body).status_code

    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(post, range(50))) == [200] * 50
    assert len(requests.get(f"{listener}/user/{RAVI}").json()) == 1


def test_the_manuals_steps_work_and_the_public_port_has_none_of_the_routes(
    make_site, start_server, tmp_path
):
    site, public, port = make_site(), free_port(), free_port()
    env = site.env | {"PATH": f"{BIN}:{site.env['PATH']}"}
    (tmp_path / "notifications.json").write_bytes((DATA / "export.jsonl").read_bytes())
    printed = ""
    for block in code_blocks("docs/overleaf.md", "sh"):
        script = block.replace(":3042", f":{port}")
        if "noticebar serve" in script:
            command = ["bash", "-c", f"{script.strip()} --bind 127.0.0.1:{public}"]
            start_server(command, port, env=env)
        else:
            command = ["bash", "-ec", script]
            printed += subprocess.check_output(command, env=env, cwd=tmp_path, text=True)

    assert code_blocks("docs/overleaf.md", "text")[0] in printed
    assert len(requests.get(f"http://127.0.0.1:{port}/user/{MIRA}").json()) == 3
    for path in (f"/user/{MIRA}", "/key/k/count", "/health_check"):
        answer = requests.get(
            f"http://127.0.0.1:{public}{path}", headers={"Host": f"127.0.0.1:{port}"}
        )
        assert answer.status_code == 404
