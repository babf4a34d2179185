"""Noticebar as a newcomer gets it."""

import re
import shutil
import subprocess
import zipfile

import pytest
import requests
from markdown_it import MarkdownIt

from tests.support.apps import Person, html
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.installs import install
from tests.support.processes import ROOT, clean_environment, free_port, wait_until


def files_of_the_project():
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    paths = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    return [path for path in paths if (ROOT / path).is_file()]


@pytest.fixture
def clone(tmp_path):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path / "clone"
    for path in files_of_the_project():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, folder / path)
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.org commit -qm t"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)
    return folder


def assert_the_demo_runs(commands, start_server, folder):
    port = free_port()
    command = [commands / "noticebar", "demo", "--bind", f"127.0.0.1:{port}"]
    demo = start_server(command, port, env=clean_environment(), cwd=folder)
    wait_until(lambda: "noticebar notify" in demo.output(), "the demo's greeting")

    page = html(requests.get(demo.url))
    assets = [tag.get("href") or tag["src"] for tag in page.select("link[href], script[src]")]
    assert "Sign in" in page.text
    assert {requests.get(demo.url + asset).status_code for asset in assets} == {200}
    demo.stop()


def test_the_wheel_runs_the_demo_away_from_the_checkout(wheel, start_server, tmp_path):
    names = zipfile.ZipFile(wheel).namelist()
    assert "noticebar/py.typed" in names
    assert {name.partition("/")[0] for name in names if ".dist-info/" not in name} == {"noticebar"}
    assert_the_demo_runs(install(tmp_path / "venv", wheel), start_server, tmp_path)


def test_an_install_from_git_runs_the_demo(clone, start_server, tmp_path):
    assert_the_demo_runs(install(tmp_path / "venv", f"git+file://{clone}"), start_server, tmp_path)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_manuals_links_lead_somewhere_and_the_readme_lists_every_page():
    pages = [ROOT / path for path in files_of_the_project() if path.endswith(".md")]
    for page in pages:
        rendered = MarkdownIt().enable("table").render(page.read_text())
        for link in re.findall(r'(?:href|src)="(?!https?:|mailto:)([^"]+)"', rendered):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {link}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {link}"

    readme = (ROOT / "README.md").read_text()
    assert [p.name for p in (ROOT / "docs").glob("*.md") if f"docs/{p.name}" not in readme] == []


@only_on("sqlite")
def test_the_readmes_example_sends_a_notice(app):
    (example,) = code_blocks("README.md", "python")
    exec(example, {})

    assert [notice.data["title"] for notice in Person(app, "7").unread()] == ["New reply"]
