import resource
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from threading import Event

import pytest

from noticebar import notify, notify_many
from noticebar.api import keys
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.notices import inbox
from noticebar.notices.models import events, notices, unread_counts
from noticebar.operations import report
from noticebar.operations.models import NODE_TABLES
from noticebar.operations.scratch import scratch_file
from noticebar.site.accounts.links import setup_link
from noticebar.site.projects import invites, projects
from noticebar.site.server.copies import SCHEMA
from tests.stored.record import FOLDER as STORED
from tests.support.apps import HELLO, rows
from tests.support.live import publish
from tests.support.mail import prefer
from tests.support.processes import BIN, wait_until
from tests.support.site import add_user


def fill(site):
    with site.app():
        add_user("ada")
        add_user("grace")
        invites.send("ada", projects.create("ada", "Thèse 😀").id, "grace@example.org")
        keys.add("cron")
        publish("Maintenance")
        prefer("ada", email="weekly", timezone="Europe/Paris")
        inbox.dismiss("ada", notify("ada", "message", HELLO, key="welcome").id)
        for event in range(3):
            notify("ada", "message", HELLO, group_key="replies", dedupe_key=f"reply:{event}")
        notify_many([f"user-{number}" for number in range(1100)], "message", HELLO)


def contents(site):
    tables = [table for table in SCHEMA.tables if table not in (feed.feed, *NODE_TABLES)]
    with site.app():
        return {table.name: set(rows(table)) for table in tables}


def assert_it_carries_on(site):
    with site.app():
        with runtime().database.read() as connection:
            before = feed.position(connection)
        assert notify("ada", "message", HELLO, key="welcome").status == "duplicate"
        assert notify("ada", "message", HELLO, dedupe_key="reply:1").status == "duplicate"
        assert notify("ada", "message", HELLO, group_key="replies").status == "collapsed"
        assert notify("ada", "message", HELLO).status == "created"
        assert dict(rows(unread_counts))["ada"] == 2
        with runtime().database.read() as connection:
            changes, _ = feed.changes_since(connection, before)
        assert [change.topic for change in changes] == [feed.topic_of("ada")]


@pytest.fixture
def other(make_site, tmp_path):
    return make_site(tmp_path / "other")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "Monday's 100% ?.db"


@pytest.fixture
def second_postgres_url(postgres):
    url = postgres.create_database()
    yield url
    postgres.drop_database(url)


def test_a_backup_restores_whole_into_either_database(
    make_site, database_url, second_postgres_url, other, command, file, tmp_path
):
    site = make_site(database_url=database_url)
    fill(site)
    command(site, "work", "--once")
    original = contents(site)

    command(site, "backup", file)

    assert [(each, each.stat().st_mode & 0o777) for each in file.parent.iterdir()] == [
        (file, 0o600)
    ]
    for target in (other, make_site(tmp_path / "third", database_url=second_postgres_url)):
        command(target, "restore", file)
        assert contents(target) == original
        assert_it_carries_on(target)
        # Its own secret is as good as the first one's.
        command(target, "work", "--once")


def test_a_backup_from_an_older_release_is_migrated_on_the_way_and_left_as_it_was(
    make_site, database_url, other, command, file
):
    other.data_dir.mkdir()
    for each in (file, other.data_dir / "noticebar.db"):
        with closing(sqlite3.connect(each)) as older:
            older.executescript((STORED / "0005-0001.sqlite.sql").read_text())
    older, target = file.read_bytes(), make_site(database_url=database_url)

    command(target, "restore", file)

    restored, upgraded = contents(target), contents(other)
    # A migration may write down when it ran, so not every row is the same.
    assert [len(each) for each in restored.values()] == [len(each) for each in upgraded.values()]
    assert restored[notices.name] == upgraded[notices.name] != set()
    assert file.read_bytes() == older


def test_a_sqlite_installation_moves_into_a_postgres_that_was_merely_tried(
    make_site, postgres_url, command, tmp_path
):
    site, moved = make_site(), make_site(database_url=postgres_url)
    fill(site)
    trial = make_site(tmp_path / "trial", database_url=postgres_url)
    command(trial, "work", "--once")
    with trial.app():
        setup_link("http://127.0.0.1")

    command(site, "copy-to-postgres", postgres_url.replace("postgresql+psycopg", " postgres"))

    assert contents(moved) == contents(site)
    assert_it_carries_on(moved)
    assert "already in use" in command(site, "copy-to-postgres", postgres_url, status=1)
    assert "Set it after the copy" in command(moved, "copy-to-postgres", postgres_url, status=1)


