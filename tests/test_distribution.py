"""Noticebar as a newcomer gets it."""

import re
import shutil
import subprocess
import tomllib
import zipfile

import pytest
import requests
from markdown_it import MarkdownIt

from scripts import catalogues
from tests.support.apps import Person, html
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.installs import install, uv
from tests.support.processes import ROOT, clean_environment, free_port, wait_until

#: What Miguel Grinberg's microblog pins, of the packages that Noticebar may also need.
MICROBLOG = """
aiosmtpd==1.4.4.post2 alembic==1.12.1 atpublic==4.0 attrs==23.1.0 babel==2.13.1 blinker==1.7.0
certifi==2023.11.17 click==8.1.7 dnspython==2.4.2 email-validator==2.1.0.post1 flask==3.0.0
flask-login==0.6.3 flask-sqlalchemy==3.1.1 flask-wtf==1.2.1 greenlet==3.0.1 gunicorn==21.2.0
idna==3.4 itsdangerous==2.1.2 jinja2==3.1.2 mako==1.3.0 markdown-it-py==3.0.0 markupsafe==2.1.3
mdurl==0.1.2 packaging==23.2 pyjwt==2.8.0 python-dotenv==1.0.0 requests==2.31.0 setuptools==68.2.2
sqlalchemy==2.0.23 typing-extensions==4.8.0 urllib3==2.1.0 werkzeug==3.0.1 wtforms==3.1.1
"""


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
    german = html(requests.get(demo.url, headers={"Accept-Language": "de"}))
    assert catalogues.read(catalogues.path_of("de"))["Sign in"].string in german.text
    assert "Sign in" not in german.text
    demo.stop()


def test_the_wheel_runs_the_demo_away_from_the_checkout(wheel, start_server, tmp_path):
    names = zipfile.ZipFile(wheel).namelist()
    assert {"noticebar/py.typed", "noticebar/translations/noticebar.pot"} <= set(names)
    assert sum(name.endswith("/noticebar.po") for name in names) == len(catalogues.LOCALES)
    assert {name.partition("/")[0] for name in names if ".dist-info/" not in name} == {"noticebar"}
    assert_the_demo_runs(install(tmp_path / "venv", wheel), start_server, tmp_path)


def test_an_install_from_git_runs_the_demo(clone, start_server, tmp_path):
    assert_the_demo_runs(install(tmp_path / "venv", f"git+file://{clone}"), start_server, tmp_path)


def test_an_editable_install_runs_the_demo(clone, start_server, tmp_path):
    assert_the_demo_runs(install(tmp_path / "venv", "--editable", clone), start_server, tmp_path)


def test_it_resolves_with_the_pins_of_an_older_host(tmp_path):
    theirs, together = tmp_path / "theirs.txt", tmp_path / "together.txt"
    theirs.write_text("\n".join(MICROBLOG.split()))

    options = ["--python-version", "3.11", "--constraint", theirs, "--output-file", together]
    uv("pip", "compile", ROOT / "pyproject.toml", *options)

    assert {"flask==3.0.0", "sqlalchemy==2.0.23"} <= set(together.read_text().split())


def test_every_dependency_has_a_lower_bound_and_the_pins_name_no_registry():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]

    assert [each for each in project["dependencies"] if ">=" not in each] == []
    assert "://" not in (ROOT / "constraints.txt").read_text()


def test_each_library_whose_internals_are_used_has_the_bound_that_the_manual_gives():
    listed = re.findall(
        r"^\| (\S+) \| `(<[\d.]+)` \|", (ROOT / "docs/architecture.md").read_text(), re.M
    )
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]

    assert listed
    for name, bound in listed:
        assert [
            each
            for each in project["dependencies"]
            if each.startswith(name.lower()) and each.endswith(bound)
        ], name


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
