"""The Flask guide, followed with the built wheel in an empty environment."""

import shlex
import shutil
import subprocess

from playwright.sync_api import expect

from tests.support.browser import open_tab, wait_until_live
from tests.support.docs import code_blocks
from tests.support.installs import install
from tests.support.processes import BIN, ROOT, clean_environment, free_port, program

EXAMPLE = ROOT / "examples/flask_celery"


def lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


def test_the_guides_code_is_the_examples():
    sources = (path for path in EXAMPLE.rglob("*") if path.suffix in (".py", ".html"))
    example = {line for path in sources for line in lines(path.read_text())}
    blocks = code_blocks("docs/flask.md", "python") + code_blocks("docs/flask.md", "jinja")

    # test_awkward_hosts.py and test_own_database.py run these.
    blocks = [block for block in blocks if "_theme" not in block and "database_url" not in block]
    for line in lines("\n".join(blocks)):
        assert any(line in theirs for theirs in example), line


def test_banner_bell_bar_and_live_updates_take_ten_lines():
    python, jinja = (code_blocks("docs/flask.md", language)[0] for language in ("python", "jinja"))

    assert len(lines(python) + lines(jinja)) <= 10


def test_a_celery_task_reaches_the_open_tab(wheel, tmp_path, start_server, new_device):
    commands = install(tmp_path / "venv", wheel, "celery[redis]")
    folder = shutil.copytree(EXAMPLE, tmp_path / "example")
    redis_port, port = free_port(), free_port()
    redis = [program("redis-server"), "--bind", "127.0.0.1", "--port", redis_port, "--save", ""]
    start_server(redis, redis_port, cwd=tmp_path)
    env = clean_environment() | {
        "PATH": f"{commands}:/usr/bin:/bin",
        "REDIS_URL": f"redis://127.0.0.1:{redis_port}",
        "FLASK_RUN_PORT": str(port),
    }
    (script,) = code_blocks("docs/flask.md", "sh")
    site = start_server(["sh", "-ec", script], port, env=env, cwd=folder)

    def run(command):
        environment = env | {"SECRET_KEY": "example"}
        subprocess.run(shlex.split(command), env=environment, cwd=folder, check=True)

    tab = open_tab(new_device(), site.url)
    tab.get_by_role("button", name="Sign in as ada").click()
    expect(tab.locator("[data-unread-count]")).to_have_attribute("data-unread-count", "0")
    wait_until_live(tab)
    tab.get_by_role("button", name="Start an export").click()
    expect(tab.locator("[data-notice]")).to_contain_text("It has 1200 rows")
    tab.get_by_role("button", name="Dismiss").click()
    expect(tab.locator("[data-notice]")).to_have_count(0)

    run("flask noticebar notify 1 Hello")
    run("flask noticebar broadcast 'New plans'")
    expect(tab.locator("[data-notice]")).to_contain_text("Hello")
    expect(tab.locator("[data-broadcast]")).to_contain_text("New plans")
    tab.goto(f"{site.url}/noticebar/notifications")
    expect(tab.get_by_role("link", name="Back to the site")).to_have_count(0)
    expect(tab.get_by_role("banner").get_by_role("link", name="Exports")).to_be_visible()


def test_the_examples_own_tests_run_in_a_checkout(tmp_path):
    env = clean_environment() | {"SECRET_KEY": "x", "DATABASE_URL": f"sqlite:///{tmp_path}/db"}
    command = [BIN / "pytest", "-q", "-p", "no:cacheprovider"]
    run = subprocess.run(command, cwd=EXAMPLE, env=env, capture_output=True, text=True)

    assert "1 passed" in run.stdout
