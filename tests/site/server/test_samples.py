"""The manual's examples, and the files in deploy/ that no test can run."""

import os
import re
import subprocess
import tomllib

import pytest

from noticebar.core.settings import PREFIX, Settings
from noticebar.notices.models import notices
from noticebar.operations.models import fingerprints
from noticebar.site.server.serve import serve_command
from tests.support.apps import rows
from tests.support.docs import code_blocks
from tests.support.processes import BIN, ROOT
from tests.support.serving import bearer

DEPLOY = ROOT / "deploy"


def run_examples(page, having, site, folder, **env):
    blocks = [block for block in code_blocks(page, "sh") if re.search(having, block)]
    env |= site.env | {"PATH": os.pathsep.join([str(BIN), os.environ["PATH"]])}
    subprocess.run(["sh", "-ec", "".join(blocks)], cwd=folder, env=env, check=True)


@pytest.fixture
def used_site(make_site, command):
    site = make_site()
    site.add_user("ada")
    command(site, "notify", "ada", "Hello")
    return site


def test_the_manual_s_backup_restores(used_site, make_site, tmp_path):
    run_examples("docs/operations.md", "noticebar (keys|backup|restore)", used_site, tmp_path)

    with make_site(tmp_path / "restored").app():
        assert len(rows(notices)) == 1


def test_the_manual_changes_the_secret_and_moves_to_postgres(
    used_site, make_site, postgres_url, tmp_path
):
    having = "secret adopt|copy-to-postgres"
    run_examples("docs/deploying.md", having, used_site, tmp_path, POSTGRES_URL=postgres_url)

    with used_site.app():
        assert len(rows(fingerprints)) == 1
    with make_site(database_url=postgres_url).app():
        assert len(rows(notices)) == 1


def test_the_manual_lists_exactly_the_metrics_there_are(make_site):
    site = make_site()
    key = bearer(site)
    with site.app() as app:
        text = app.test_client().get("/metrics", headers=key).text

    listed = re.findall(r"^\| `(noticebar_\w+)`", (ROOT / "docs/operations.md").read_text(), re.M)
    assert set(listed) == set(re.findall(r"^# TYPE (\w+)", text, re.M))


@pytest.mark.parametrize("name", ["noticebar.service", "Dockerfile", "compose.yaml"])
def test_a_sample_uses_real_options_and_settings(name):
    text = (DEPLOY / name).read_text()
    [options] = re.findall(r'\bserve"?,? (.*--bind.*|"?--bind.*)', text)

    context = serve_command.make_context("serve", re.findall(r'[^\s",\]]+', options))

    assert context.params["bind"].endswith(":8000")
    settings = {each.lower() for each in re.findall(rf"{PREFIX}(\w+)", text)}
    assert settings
    assert settings <= Settings.model_fields.keys()


def test_every_setting_in_the_manual_s_env_file_reaches_the_container():
    (file,) = re.findall(r"^ +env_file: (.+)$", (DEPLOY / "compose.yaml").read_text(), re.M)

    assert any(f"> deploy/{file}\n" in block for block in code_blocks("docs/deploying.md", "sh"))


def test_the_image_is_built_from_all_that_the_wheel_needs():
    lines = re.findall(r"^COPY (?!--)(.*) \S+$", (DEPLOY / "Dockerfile").read_text(), re.M)
    copied = {source for line in lines for source in line.split()}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())

    needed = project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    assert {path.partition("/")[0] for path in needed} <= copied
    assert project["project"]["readme"] in copied
    assert all((ROOT / source).exists() for source in copied)
