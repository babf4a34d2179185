import socket
import sys
from contextlib import ExitStack, suppress

import pytest
import requests

from tests.support.processes import free_port

SERVE = """
import resource, sys
from noticebar.site import cli
from noticebar.site.server import launch
launch.SECONDS_FOR_HEADERS = launch.SECONDS_FOR_A_BODY = int(sys.argv[2])
resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))
cli.main(["serve", "--bind", sys.argv[1]])
"""
POST = b"POST /login HTTP/1.1\r\nHost: site\r\nContent-Type: application/x-www-form-urlencoded\r\n"
UNFINISHED = [
    b"",
    POST,
    POST + b"Content-Length: 100\r\n\r\nemail=",
    POST + b"Transfer-Encoding: chunked\r\n\r\n6\r\nemail=\r\n",
    POST + b"Content-Length: 2000000\r\n\r\nemail=",
    b"GET /healthz HTTP/1.1\r\nHost: site\r\n\r\n" + POST,
]


@pytest.fixture
def serve(make_site, start_server):
    """A server with room for 100 connections, which waits so many seconds for a request."""

    def start(seconds):
        port = free_port()
        command = [sys.executable, "-c", SERVE, str(port), str(seconds)]
        server = start_server(command, port, env=make_site().env)
        assert requests.get(f"{server.url}/healthz", timeout=60).ok
        return server

    return start


def begin(stack, server, sent):
    client = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=60))
    client.sendall(sent)
    return client


def all_that_comes(client):
    """Raises TimeoutError if the server does not hang up."""
    received = b""
    with suppress(ConnectionResetError):
        while piece := client.recv(65_536):
            received += piece
    return received


def test_a_request_that_is_never_finished_is_dropped_after_a_time(serve):
    server = serve(seconds=5)

    with ExitStack() as stack:
        clients = [begin(stack, server, sent) for sent in UNFINISHED]
        answers = [all_that_comes(client) for client in clients]

    assert [each[9:12] for each in answers] == [b"", b"", b"400", b"400", b"413", b"200"]
    assert b"did not arrive whole" in answers[2]
    assert " error " not in server.output()


def test_unfinished_requests_give_way_to_new_ones(serve):
    server = serve(seconds=600)

    with ExitStack() as stack:
        for sent in UNFINISHED * 25:
            begin(stack, server, sent)
        assert requests.get(f"{server.url}/healthz", timeout=60).ok
    assert " error " not in server.output()
