"""Each limit, at its edge and far past it."""

import json
import math
import select
import socket
from contextlib import suppress
from http.client import HTTPResponse

import psutil
import pytest
import requests

from noticebar.notices.models import notices
from tests.support.api import problem
from tests.support.apps import rows
from tests.support.databases import only_on

MIB = 2**20
SPARE_MEMORY, SPARE_CPU_SECONDS = 100 * MIB, 5


def nested(depth):
    return '{"user_id":"ada","data":' + '{"a":' * depth + "1" + "}" * depth + "}"


def sized(size):
    return {"user_id": "ada", "data": {"a": "x" * (size - len('{"a":""}'))}}


#: The path, the body for a size, the limit, the largest size that fits in a request, the message.
LIMITS = [
    ("/notices", sized, 65_536, 1_000_000, "64 KiB"),
    ("/notices", nested, 32, 170_000, "32 deep"),
    *(
        ("/notices", lambda n, name=name: {"user_id": "ada", name: "x" * n}, 255, 1_000_000, "255")
        for name in ("user_id", "kind", "key", "dedupe_key", "group_key")
    ),
    ("/notices", lambda n: {"user_ids": [1] * n}, 10_000, 340_000, "10000"),
    ("/notices", lambda n: '{"user_id":"ada"}'.ljust(n), MIB, 2 * MIB, "1 MiB"),
    ("/broadcasts", lambda n: {"title": "x" * n}, 200, 1_000_000, "200"),
    ("/broadcasts", lambda n: {"title": "Hi", "message": "[" * n}, 2_000, 1_000_000, "2000"),
]


def test_a_limit_is_allowed_and_one_more_is_refused_with_the_limit(api):
    for path, body, limit, _, message in LIMITS:
        assert api.post(path, body(limit)).status_code == 201, message
        assert message in problem(api.post(path, body(limit + 1)), 413 if limit == MIB else 422)


@pytest.fixture
def capped(serve_host, api):
    """A server whose worker dies if it takes much more memory or processor time than it has."""
    server = serve_host(background_work=False)
    server.headers = {"Authorization": f"Bearer {api.key}", "Content-Type": "application/json"}
    assert post(server, "/notices", {}).status_code == 422
    (worker,) = psutil.Process(server.process.pid).children()
    worker.rlimit(psutil.RLIMIT_AS, (worker.memory_info().vms + SPARE_MEMORY,) * 2)
    seconds = math.ceil(sum(worker.cpu_times()[:2])) + SPARE_CPU_SECONDS
    worker.rlimit(psutil.RLIMIT_CPU, (seconds, seconds))
    yield server
    assert worker.is_running()
    assert rows(notices) == []


def post(server, path, body):
    text = body if isinstance(body, str) else json.dumps(body)
    return requests.post(f"{server.url}/api/v1{path}", text, headers=server.headers)


def refusal_of_endless_body(server, framing, piece):
    """Send until the server answers."""
    headers = "".join(f"{name}: {value}\r\n" for name, value in server.headers.items())
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        head = f"POST /api/v1/notices HTTP/1.1\r\nHost: localhost\r\n{headers}{framing}\r\n\r\n"
        client.sendall(head.encode())
        unsent, total = b"", 0
        while not select.select([client], [client], [])[0]:
            assert total < 64 * MIB, "it is still reading"
            unsent = unsent or piece
            # The server may have answered and hung up since select() returned.
            with suppress(ConnectionError):
                sent = client.send(unsent, socket.MSG_DONTWAIT)
                unsent, total = unsent[sent:], total + sent
        response = HTTPResponse(client)
        response.begin()
        return response.status, json.load(response)["detail"]


@only_on("sqlite")
def test_far_past_each_limit_is_refused_within_a_cap_on_memory_and_time(capped):
    for path, body, _, largest, message in LIMITS:
        response = post(capped, path, body(largest))
        assert response.status_code in (400, 413, 422), response.text
        assert message in response.json()["detail"]

    many = dict.fromkeys((f"{number:x}" for number in range(85_000)), 0)
    for costly in ("[" * MIB, many, {"user_id": 7, "data": {"a": [[]] * 250_000}}):
        assert post(capped, "/notices", costly).status_code in (400, 422)

    for framing, piece in [
        (f"Content-Length: {2**40}", b" " * 0x8000),
        ("Transfer-Encoding: chunked", b"8000\r\n" + b" " * 0x8000 + b"\r\n"),
    ]:
        status, detail = refusal_of_endless_body(capped, framing, piece)
        assert (status, "1 MiB" in detail) == (413, True)


@only_on("sqlite")
def test_a_chunked_body_is_read_whole_or_refused_but_never_cut_off(api, serve_host):
    url = f"{serve_host().url}/api/v1"
    headers = {"Authorization": f"Bearer {api.key}", "Content-Type": "application/json"}

    def status_for(size):
        chunks = iter([b'{"user_id":"team/7"}'.ljust(size)])
        return requests.post(f"{url}/notices", chunks, headers=headers).status_code

    assert [status_for(MIB), status_for(MIB + 1)] == [201, 413]
    assert (
        requests.get(f"{url}/users/team%2F7/notices", headers=headers).json()["unread_count"] == 1
    )
