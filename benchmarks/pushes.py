"""Open sockets against themselves: the delay of a push, and idling."""

import multiprocessing
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from statistics import mean, quantiles
from typing import Any

from benchmarks.crowd import Crowd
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
        crowd.close_newest(len(crowd.clients) - sockets)
        crowd.connect(cookies[len(crowd.clients) : sockets])
        store.wait_for_planning()
        crowd.rest(1)
        delays = []
        with _producing(store, _stream, users):
            for _, message in crowd.messages(_SECONDS + 0.5):
                arrived = time.monotonic_ns()
                sent = max(map(int, re.findall(rb"sent (\d+)", message)), default=0)
                if sent:
                    delays.append((arrived - sent) / 1e6)
        return quantiles(delays, n=100, method="inclusive")[98]

    cookies = [store.credentials["cookies"][user] for user in users]
    with store.serve() as server, _crowd(store, server, []) as crowd:
        runs = {"one": partial(p99, 1), "many": partial(p99, len(users))}
        # Connecting is slow, and is needed once for each pair of rounds.
        results = alternate(max(1, rounds - rounds % 2), runs)
    label = f"p99 from `notify()` to its frame: {len(users):,} sockets / one"
    print_ratio(label, results["many"], results["one"], "ms", "at most 2")


def _stream(users: Sequence[str]) -> None:
    # The first user gets four a second, which is too few to be coalesced.
    for number in _paced(100, _SECONDS):
        user = users[number % len(users) if number % 25 else 0]
        notify(user, "message", {"title": f"sent {time.monotonic_ns()}"}, key="delay", force=True)


def idling(store: Store, _rounds: int) -> None:
    # Whole heartbeats, so that the share does not depend on where the span starts.
    memory, seconds = [], max(scaled(2 * HEARTBEAT_SECONDS), RENEWAL_STEP_SECONDS)
    with store.serve() as server:
        for number in range(scaled(5)):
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
        ("The same, with their hourly renewals", renewing),
    ]:
        print_result(label, f"{cpu:.1f}% of a core over {seconds} s", "under 2%")
    sizes = f"{memory[0]:.0f} to {memory[-1]:.0f} MiB, {max(memory):.0f} at most"
    print_result(f"Memory over {len(memory)} rounds of reconnecting them", sizes, "flat")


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
def _producing(store: Store, produce: Callable[..., None], *arguments: Any) -> Iterator[None]:
    """Run `produce` in another process, which has started up by the time the block begins."""
    fork = multiprocessing.get_context("fork")
    ready = fork.Barrier(2, timeout=120)

    def run() -> None:
        with store.app():
            notify("warm-up", "message", {"title": "Hello"})
            ready.wait()
            produce(*arguments)

    process = fork.Process(target=run)
    process.start()
    ready.wait()
    yield
    process.join()
    assert process.exitcode == 0


def _paced(rate: int, seconds: int) -> Iterator[int]:
    start = time.monotonic()
    for number in range(rate * seconds):
        if (early := start + number / rate - time.monotonic()) > 0:
            time.sleep(early)
        yield number
