"""Nodes that share PostgreSQL and nothing else."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from noticebar.core.settings import SetupError
from noticebar.operations.models import fingerprints
from noticebar.site.server.start_up import claim_secret_if_served
from tests.support.apps import html, rows
from tests.support.processes import BIN, ROOT
from tests.support.serving import bearer, post_notice


@pytest.fixture
def node(make_site, tmp_path, postgres_url):
    def make(name, **settings):
        shared = {"database_url": postgres_url, "database_wait_seconds": 60}
        return make_site(tmp_path / name, **shared | settings)

    return make


def test_two_nodes_start_together_and_serve_one_user_in_turn(
    node, through_pgbouncer, postgres_url, open_socket, command
):
    direct = node("direct", secret_key="shared")
    # So few that every connection to the server passes from client to client.
    pooled_url = through_pgbouncer(postgres_url, pool_size=3)
    pooled = node("pooled", secret_key="shared", database_url=pooled_url)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda each: each.serve(), [direct, pooled]))
    pooled.add_user("ada")
    key = bearer(pooled)
    ada = pooled.http_session("ada")
    tabs = [open_socket(each.url, ada.cookies) for each in (direct, pooled)]

    with ThreadPoolExecutor(4) as pool:
        sent = [
            pool.submit(post_notice, each.url, key, group_key="replies", dedupe_key=str(event))
            for event in range(10)
            for each in (direct, pooled)
        ]
    [notice_id] = {answer.result().json()["id"] for answer in sent}
    for tab in tabs:
        tab.until(lambda frame: frame.html.select('[data-count="10"]'))

    form = html(ada.get(direct.url)).select_one(f'form[action*="{notice_id}/dismiss"]')
    fields = {field["name"]: field["value"] for field in form.select("input")}
    assert ada.post(pooled.url + form["action"], fields).ok
    for tab in tabs:
        tab.until(lambda frame: frame.unread == 0)
    assert all(requests.get(f"{each.url}/healthz").ok for each in (direct, pooled))
    command(pooled, "backup", pooled.data_dir.parent / "backup.db")


def test_a_node_with_another_secret_refuses_to_start_until_that_is_adopted(node, command):
    first, second = node("first"), node("second")
    command(first, "work", "--once")

    for arguments in (["serve", "--bind", ":0"], ["work", "--once"], ["doctor"]):
        assert "Set NOTICEBAR_SECRET_KEY" in command(second, *arguments, status=1)
    with second.app() as app, pytest.raises(SetupError):
        claim_secret_if_served(app)
    command(node("third", secret_key=(first.data_dir / "secret").read_text()), "work", "--once")

    command(second, "secret", "adopt")

    command(second, "work", "--once")
    command(first, "work", "--once", status=1)


def test_a_command_that_signs_nothing_needs_no_secret_and_claims_none(node, command):
    laptop = node("laptop")
    laptop.add_user("ada")

    command(laptop, "notify", "ada", "Before any server")
    command(laptop, "doctor")
    through_flask = [BIN / "flask", "noticebar", "notify", "ada", "Also before"]
    subprocess.run(through_flask, env=laptop.env, cwd=ROOT, check=True)
    with laptop.app():
        assert rows(fingerprints) == []

    command(node("server"), "work", "--once")
    assert "created" in command(laptop, "notify", "ada", "After")
