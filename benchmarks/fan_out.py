"""One broadcast to 5,000 sockets, and the memory that they take, beside two peers."""

import json
import secrets
import time
from collections.abc import Callable
from http.client import HTTPConnection
from statistics import median
from typing import NamedTuple

import psutil
import requests

from benchmarks.crowd import Crowd
from benchmarks.pages import bearer
from benchmarks.peer_environment import PEERS, peer_commands
from benchmarks.rounds import alternate, print_ratio
from benchmarks.size import scaled
from benchmarks.store import SIGNED_IN, Store, running
from tests.support.processes import Server, free_port

SOCKETS, _WARM_UP = scaled(5_000), scaled(100)
Send = Callable[[HTTPConnection, str], None]


class Measured(NamedTuple):
    milliseconds: float
    kib_per_socket: float
    frame_bytes: int


def against_peers(store: Store, rounds: int) -> None:
    cookies = [store.credentials["cookies"][user] for user in SIGNED_IN[:SOCKETS]]
    # The peers send as many bytes as our frame has. Ours runs first.
    sizes: list[int] = []

    def ours() -> Measured:
        with store.serve() as server:
            url = f"{server.url}/api/v1/broadcasts"
            made = requests.post(url, json={"title": "News"}, headers=bearer(store)).json()
            path = f"/api/v1/broadcasts/{made['id']}"
            headers = bearer(store) | {"Content-Type": "application/json"}

            def send(http: HTTPConnection, marker: str) -> None:
                http.request("PATCH", path, json.dumps({"title": marker}), headers)

            measured = _measure(server.worker, server.port, "/live/socket", cookies, send)
            requests.delete(server.url + path, headers=headers).raise_for_status()
        sizes.append(measured.frame_bytes)
        return measured

    def peer(command: str, path: str, send: Send) -> Measured:
        port = free_port()
        program, *arguments = command.format(port=port).split()
        server = Server(
            [peer_commands() / program, *arguments], port, store.folder / "peer.log", cwd=PEERS
        )
        with running(server, "/send") as process:
            return _measure(process, port, path, cookies, send)

    def socketio() -> Measured:
        return peer(
            "gunicorn -k gevent --worker-connections 10000 -b 127.0.0.1:{port} socketio_app:app",
            "/socket.io/?EIO=4&transport=websocket",
            lambda http, marker: http.request("POST", "/send", marker.ljust(sizes[0], "x")),
        )

    def websockets() -> Measured:
        return peer(
            "python websockets_app.py {port}",
            "/",
            lambda http, marker: http.request("GET", "/send?" + marker.ljust(sizes[0], "x")),
        )

    results = alternate(rounds, {"ours": ours, "socketio": socketio, "websockets": websockets})
    times = {name: [each.milliseconds for each in runs] for name, runs in results.items()}
    memory = {name: [each.kib_per_socket for each in runs] for name, runs in results.items()}
    label = f"broadcast of {sizes[0]:,} bytes"
    print_ratio(f"{label}, Flask-SocketIO / ours", times["socketio"], times["ours"], "ms")
    print_ratio(f"{label}, ours / websockets", times["ours"], times["websockets"], "ms")
    print_ratio(
        "memory per socket, ours / Flask-SocketIO", memory["ours"], memory["socketio"], "KiB"
    )


def _measure(
    process: psutil.Process, port: int, path: str, cookies: list[str], send: Send
) -> Measured:
    with Crowd(port, path) as crowd:
        crowd.connect(cookies[:_WARM_UP])
        before = process.memory_info().rss
        crowd.connect(cookies[_WARM_UP:])
        memory = (process.memory_info().rss - before) / (len(cookies) - _WARM_UP) / 1024
        times = []
        for _ in range(5):
            crowd.rest(0.5)
            http, marker = HTTPConnection("127.0.0.1", port), secrets.token_hex(8)
            start = time.perf_counter()
            send(http, marker)
            size = crowd.wait_for(marker.encode(), crowd.clients)
            times.append((time.perf_counter() - start) * 1000)
            assert http.getresponse().status == 200
            http.close()
    return Measured(median(times), memory, size)
