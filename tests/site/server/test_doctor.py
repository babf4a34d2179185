import os
import resource
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from noticebar.core.runtime import runtime
from noticebar.notices.pending_work import apply_leftovers
from noticebar.operations import report
from noticebar.outbox import store
from tests.support.metrics import queue_a_call_that_fails
from tests.support.processes import BIN


def findings(output):
    """Each line as {subject: "verdict text"}."""
    lines = (line.partition(": ") for line in output.splitlines())
    return {head[4:].strip(): f"{head[:4].strip()} {text}" for head, _, text in lines}


@pytest.fixture
def closed_port():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield closed.getsockname()[1]


def test_an_empty_installation_passes_and_is_not_migrated(make_site, database_url, command):
    site = make_site(database_url=database_url)

    for _ in range(2):
        found = findings(command(site, "doctor"))
        assert found["Database"].startswith("ok")
        assert found["Migrations"].startswith("note Not all applied")


def test_every_fault_is_reported_with_its_remedy_when_the_app_cannot_start(
    make_site, command, closed_port
):
    site = make_site(
        trusted_proxies="nginx",
        database_url=f"postgres://me:hunter2@127.0.0.1:{closed_port}/noticebar",
        smtp_url=f"smtp://me:hunter2@127.0.0.1:{closed_port}",
        mail_from="notices@example.org",
        public_url=f"http://127.0.0.1:{closed_port}",
    )

    output = command(site, "doctor", status=1)

    for subject, setting in [
        ("Settings", "TRUSTED_PROXIES"),
        ("Database", "DATABASE_URL"),
        ("Mail", "SMTP_URL"),
        ("Public URL", "PUBLIC_URL"),
    ]:
        assert findings(output)[subject].startswith("FAIL")
        assert f"NOTICEBAR_{setting}" in findings(output)[subject]
    assert "hunter2" not in output


def test_a_setting_that_cannot_be_read_is_named(make_site, command):
    assert "NOTICEBAR_ENABLED" in command(make_site(enabled="perhaps"), "doctor", status=1)


def test_a_damaged_file_is_found(make_site, command):
    site = make_site()
    site.data_dir.mkdir()
    (site.data_dir / "noticebar.db").write_text("A letter. " * 100)

    assert "restore a backup" in findings(command(site, "doctor", status=1))["Database"]


def test_a_read_only_postgres_is_found(make_site, postgres_url, command):
    read_only = f"{postgres_url}?options=-c%20default_transaction_read_only%3Don"

    assert "primary server" in command(make_site(database_url=read_only), "doctor", status=1)


def test_a_postgres_user_who_may_only_read_is_found(make_site, postgres, postgres_url, command):
    command(make_site(database_url=postgres_url), "work", "--once")
    postgres.execute("CREATE ROLE onlooker LOGIN IN ROLE pg_read_all_data")
    site = make_site(database_url=postgres_url.replace("postgres@", "onlooker@"))

    assert "permission denied" in findings(command(site, "doctor", status=1))["Database"]


def test_a_read_only_folder_is_found(make_site, command, request):
    folder = Path(tempfile.mkdtemp())
    request.addfinalizer(lambda: (folder.chmod(0o700), shutil.rmtree(folder)))
    site = make_site(folder)
    site.add_user("ada")
    command(site, "doctor")
    with site.app(), runtime().database.read() as connection:
        # With a connection open, the log's files are there and need not be made.
        connection.exec_driver_sql("SELECT * FROM site_users").all()
        for file in folder.iterdir():
            file.chmod(0o666)
        folder.chmod(0o555)
        # Nothing is read-only to root.
        me = os.geteuid()
        os.seteuid(me or 65534)
        try:
            output = command(site, "doctor", status=1)
        finally:
            os.seteuid(me)

    assert findings(output)["Database"].startswith(f"FAIL Cannot write in {folder}")


def test_a_disk_without_room_is_found(make_site):
    site = make_site()
    site.add_user("ada")

    done = subprocess.run(
        [BIN / "noticebar", "doctor"],
        env=site.env,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000)),
    )

    assert done.returncode == 1
    assert "the disk has room" in findings(done.stdout)["Database"]


def test_a_queued_call_is_a_note_while_it_fails_and_a_failure_once_set_aside(
    make_site, command, clock
):
    site = make_site()
    with site.app():
        queue_a_call_that_fails()
    assert findings(command(site, "doctor"))["Queue"].startswith("note")

    with site.app():
        for _ in range(20):
            clock.advance(minutes=5)
            apply_leftovers()

    said = findings(command(site, "doctor", status=1))["Queue"]
    assert "no room" in said
    assert "`noticebar queue --retry`" in said


def test_a_mail_account_that_the_server_refuses_is_found(
    make_site, command, mail_server, closed_port
):
    site = make_site(
        smtp_url=mail_server.url(),
        mail_from="notices@example.org",
        public_url=f"http://127.0.0.1:{closed_port}",
    )
    mail_server.answers["DATA"] = "550 5.4.5 Daily user sending limit exceeded"
    site.add_user("ada")
    with site.app(), runtime().database.write() as connection:
        store.queue_test(connection, "email", "ada", "ada@example.org")
    command(site, "work", "--once")

    said = findings(command(site, "doctor", status=1))["Outbox"]
    assert said.startswith("FAIL")
    assert "Daily user sending limit" in said


def test_a_newer_release_s_database_is_found(make_site, command):
    site = make_site()
    with site.app(), runtime().database.write() as connection:
        connection.exec_driver_sql("UPDATE noticebar_site_version SET version_num = '9999'")

    assert "newer release" in findings(command(site, "doctor", status=1))["Migrations"]


def test_a_server_that_nobody_works_for_is_found(make_site, command):
    site = make_site()
    with site.app():
        report.report()

    assert "`noticebar work`" in findings(command(site, "doctor", status=1))["Background work"]

    command(site, "work", "--once")
    assert findings(command(site, "doctor"))["Background work"].startswith("ok")


def test_a_working_mail_server_passes_and_gets_no_mail(make_site, command, mail_server):
    site = make_site(smtp_url=mail_server.url(), mail_from="notices@example.org")

    assert findings(command(site, "doctor"))["Mail"].startswith("ok")
    assert mail_server.mails() == []
