"""The examples in the manual run, and print what they say."""

import re
import subprocess

import pytest

from noticebar.api.dispatch import ROUTES
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.processes import BIN, ROOT, clean_environment

pytestmark = only_on("sqlite")
PREAMBLE = f"""
set -eo pipefail
noticebar() {{ "{BIN}/flask" --app tests.support.host:create_host noticebar "$@"; }}
curl() {{ command curl --silent --show-error --noproxy '*' "$@"; }}
"""


def test_the_python_examples_hold(app):
    names = {"db": app.db, "Record": app.Record}
    for block in code_blocks("docs/sending.md", "python"):
        exec(block, names)


@pytest.mark.parametrize("page", ["docs/sending.md", "docs/api.md"])
def test_the_shell_examples_print_what_their_comments_show(page, serve_host, database_url):
    script = "".join(code_blocks(page, "sh"))
    env = clean_environment(database_url=database_url) | {"NOTICEBAR": serve_host().url}

    ran = subprocess.run(
        ["bash", "-c", PREAMBLE + script], env=env, cwd=ROOT, capture_output=True, text=True
    )

    shown = "".join(re.findall(r"^# (.*)", script, re.MULTILINE))
    pattern = ".*?".join(map(re.escape, shown.split("…")))
    assert ran.returncode == 0, ran.stderr
    assert re.fullmatch(pattern, ran.stdout.replace("\n", "")), ran.stdout


def test_the_manual_names_every_route_and_field(app):
    manual = (ROOT / "docs/api.md").read_text()

    for route in ROUTES:
        assert f"`{route.method} {route.path}`" in manual
        for model in filter(None, (route.body, route.query)):
            for field in model.model_fields:
                assert re.search(rf"`\??{field}=?`", manual), field