def test_a_copy_that_fails_halfway_leaves_nothing(make_site, postgres_url, command):
    site, moved = make_site(), make_site(database_url=postgres_url)
    fill(site)
    empty = contents(moved)
    with site.app(), runtime().database.write() as connection:
        connection.exec_driver_sql("UPDATE site_projects SET name = hex(zeroblob(300))")

    assert "Nothing was copied" in command(site, "copy-to-postgres", postgres_url, status=1)
    assert contents(moved) == empty


def test_a_backup_made_during_writes_is_of_one_moment(make_site, database_url, command, file):
    site, done = make_site(database_url=database_url), Event()

    def produce():
        with site.app():
            for event in count():
                notify("ada", "message", HELLO, dedupe_key=str(event))
                if done.wait(0.005):
                    return

    with site.app(), ThreadPoolExecutor() as pool:
        pool.submit(produce)
        try:
            wait_until(lambda: rows(notices), "the first notice")
            command(site, "backup", file)
        finally:
            done.set()

    with closing(sqlite3.connect(file)) as backup:
        totals = [f"SELECT count(*) FROM {table.name}" for table in (notices, events)]
        totals.append(f"SELECT unread FROM {unread_counts.name}")
        assert len({backup.execute(total).fetchone() for total in totals}) == 1


def test_a_backup_replaces_a_file_only_if_forced_and_never_the_database(make_site, command, file):
    site = make_site()
    file.write_text("last week's")

    assert "add --force" in command(site, "backup", file, status=1)
    assert file.read_text() == "last week's"
    live = site.data_dir / "noticebar.db"
    assert "the database itself" in command(site, "backup", "--force", live, status=1)
    assert "no folder" in command(site, "backup", file.parent / "missing" / "x", status=1)

    command(site, "backup", "--force", file)
    assert file.read_bytes().startswith(b"SQLite")


def test_a_backup_that_runs_out_of_room_leaves_the_last_one(make_site, file):
    site = make_site()
    fill(site)
    file.write_text("last week's")

    done = subprocess.run(
        [BIN / "noticebar", "backup", "--force", file],
        env=site.env,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
    )

    assert done.returncode == 1
    assert done.stderr.startswith("Error: No backup was made")
    assert [each.read_text() for each in file.parent.iterdir()] == ["last week's"]


KILLED_WHILE_COPYING = """
import os, sys
from pathlib import Path
from noticebar.operations import backups
from noticebar.site.cli import main

def die(*_):
    assert list(Path(sys.argv[1]).glob(".*/unfinished"))
    os.kill(os.getpid(), 9)

backups.copy = backups._flush = die
main(sys.argv[2:])
"""


@pytest.mark.parametrize("name", ["backup", "restore"])
def test_a_killed_command_leaves_no_copy_of_the_data(make_site, other, command, file, name):
    command(make_site(), "backup", file)
    folder = {"backup": file.parent, "restore": other.data_dir}[name]
    given = {"backup": file.with_name("next.db"), "restore": file}[name]

    arguments = [sys.executable, "-c", KILLED_WHILE_COPYING, folder, name, given]
    assert subprocess.run(arguments, env=other.env).returncode == -9

    wait_until(lambda: not list(folder.glob(".*")), "the copy to go")


def test_a_backup_clears_away_what_a_power_cut_left_but_not_anothers_work(make_site, command, file):
    with scratch_file(file.parent) as in_use:
        (file.parent / ".noticebar-left").mkdir()
        (file.parent / ".noticebar-left/unfinished").write_text("a copy")

        command(make_site(), "backup", file)

        assert set(file.parent.iterdir()) == {file, in_use.parent}


def test_an_installation_is_not_moved_while_its_server_runs(make_site, postgres_url, command):
    site = make_site()
    with site.app():
        report.report()

    assert "Stop it first" in command(site, "copy-to-postgres", postgres_url, status=1)


def test_restoring_never_overwrites_data(make_site, command, file):
    site = make_site()
    command(site, "backup", file)
    site.add_user("ada")
    before = contents(site)

    assert "already in use" in command(site, "restore", file, status=1)
    assert contents(site) == before


def from_a_newer_release(file):
    with closing(sqlite3.connect(file)) as backup, backup:
        backup.execute("UPDATE noticebar_version SET version_num = '9999'")


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda file: file.write_text("A letter. " * 100), "damaged, or not a backup"),
        (lambda file: file.write_text(""), "not a backup of Noticebar"),
        (lambda file: file.write_bytes(file.read_bytes()[:100_000]), "damaged"),
        (lambda file: shutil.copy(file, f"{file}-wal"), "a database in use"),
        (from_a_newer_release, "from a newer release"),
    ],
)
def test_a_file_that_is_no_sound_backup_is_refused(make_site, other, command, file, spoil, said):
    command(make_site(), "backup", file)
    spoil(file)

    assert said in command(other, "restore", file, status=1)
