"""Real servers, with the test as the other process."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from bs4 import BeautifulSoup

from noticebar import notify
from tests.support.apps import HELLO
from tests.support.databases import only_on
from tests.support.live import PATIENCE, publish
from tests.support.processes import BIN, clean_environment, free_port


def offered_socket(server):
    page = BeautifulSoup(requests.get(server.url, timeout=PATIENCE).text, "html.parser")
    return page.select_one("[data-nb-page]")["data-socket"]


@only_on("sqlite")
@pytest.mark.parametrize("worker", [["-k", "sync"], ["--threads", "2"]], ids=["sync", "threads"])
def test_where_workers_are_scarce_pages_poll_and_sockets_are_refused(
    app, serve_host, site_at, worker
):
    server = serve_host(*worker)

    assert [site_at(app, server.url).refusal("ada") for _ in range(10)] == [409] * 10
    assert offered_socket(server) == ""


@only_on("sqlite")
def test_flask_run_serves_ten_tabs_and_its_pages(app, start_server, database_url, site_at):
    port = free_port()
    command = [BIN / "flask", "-A", "tests.support.host:create_host", "run", "-p", port]
    server = start_server(
        [*command, "--debug", "--no-reload"], port, env=clean_environment(database_url=database_url)
    )
    sockets = [site_at(app, server.url).socket("ada") for _ in range(10)]

    notify("ada", "message", HELLO)

    assert [socket.next().unread for socket in sockets] == [1] * 10
    sockets[0].connection.close()
    assert offered_socket(server) == "/live/socket"
    assert "Traceback" not in server.output()


def test_under_gevent_a_crowd_of_tabs_holds_none_of_the_workers_places(app, serve_host, site_at):
    server = serve_host("-k", "gevent", "--worker-connections", "20", "--graceful-timeout", "600")
    users = [f"user{number}" for number in range(100)]

    with ThreadPoolExecutor(len(users)) as together:
        sockets = list(together.map(site_at(app, server.url).socket, users))

    assert offered_socket(server) == "/live/socket"
    publish("News")
    assert all(socket.next().broadcasts == ["News"] for socket in sockets)
    server.process.terminate()
    assert {socket.close_code() for socket in sockets} == {1001}
    assert "Traceback" not in server.output()


def test_an_app_that_is_loaded_before_gevents_patches_pushes_and_serves(app, serve_host, site_at):
    server = serve_host("-k", "gevent", "--preload")
    socket = site_at(app, server.url).socket("ada")

    for unread in (1, 2):
        notify("ada", "message", HELLO)
        assert socket.next().unread == unread
        assert offered_socket(server) == "/live/socket"
