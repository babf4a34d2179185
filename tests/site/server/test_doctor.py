import socket

import pytest

from noticebar.core.runtime import runtime
from noticebar.operations import report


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
