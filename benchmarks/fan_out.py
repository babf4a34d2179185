"""One broadcast to 5,000 sockets, and the memory that they take, beside two peers."""

import json
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from http.client import HTTPConnection
from statistics import median

import requests

from benchmarks.crowd import Crowd
from benchmarks.pages import translated
from benchmarks.peer_environment import PEERS, peer_commands
from benchmarks.rounds import alternate, print_ratio
from benchmarks.size import scaled
from benchmarks.store import SIGNED_IN, Running, Store, running
from tests.support.processes import Server, free_port

SOCKETS, _WARM_UP = scaled(5_000), scaled(100)
#: Each one's command, and the path of its socket.
_PEERS = {
    "socketio": (
        "gunicorn -k gevent --worker-connections 10000 -b 127.0.0.1:{port} socketio_app:app",
        "/socket.io/?EIO=4&transport=websocket",
    ),
    "websockets": ("python websockets_app.py {port}", "/"),
}


def against_peers(store: Store, rounds: int) -> None:
    cookies = [store.credentials["cookies"][user] for user in SIGNED_IN[:SOCKETS]]
    with ExitStack() as stack:
        servers = {"ours": stack.enter_context(store.serve())}
        paths = {"ours": "/live/socket"}
        for name, (command, paths[name]) in _PEERS.items():
            servers[name] = stack.enter_context(running(_peer(store, command), "/send"))
        # Everybody has one of these tags.
        url = f"{servers['ours'].url}/api/v1/broadcasts"
        news = {"title": "News", "tags": ["plan:free", "plan:pro"]}
        made = requests.post(url, json=news, headers=store.bearer).json()
        stack.callback(requests.delete, f"{url}/{made['id']}", headers=store.bearer)

        crowds = {
            name: stack.enter_context(Crowd(server.port, paths[name]))
            for name, server in servers.items()
        }
        # All at once, since connecting takes longer than everything that is timed.
        with ThreadPoolExecutor() as pool:
            sizes = pool.map(partial(_kib_per_socket, cookies), servers.values(), crowds.values())
            memory = {name: [size] for name, size in zip(servers, sizes, strict=True)}

        def ours(http: HTTPConnection, marker: str) -> None:
            body = json.dumps({"title": marker, "translations": translated(marker)})
            headers = store.bearer | {"Content-Type": "application/json"}
            http.request("PATCH", f"/api/v1/broadcasts/{made['id']}", body, headers)

        # The peers send as many bytes as our frame has.
        _, size = _broadcast(servers["ours"], crowds["ours"], ours)
        sends = {
            "ours": ours,
            "socketio": lambda http, marker: http.request("POST", "/send", marker.ljust(size, "x")),
            "websockets": lambda http, marker: http.request(
                "GET", "/send?" + marker.ljust(size, "x")
            ),
        }

        def milliseconds(name: str) -> float:
            spans = []
            for _ in range(3):
                _rest(crowds)
                spans.append(_broadcast(servers[name], crowds[name], sends[name])[0])
            return median(spans)

        times = alternate(rounds, {name: partial(milliseconds, name) for name in sends})
    print(f"The frame has {size:,} bytes.")
    label = f"A broadcast to {SOCKETS:,} sockets"
    target = f"at least {store.either(5.1, 4.7)}"
    print_ratio(f"{label}: Flask-SocketIO / ours", times["socketio"], times["ours"], "ms", target)
    target = f"at most {store.either(0.52, 0.56)}"
    print_ratio(f"{label}: ours / websockets", times["ours"], times["websockets"], "ms", target)
    label = "Memory for an idle socket: ours / Flask-SocketIO"
    print_ratio(label, memory["ours"], memory["socketio"], "KiB", "at most 0.06")


def _peer(store: Store, command: str) -> Server:
    port = free_port()
    program, *arguments = command.format(port=port).split()
    log = store.folder / f"{port}.log"
    return Server([peer_commands() / program, *arguments], port, log, cwd=PEERS)


def _kib_per_socket(cookies: list[str], server: Running, crowd: Crowd) -> float:
    crowd.connect(cookies[:_WARM_UP])
    before = server.worker.memory_info().rss
    crowd.connect(cookies[_WARM_UP:])
    return (server.worker.memory_info().rss - before) / (len(cookies) - _WARM_UP) / 1024


def _rest(crowds: dict[str, Crowd]) -> None:
    """Each crowd answers its server's heartbeats, also while it is another's turn."""
    for crowd in crowds.values():
        crowd.rest(0.08)


def _broadcast(
    server: Running, crowd: Crowd, send: Callable[[HTTPConnection, str], None]
) -> tuple[float, int]:
    """Milliseconds until the last socket has it, and the size of its frame."""
    http, marker = HTTPConnection("127.0.0.1", server.port), secrets.token_hex(8)
    start = time.perf_counter()
    send(http, marker)
    size = crowd.wait_for(marker.encode(), crowd.clients)
    took = (time.perf_counter() - start) * 1000
    assert http.getresponse().status == 200
    http.close()
    return took, size
