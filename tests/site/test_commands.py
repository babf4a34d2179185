import re
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from click.testing import CliRunner

from noticebar.core.runtime import runtime
from noticebar.extension.cli import group
from noticebar.site.cli import main
from noticebar.site.models import Base
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.processes import BIN, ROOT, free_port
from tests.support.site import PASSWORD
from tests.support.site_visitors import Visitor


@pytest.fixture
def noticebar(tmp_path):
    """Runs a command in this process, on the data folder of `site_app`."""

    def run(*arguments, input=None, **settings):
        settings = {"data_dir": tmp_path, "database_url": ""} | settings
        env = {f"NOTICEBAR_{name.upper()}": str(value) for name, value in settings.items()}
        return CliRunner().invoke(main, arguments, input, env, catch_exceptions=False)

    return run


def test_help_offers_every_command_and_creates_nothing(noticebar, tmp_path):
    offered = noticebar("--help").stdout.partition("Commands:")[2].split()

    assert {*group.commands, "demo", "serve", "users"} <= set(offered)
    assert noticebar("users", "add", "--help").exit_code == 0
    assert list(tmp_path.iterdir()) == []


@only_on("sqlite")
@pytest.mark.parametrize("piped", [PASSWORD, f"{PASSWORD}\n", f"\ufeff{PASSWORD}\r\n\r\n"])
def test_a_piped_password_is_its_first_line_however_the_file_was_saved(noticebar, site_app, piped):
    noticebar("users", "add", "Ada@example.org", "--password-stdin", input=piped)

    assert Visitor(site_app).sign_in("ada").status_code == 303


def test_a_refusal_is_one_line_that_names_its_cause(noticebar):
    noticebar("users", "add", "ada@example.org", "--id", "7", "--admin")
    refusals = {
        ("add", "ADA@example.org"): "already has an account",
        ("add", "b@example.org", "--id", "7"): "has the id 7",
        ("add", "b@example.org", "--id", "x" * 256): "255",
        ("add", "b@example.org", "--name", "\udcff"): "surrogate",
        ("add", "b@example.org", "--password-stdin"): "8 to 1,024 characters",
        ("reset", "b@example.org"): "No account has the address b@example.org",
        ("remove", "ada@example.org", "--yes"): "last admin",
    }

    for arguments, cause in refusals.items():
        result = noticebar("users", *arguments, input="")
        assert result.exit_code == 1
        assert re.fullmatch(f"Error: .*{cause}.*\n", result.stderr)
    assert noticebar("users", "list").stdout == "7\tada@example.org\tadmin\tada\n"


@only_on("sqlite")
def test_reset_prints_a_link_alone_at_the_public_address(noticebar, site_app):
    noticebar("users", "add", "ada@example.org")
    printed = noticebar(
        "users", "reset", "ADA@example.org", public_url="https://example.org/n/"
    ).stdout

    path = re.fullmatch(r"https://example\.org/n(/reset\S+)\n", printed)[1]
    assert Visitor(site_app).post(path, password=PASSWORD).status_code == 303


@only_on("sqlite")
def test_notify_takes_an_address_or_any_id_but_not_an_unknown_address(noticebar, join):
    ada = join("ada")
    noticebar("users", "add", "b@example.org", "--id", "b@ids.example.org")

    for user in ["ADA@Example.org", "ada", "not-yet-a-user", "b@ids.example.org"]:
        assert noticebar("notify", user, "Hello").stdout.startswith("created")
    assert len(ada.notices()) == 2
    assert "No account has the address" in noticebar("notify", "eve@example.org", "Hello").stderr


def test_a_set_up_fault_is_one_line_with_no_password_in_it(noticebar, tmp_path):
    (tmp_path / "file").write_text("This is not a database, nor a folder." * 10)
    faults = [
        ({"database_url": f"postgres://u:hunter2@127.0.0.1:{free_port()}/x"}, "database failed"),
        ({"database_url": "mysql://u:hunter2@127.0.0.1/x"}, "NOTICEBAR_DATABASE_URL"),
        ({"database_url": "hunter2"}, "NOTICEBAR_DATABASE_URL"),
        ({"database_url": f"sqlite:///{tmp_path}/file"}, "not a database"),
        ({"data_dir": tmp_path / "file"}, "NOTICEBAR_DATA_DIR"),
        ({"enabled": "perhaps"}, "NOTICEBAR_ENABLED"),
    ]

    for settings, cause in faults:
        said = noticebar("users", "list", **settings).stderr
        assert re.fullmatch(f"Error: .*{cause}.*\n", said)
        assert "hunter2" not in said


def test_a_newer_releases_database_is_refused_untouched(noticebar, tmp_path):
    file = tmp_path / "noticebar.db"
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("CREATE TABLE noticebar_site_version AS SELECT '9999' AS version_num")
    before = file.read_bytes()

    assert "newer release" in noticebar("users", "list").stderr
    assert file.read_bytes() == before


def test_processes_that_start_together_share_one_private_installation(make_site):
    site = make_site(database_wait_seconds=60)
    script = (
        "import noticebar.site.factory; print(flush=True); input()\n"
        "from app import app; print(app.secret_key)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", script]
    racers = [subprocess.Popen(command, env=site.env, cwd=ROOT, **pipes) for _ in range(3)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        print(file=racer.stdin, flush=True)

    assert {racer.communicate()[0] for racer in racers} == {(site.data_dir / "secret").read_text()}
    with site.app(), runtime().database.read() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        for path in [site.data_dir, *site.data_dir.iterdir()]:
            assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


def test_the_sites_migrations_make_what_its_models_say(site_app):
    def is_ours(name, kind, _parents):
        return kind != "table" or name.startswith("site_")

    with site_app.app_context(), runtime().database.read() as connection:
        assert set(Base.metadata.tables) <= set(sa.inspect(connection).get_table_names())
        context = MigrationContext.configure(connection, opts={"include_name": is_ours})
        assert compare_metadata(context, Base.metadata) == []


def test_the_manuals_account_commands_run(make_site):
    site = make_site()
    (script,) = [
        block for block in code_blocks("docs/standalone.md", "sh") if "users list" in block
    ]
    env = site.env | {"PATH": f"{BIN}:{site.env['PATH']}", "ADMIN_PASSWORD": PASSWORD}

    done = subprocess.run(["sh", "-ec", script], env=env, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert "42\tgrace@example.org\tuser\tGrace Hopper\n" in done.stdout
