import json
import os
import re
import resource
import signal
import socket
import subprocess
from contextlib import ExitStack
from urllib.parse import quote

import psutil
import pytest
import requests

from noticebar.core.runtime import runtime
from noticebar.outbox.models import outbox
from noticebar.outbox.store import queue_test
from noticebar.site.server import launch, listeners
from tests.support.apps import rows
from tests.support.metrics import samples
from tests.support.processes import BIN, free_port, is_listening, wait_until
from tests.support.serving import bearer, post_notice
from tests.support.site import csrf_token_in


def workers_of(site):
    return psutil.Process(site.server.process.pid).children()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_first_start_prints_its_address_and_a_link_that_makes_the_admin(make_site, open_socket):
    command = [BIN / "noticebar", "serve", "--bind", "127.0.0.1:0"]
    with subprocess.Popen(
        command, env=make_site().env, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url, link = (server.stdout.readline().split()[-1] for _ in range(2))
            assert link.startswith(url)
            assert requests.get(f"{url}healthz").json() == {"status": "ok"}

            # The site is not tied to the name that it printed.
            url, link = (each.replace("127.0.0.1", "localhost") for each in (url, link))
            browser = requests.Session()
            form = {"email": "ada@example.org", "password": "correct horse battery"}
            form["csrf_token"] = csrf_token_in(browser.get(link).text)
            assert browser.post(link, form).url == url
            assert open_socket(url[:-1], browser.cookies, origin=url[:-1]).resync.unread == 0
        finally:
            server.terminate()


@pytest.mark.parametrize("stop", ["SIGTERM", "SIGHUP", "Ctrl-C"])
def test_it_stops_as_soon_as_it_has_finished_its_requests_and_closed_its_sockets(
    make_site, open_socket, stop
):
    site = make_site()
    key = bearer(site)
    server = site.serve(seconds_to_finish=500).server
    tab = open_socket(site.url)
    idle = requests.Session()
    idle.get(f"{site.url}/healthz")
    body = json.dumps({"user_id": "ada", "data": {"title": "Just in time"}}).encode()
    with socket.create_connection(("127.0.0.1", server.port)) as producer:
        producer.sendall(
            f"POST /api/v1/notices HTTP/1.1\r\nHost: site\r\nAuthorization: {key['Authorization']}"
            f"\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n"
            "Expect: 100-continue\r\n\r\n".encode()
        )
        assert b" 100 " in producer.recv(100)

        if stop == "Ctrl-C":
            os.killpg(server.process.pid, signal.SIGINT)
        else:
            server.process.send_signal(signal.Signals[stop])

        assert tab.close_code() == 1001
        producer.sendall(body)
        assert b" 201 " in producer.recv(100)
    assert server.process.wait(60) == 0
    assert len(server.output().splitlines()) == 2


def test_a_worker_gives_up_on_a_request_that_outlasts_the_stop(make_site):
    site = make_site()
    key = bearer(site)
    server = site.serve(seconds_to_finish=0.5).server
    with socket.create_connection(("127.0.0.1", server.port)) as producer:
        producer.sendall(
            f"POST /api/v1/notices HTTP/1.1\r\nHost: site\r\nAuthorization: {key['Authorization']}"
            "\r\nContent-Type: application/json\r\nContent-Length: 2\r\n"
            "Expect: 100-continue\r\n\r\n".encode()
        )
        assert b" 100 " in producer.recv(100)

        server.process.terminate()

        # Left to itself, the request would be waited for much longer.
        assert server.process.wait(20) == 0


def test_a_worker_that_does_not_stop_is_killed_within_three_seconds(make_site):
    site = make_site().serve()
    assert requests.get(f"{site.url}/healthz").ok
    [worker] = workers_of(site)
    worker.suspend()

    site.server.process.terminate()

    # Left to itself, gunicorn would wait for 30 seconds.
    assert site.server.process.wait(20) == 0
    wait_until(lambda: has_ended(worker), "the worker to end")
    assert launch.SECONDS_TO_FINISH < launch.SECONDS_UNTIL_KILLED < 3


def test_several_workers_give_one_set_of_metrics_and_die_with_their_master(make_site, open_socket):
    site = make_site()
    key = bearer(site)
    site.serve("--workers", "2")

    def scrape():
        return samples(requests.get(f"{site.url}/metrics", headers=key).text)

    wait_until(lambda: scrape()["noticebar_processes"] == 2, "both workers")
    workers = workers_of(site)
    for resting in workers:
        # So that it does not fall asleep with the database's lock in its hand.
        with site.app(), runtime().database.write():
            resting.suspend()
        open_socket(site.url)
        assert post_notice(site.url, key).status_code == 201
        resting.resume()

    both = {"noticebar_open_sockets": 2, ("noticebar_outcomes_total", "created"): 2}
    wait_until(lambda: both.items() <= scrape().items(), "the sum of both workers")

    site.server.process.kill()
    wait_until(lambda: all(map(has_ended, workers)), "the workers to end")
    wait_until(lambda: not is_listening(site.server.port), "the port to close")


def test_under_systemd_it_says_ready_makes_room_for_sockets_and_logs_json_without_tokens(
    make_site, start_server, tmp_path
):
    site, port = make_site(log_format="JSON"), free_port()
    site.add_user("admin", admin=True)
    key = bearer(site)
    limits = "ulimit -Sn 256; ulimit -Hn 4096; exec $0 serve --bind $1"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "ready"))
        systemd.settimeout(60)
        env = site.env | {"NOTIFY_SOCKET": systemd.getsockname()}
        server = start_server(["sh", "-c", limits, BIN / "noticebar", port], port, env=env)
        assert systemd.recv(100).startswith(b"READY=1")

    longest = quote("😀" * 255)
    path = f"/api/v1/users/{longest}/notices?category={longest}"
    assert requests.get(server.url + path, headers=key).status_code == 200
    with socket.create_connection(("127.0.0.1", port)) as garbled:
        garbled.sendall(b"GET/reset?token=for-ada-alone\r\n\r\n")
        assert b" 400 " in garbled.recv(100)

    [worker] = psutil.Process(server.process.pid).children()
    assert worker.rlimit(resource.RLIMIT_NOFILE) == (4096, 4096)
    worker.kill()
    wait_until(lambda: "SIGKILL" in server.output(), "the master's record")
    messages = [json.loads(line)["message"] for line in server.output().splitlines()]
    assert "leaves room for 2688 sockets" in messages[1]
    assert messages[2] == "Invalid request"


