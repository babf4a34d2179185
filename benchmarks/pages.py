"""Reads: a host's page, the standalone app's routes, and the same on more rows."""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import requests

from benchmarks.fill import fill
from benchmarks.load import Load, empty_route, load, rates, raw
from benchmarks.rounds import print_ratio
from benchmarks.store import (
    BUSY_USER,
    NOTHING_UNREAD,
    OTHER_LANGUAGES,
    READERS,
    THREE_UNREAD,
    Running,
    Store,
)
from noticebar import broadcast, end_broadcast

_LIST, _PAGE = "Overleaf's list of five", "A host's page"


def in_a_host(store: Store, rounds: int) -> None:
    with _with_broadcasts(store), store.serve_host() as server:
        found = rates(
            rounds,
            {
                "quiet": _host_page(store, server, NOTHING_UNREAD, notices=0, broadcasts=0),
                "plain": _host_page(store, server, THREE_UNREAD, 0, 0, path="/plain"),
                "full": _host_page(store, server, THREE_UNREAD, notices=3, broadcasts=1),
            },
        )
    for name, label, target in [
        ("quiet", "nothing unread", store.either(0.5, 0.33)),
        ("full", "three notices and a broadcast", store.either(0.33, 0.22)),
    ]:
        label = f"The page with {label} / without the fragments"
        print_ratio(label, found[name], found["plain"], "a second", f"at least {target}")


def overleafs_list(store: Store, rounds: int) -> None:
    with _with_broadcasts(store), store.serve() as server:
        floor = load(server.url, [raw(f"GET /floor?{user}") for user in READERS])
        loads = {"list": _list(server, READERS), "floor": floor, "empty": empty_route(server.url)}
        found = rates(rounds, loads)
    target = f"at least {store.either(0.86, 0.4)}"
    print_ratio(f"{_LIST} / an empty route", found["list"], found["empty"], "a second", target)
    label = "A bare Flask route with only that query / an empty route"
    print_ratio(label, found["floor"], found["empty"], "a second")


def standalone(store: Store, rounds: int) -> None:
    with _with_broadcasts(store), store.serve() as server:
        found = rates(rounds, _site(store, server, READERS) | {"empty": empty_route(server.url)})
    empty = found.pop("empty")
    for name, rate in found.items():
        print_ratio(f"{name} / an empty route", rate, empty, "a second")


def tenfold(store: Store, rounds: int) -> None:
    larger = replace(store, name="tenfold")
    try:
        began = time.monotonic()
        fill(larger, times=10)
        print(f"Filling the larger store took {time.monotonic() - began:.0f} s", flush=True)
        larger.warm()
        _compare("ten times the rows", rounds, store, READERS, larger, READERS)
    finally:
        if store.postgres:
            store.postgres.drop_database(larger.database_url)
        for file in store.folder.glob("tenfold.*"):
            file.unlink()


def busy_user(store: Store, rounds: int) -> None:
    _compare("100,000 unread", rounds, store, READERS[:1], store, [BUSY_USER])


def translated(title: str) -> dict[str, dict[str, str]]:
    return {locale: {"title": f"{title} ({locale})"} for locale in OTHER_LANGUAGES}


def _compare(
    label: str,
    rounds: int,
    usual: Store,
    usual_users: Sequence[str],
    other: Store,
    other_users: Sequence[str],
) -> None:
    with ExitStack() as stack:

        def reads(store: Store, users: Sequence[str]) -> dict[str, Load]:
            site, host = map(stack.enter_context, (store.serve(), store.serve_host()))
            page = _host_page(store, host, users, notices=3, broadcasts=1)
            return {_PAGE: page, _LIST: _list(site, users)} | _site(store, site, users)

        for store in {each.name: each for each in (usual, other)}.values():
            stack.enter_context(_with_broadcasts(store))
        few, many = reads(usual, usual_users), reads(other, other_users)
        for name in few:
            found = rates(rounds, {"few": few[name], "many": many[name]})
            print_ratio(f"{name}: usual / {label}", *found.values(), "a second", "at most 1.3")


def _host_page(
    store: Store,
    server: Running,
    users: Sequence[str],
    notices: int,
    broadcasts: int,
    path: str = "/",
) -> Load:
    cookies = [{"Cookie": store.credentials["host_cookies"][user]} for user in users]
    # Fragments that fail render empty, and quickly.
    page = requests.get(server.url + path, headers=cookies[-1]).text
    shown = [page.count(f"data-{name}=") for name in ("notice", "broadcast", "unread-count")]
    assert shown == [notices, broadcasts, path == "/"], page
    return load(server.url, [raw(f"GET {path}", cookie) for cookie in cookies], seconds=2)


def _list(server: Running, users: Sequence[str]) -> Load:
    assert len(requests.get(f"{server.overleaf_url}/user/{users[-1]}").json()) == 5
    return load(server.overleaf_url, [raw(f"GET /user/{user}") for user in users])


def _site(store: Store, server: Running, users: Sequence[str]) -> dict[str, Load]:
    cookies = [{"Cookie": store.credentials["cookies"][user]} for user in users]
    with requests.Session() as http:
        tags = [http.get(f"{server.url}/live", headers=each).headers["ETag"] for each in cookies]
    polls = [
        raw("GET /live", cookie | {"If-None-Match": tag})
        for cookie, tag in zip(cookies, tags, strict=True)
    ]
    # Pages of five, so that every user has a full one.
    api = [raw(f"GET /api/v1/users/{user}/notices?limit=5", store.bearer) for user in users]
    return {
        "An unchanged poll": load(server.url, polls, "304"),
        "A page of the API": load(server.url, api),
        "The standalone dashboard": load(server.url, [raw("GET /", each) for each in cookies]),
    }


@contextmanager
def _with_broadcasts(store: Store) -> Iterator[None]:
    """One for the free plan, which all have but those with nothing unread, and ten for others."""
    tags = ["plan:free", *(f"org:other-{number}" for number in range(10))]
    keys = {secrets.token_hex(8): tag for tag in tags}
    with store.host():
        for key, tag in keys.items():
            made = broadcast(
                "New plans", "See *all*.", key=key, tags=[tag], translations=translated("New plans")
            )
            assert made.id, made
    try:
        yield
    finally:
        with store.host():
            for key in keys:
                end_broadcast(key)
