"""Requests a second: against an empty Flask route, and against the same work on more rows."""

import json
import random
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import requests

from benchmarks.rounds import alternate, print_ratio
from benchmarks.size import scaled
from benchmarks.store import BUSY_USER, NOT_SIGNED_IN, PAYLOAD, READERS, Running, Store
from tests.support.processes import program

SECONDS, CONNECTIONS = scaled(2), 32
Load = Callable[[], float]


def against_an_empty_route(store: Store, rounds: int) -> None:
    store.warm()
    with store.serve() as server, _with_a_broadcast(store, server):
        loads = {"empty": _load(store, server.url, [_raw("GET /empty")])}
        loads |= reads(store, server, READERS) | {"post": posting(store, server)}
        rates = alternate(rounds, loads)
    empty = rates.pop("empty")
    for name, rate in rates.items():
        print_ratio(f"{name} / empty route", rate, empty, "a second")


def against_more_rows(store: Store, rounds: int) -> None:
    with (
        store.tenfold() as larger,
        store.serve() as server,
        larger.serve() as larger_server,
        _with_a_broadcast(store, server),
        _with_a_broadcast(larger, larger_server),
    ):
        pairs = {
            "ten times the rows": (
                reads(store, server, READERS),
                reads(larger, larger_server, READERS),
            ),
            "a user with 100,000": (
                reads(store, server, READERS[:1]),
                reads(store, server, [BUSY_USER]),
            ),
        }
        for label, (usual, more) in pairs.items():
            for name in usual:
                rates = alternate(rounds, {"usual": usual[name], "more": more[name]})
                print_ratio(f"{name}, usual / {label}", *rates.values(), "a second")


def reads(store: Store, server: Running, users: Sequence[str]) -> dict[str, Load]:
    cookies = [{"Cookie": store.credentials["cookies"][user]} for user in users]

    def poll() -> float:
        # Fresh ETags each time, since the round before may have written.
        with requests.Session() as http:
            tags = [
                http.get(f"{server.url}/live", headers=each).headers["ETag"] for each in cookies
            ]
        polls = [
            _raw("GET /live", cookie | {"If-None-Match": tag})
            for cookie, tag in zip(cookies, tags, strict=True)
        ]
        return _load(store, server.url, polls, status=304)()

    # Pages of five, so that every user has a full one.
    api = [_raw(f"GET /api/v1/users/{user}/notices?limit=5", bearer(store)) for user in users]
    return {
        "list": _load(store, server.overleaf_url, [_raw(f"GET /user/{user}") for user in users]),
        "poll": poll,
        "dashboard": _load(store, server.url, [_raw("GET /", cookie) for cookie in cookies]),
        "API page": _load(store, server.url, api),
    }


def posting(store: Store, server: Running) -> Load:
    headers = bearer(store) | {"Content-Type": "application/json"}
    # To none of the readers, whose pages must stay as they are.
    bodies = (
        json.dumps({"user_id": user, "data": PAYLOAD | {"url": f"/exports/{number}"}})
        for number, user in enumerate(random.sample(NOT_SIGNED_IN, scaled(10_000)))
    )
    return _load(store, server.url, [_raw("POST /api/v1/notices", headers, b) for b in bodies], 201)


def bearer(store: Store) -> dict[str, str]:
    return {"Authorization": f"Bearer {store.credentials['key']}"}


@contextmanager
def _with_a_broadcast(store: Store, server: Running) -> Iterator[None]:
    url, broadcast = (
        f"{server.url}/api/v1/broadcasts",
        {"title": "New plans", "message": "See *all*."},
    )
    made = requests.post(url, json=broadcast, headers=bearer(store)).json()
    yield
    requests.delete(f"{url}/{made['id']}", headers=bearer(store)).raise_for_status()


def _raw(line: str, headers: dict[str, str] | None = None, body: str = "") -> str:
    fields = {"Host": "127.0.0.1", **(headers or {})} | (
        {"Content-Length": len(body)} if body else {}
    )
    return (
        f"{line} HTTP/1.1\r\n" + "".join(f"{k}: {v}\r\n" for k, v in fields.items()) + f"\r\n{body}"
    )


def _load(store: Store, url: str, raw_requests: Sequence[str], status: int = 200) -> Load:
    def run() -> float:
        file = store.folder / "requests"
        file.write_bytes("\0".join(raw_requests).encode())
        command = [program("wrk"), "-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "--timeout", "10s"]
        command += ["-s", Path(__file__).with_name("wrk.lua"), url, "--", file, str(status)]
        count, microseconds, wrong = map(int, subprocess.check_output(command).split()[-3:])
        assert wrong == 0 < count, f"{wrong} of {count} failed: {raw_requests[0].split()[:2]}"
        return count / microseconds * 1e6

    return run