def test_a_mail_under_way_at_sigterm_is_finished_and_no_other_is_begun(make_site, mail_server):
    site = make_site(**mail_server.settings())
    mail_server.answers["DATA"] = "hang"
    with site.app(), runtime().database.write() as connection:
        for user in ("ada", "grace"):
            queue_test(connection, "email", user, f"{user}@example.org")
    server = site.serve(seconds_to_finish=500).server
    wait_until(lambda: mail_server.offered, "the first mail")

    server.process.terminate()
    wait_until(lambda: not is_listening(server.port), "the stop to begin")
    del mail_server.answers["DATA"]

    assert server.process.wait(60) == 0
    with site.app():
        assert sorted((row.state, row.attempts) for row in rows(outbox)) == [
            ("sent", 1),
            ("waiting", 0),
        ]


def test_idle_connections_cannot_use_up_a_worker(make_site, start_server):
    port = free_port()
    limited = ["sh", "-c", "ulimit -n 200; exec $0 serve --bind $1", BIN / "noticebar", port]
    server = start_server(limited, port, env=make_site().env)

    with ExitStack() as stack:
        for _ in range(150):
            browser = stack.enter_context(requests.Session())
            assert browser.get(f"{server.url}/healthz", timeout=60).ok


def test_overleaf_is_answered_on_its_own_port_alone(make_site):
    site, port = make_site(trusted_proxies="127.0.0.1"), free_port()
    site.serve("--overleaf-bind", f"127.0.0.1:{port}")
    overleaf, listing = f"http://127.0.0.1:{port}", f"/user/{'a' * 24}"
    naming_it = {"Host": f"127.0.0.1:{port}", "X-Forwarded-Host": f"127.0.0.1:{port}"}

    assert requests.get(overleaf + listing).json() == []
    assert requests.get(f"{overleaf}/login").status_code == 404
    assert requests.get(site.url + listing, headers=naming_it).status_code == 404


@pytest.mark.parametrize(
    ("options", "settings", "said"),
    [
        ("--bind localhost", {}, "--bind: 'localhost' is not HOST:PORT"),
        ("--bind 127.0.0.1:70000", {}, "is not HOST:PORT"),
        ("--overleaf-bind 0.0.0.0:0", {}, "Say who may use it, for example --overleaf-allow"),
        ("--overleaf-allow 10.0.0.0/8", {}, "--overleaf-allow needs --overleaf-bind"),
        ("--overleaf-bind :0 --overleaf-allow lan", {}, "'lan' is not an IP address"),
        ("--bind 127.0.0.1:{taken}", {}, "is already in use"),
        ("--overleaf-bind 127.0.0.1:{taken}", {}, "give --overleaf-bind another port"),
        ("", {"public_url": "example.org"}, "NOTICEBAR_PUBLIC_URL: must be an address"),
        ("", {"trusted_proxies": "nginx"}, "NOTICEBAR_TRUSTED_PROXIES"),
        ("", {"smtp_url": "smtp://127.0.0.1:{closed}"}, "also set NOTICEBAR_MAIL_FROM"),
        ("", {"database_url": "postgres://me:hunter2@127.0.0.1:{closed}/x"}, "noticebar doctor"),
    ],
)
def test_what_stops_it_from_starting_is_one_line(make_site, command, options, settings, said):
    with socket.create_server(("127.0.0.1", 0)) as taken, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ports = {"taken": taken.getsockname()[1], "closed": closed.getsockname()[1]}
        site = make_site(**{name: value.format(**ports) for name, value in settings.items()})

        output = command(site, "serve", "--bind", ":0", *options.format(**ports).split(), status=1)

    [line] = output.splitlines()
    assert said in line
    assert "hunter2" not in line


def test_a_database_from_a_newer_release_is_refused_untouched(make_site, command):
    site = make_site()
    with site.app(), runtime().database.write() as connection:
        connection.exec_driver_sql("UPDATE noticebar_version SET version_num = '9999'")
    before = (site.data_dir / "noticebar.db").read_bytes()

    assert "from a newer release" in command(site, "serve", "--bind", ":0", status=1)
    assert (site.data_dir / "noticebar.db").read_bytes() == before


@pytest.mark.parametrize("typed", ["0", ":0", " LOCALHOST:0 ", "http://127.0.0.1:0/"])
def test_an_address_may_be_typed_in_several_ways(typed):
    with listeners.bind(typed) as listener:
        assert re.fullmatch(r"http://127\.0\.0\.1:[1-9]\d+", listeners.url_of(listener))
