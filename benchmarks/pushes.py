"""Open sockets against themselves: the delay of a push, a storm into one group, and idling."""

import multiprocessing
import re
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from statistics import mean, quantiles
from typing import Any

import requests

from benchmarks.crowd import Crowd
from benchmarks.pages import bearer
from benchmarks.rounds import alternate, print_ratio, print_result
from benchmarks.size import scaled
from benchmarks.store import READERS, SIGNED_IN, Running, Store
from noticebar import notify
from noticebar.live.handshake import LIFETIME_SECONDS, RENEWAL_STEP_SECONDS
from noticebar.live.socket_loop import HEARTBEAT_SECONDS

_WATCHED = sorted(set(SIGNED_IN) - set(READERS))
_SECONDS = scaled(10)


def delay(store: Store, rounds: int) -> None:
    users = _WATCHED[: scaled(5_000)]

    def p99(sockets: int) -> float:
        delays = []
        with _crowd(store, server, users[:sockets]) as crowd, _producing(store, _stream, users):
            for _, message in crowd.messages(_SECONDS + 0.5):
                arrived = time.monotonic_ns()
                sent = max(map(int, re.findall(rb"sent (\d+)", message)), default=0)
                if sent:
                    delays.append((arrived - sent) / 1e6)
        return quantiles(delays, n=100, method="inclusive")[98]

    with store.serve() as server:
        results = alternate(rounds, {"many": partial(p99, len(users)), "one": partial(p99, 1)})
    print_ratio(f"p99 of a push, {len(users):,} sockets / one", *results.values(), "ms")


def _stream(users: Sequence[str]) -> None:
    # The first user gets four a second, which is too few to be coalesced.
    for number in _paced(100, _SECONDS):
        user = users[number % len(users) if number % 25 else 0]
        notify(user, "message", {"title": f"sent {time.monotonic_ns()}"}, key="delay", force=True)


def storm(store: Store, _rounds: int) -> None:
    user, group, producers = _WATCHED[-1], secrets.token_hex(8), 2
    with store.serve() as server:
        with (
            _crowd(store, server, [user]) as crowd,
            _producing(store, _burst, user, group, 1000 // producers, copies=producers),
        ):
            start, frames = time.monotonic(), []
            for _, message in crowd.messages(120):
                frames.append(time.monotonic())
                if f"{1000 * _SECONDS}".encode() in re.findall(rb'data-count=\\"(\d+)', message):
                    break
        url = f"{server.url}/api/v1/users/{user}/notices"
        count = requests.get(url, headers=bearer(store)).json()["items"][0]["count"]
    most = max(sum(first <= frame < first + 1 for frame in frames) for first in frames)
    rate = count / (frames[-1] - start)
    print_result(
        "one group",
        f"{count:,} of {1000 * _SECONDS:,} counted at {rate:,.0f} a second; {most} frames a second",
    )


def _burst(user: str, group: str, rate: int) -> None:
    for _ in _paced(rate, _SECONDS):
        notify(user, "message", {"title": "Again"}, group_key=group)


def idling(store: Store, _rounds: int) -> None:
    # Whole heartbeats, so that the share does not depend on where the span starts.
    memory, seconds = [], max(scaled(2 * HEARTBEAT_SECONDS), RENEWAL_STEP_SECONDS)
    with store.serve() as server:
        for number in range(scaled(10)):
            with _crowd(store, server, SIGNED_IN) as crowd:
                memory.append(server.worker.memory_info().rss / 2**20)
                if number == 0:
                    server.worker.cpu_percent()
                    crowd.rest(seconds)
                    resting = server.worker.cpu_percent()
                    _renew_as_in_a_long_day(store, crowd, seconds)
                    renewing = server.worker.cpu_percent()
            time.sleep(2)
    for label, cpu in [
        (f"{len(SIGNED_IN):,} idle sockets", resting),
        ("with their renewals", renewing),
    ]:
        print_result(label, f"{cpu:.1f}% of a core over {seconds} s")
    sizes = " ".join(f"{size:.0f}" for size in memory)
    print_result("after each round of reconnecting", f"{sizes} MiB")


def _renew_as_in_a_long_day(store: Store, crowd: Crowd, seconds: int) -> None:
    """Replace as many sockets, and as often, as the end of their hour would."""
    due = round(len(crowd.clients) * RENEWAL_STEP_SECONDS / mean(LIFETIME_SECONDS))
    cookies = (store.credentials["cookies"][user] for user in SIGNED_IN)
    for _ in range(seconds // RENEWAL_STEP_SECONDS):
        next_step = time.monotonic() + RENEWAL_STEP_SECONDS
        crowd.renew_oldest(list(islice(cookies, due)))
        crowd.rest(next_step - time.monotonic())


@contextmanager
def _crowd(store: Store, server: Running, users: Sequence[str]) -> Iterator[Crowd]:
    with Crowd(server.port, "/live/socket") as crowd:
        crowd.connect([store.credentials["cookies"][user] for user in users])
        yield crowd


@contextmanager
def _producing(
    store: Store, produce: Callable[..., None], *arguments: Any, copies: int = 1
) -> Iterator[None]:
    """Run `produce` in other processes, which have started up by the time the block begins."""
    fork = multiprocessing.get_context("fork")
    ready = fork.Barrier(copies + 1)

    def run() -> None:
        with store.app():
            notify("warm-up", "message", {"title": "Hello"})
            ready.wait()
            produce(*arguments)

    processes = [fork.Process(target=run) for _ in range(copies)]
    for process in processes:
        process.start()
    ready.wait()
    yield
    for process in processes:
        process.join()


def _paced(rate: int, seconds: int) -> Iterator[int]:
    start = time.monotonic()
    for number in range(rate * seconds):
        if (early := start + number / rate - time.monotonic()) > 0:
            time.sleep(early)
        yield number
