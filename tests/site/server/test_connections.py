"""PostgreSQL's limit on connections."""

from noticebar.core.runtime import runtime
from noticebar.operations import connections, report


def test_a_postgres_with_its_default_limit_has_room_for_four_busy_workers():
    assert 4 * connections.most_for_one_process() <= 100 - 3


def test_serve_and_doctor_say_when_busy_processes_would_run_out(
    make_site, postgres_url, command, monkeypatch, caplog
):
    site, room = make_site(database_url=postgres_url), 300 - 3
    with site.app():
        report.report()
        fitting = room // connections.most_for_one_process()
        assert connections.shortage(runtime().database, fitting) is None
    assert "Connections" not in command(site, "doctor", status=1)

    monkeypatch.setattr(connections, "most_for_one_process", lambda: 298)
    monkeypatch.setattr(
        "noticebar.site.server.serve.run_server", lambda listener, *_, **__: listener.close()
    )

    said = "can open 298 connections, and PostgreSQL allows 297"
    assert said in command(site, "doctor", status=1)
    assert said in command(site, "serve", "--bind", "127.0.0.1:0") + caplog.text
