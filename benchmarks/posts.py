"""Events that arrive together: over HTTP, and into one group."""

import multiprocessing
import random
import re
import secrets
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import cycle

from benchmarks.crowd import Crowd
from benchmarks.load import Load, empty_route, load, rates, raw
from benchmarks.rounds import print_ratio, print_result
from benchmarks.size import scaled
from benchmarks.store import NOT_SIGNED_IN, PAYLOAD, SIGNED_IN, Running, Store
from noticebar import notify

_PRODUCERS, _STORM_SECONDS = 2, 3
_POST = "`POST /notices`"
_producer = ExitStack()


def against_an_empty_route(store: Store, rounds: int) -> None:
    def measure(label: str, background_work: bool) -> None:
        with store.serve_host(background_work=background_work) as server:
            # As long as the pause of the job that plans deliveries.
            post = _posting(store, server, _some_users(), "201", seconds=2)

            def posting(*seconds: int) -> float:
                rate = post(*seconds)
                # Its backlog would slow the empty route.
                if background_work:
                    store.wait_for_planning()
                return rate

            found = rates(rounds, {"post": posting, "empty": empty_route(server.url)})
        print_ratio(label, *found.values(), "a second", f"at least {store.either(0.25, 0.18)}")

    measure(f"{_POST} / an empty route, while the worker plans deliveries", background_work=True)
    measure(f"{_POST} / an empty route, with no background work", background_work=False)


def into_one_group(store: Store, rounds: int) -> None:
    one, target = [SIGNED_IN[-1]], "at least 0.5"
    fork = multiprocessing.get_context("fork")
    with (
        # Planning has more to do for many users, which would flatter the group.
        store.serve_host(background_work=False) as server,
        ProcessPoolExecutor(_PRODUCERS, fork, _start_producer, (store,)) as pool,
    ):

        def start(choose: Callable[[], list[str]], seconds: int) -> list[Future[int]]:
            group = secrets.token_hex(8)
            return [pool.submit(_produce, choose(), group, seconds) for _ in range(_PRODUCERS)]

        def producing(choose: Callable[[], list[str]], seconds: int = 1) -> float:
            return sum(each.result() for each in start(choose, seconds)) / seconds

        loads = {"one": partial(producing, lambda: one), "many": partial(producing, _some_users)}
        label = "into one group / to different users"
        found = rates(rounds, loads)
        print_ratio(f"`notify()` in two processes, {label}", *found.values(), "a second", target)

        loads = {
            name: _posting(store, server, users, "200,201", group_key="posted")
            for name, users in [("one", one), ("many", _some_users())]
        }
        print_ratio(f"{_POST}, {label}", *rates(rounds, loads).values(), "a second", target)

        watcher = SIGNED_IN[-2]
        with Crowd(server.port, "/noticebar/live/socket") as tab:
            tab.connect([store.credentials["host_cookies"][watcher]])
            producers = start(lambda: [watcher], _STORM_SECONDS)
            frames = [(time.monotonic(), frame) for _, frame in tab.messages(_STORM_SECONDS + 1)]
            sent = sum(each.result() for each in producers)
            frames += [(time.monotonic(), frame) for _, frame in tab.messages(0.5)]
    shown = max(int(n) for _, frame in frames for n in re.findall(rb'data-count=\\"(\d+)', frame))
    most = max(sum(first <= at < first + 1 for at, _ in frames) for first, _ in frames)
    print_result(
        "What a tab shows of such a group",
        f"{shown:,} of {sent:,} events; {most} frames a second",
        "exact; at most 10 frames a second",
    )


def _some_users() -> list[str]:
    # None of those who ask for pages, which must stay as they are.
    return random.sample(NOT_SIGNED_IN, scaled(20_000))


def _posting(
    store: Store,
    server: Running,
    users: Sequence[str],
    statuses: str,
    seconds: int = 1,
    **fields: str,
) -> Load:
    bodies = ({"user_id": user, "data": PAYLOAD, **fields} for user in users)
    posts = [raw("POST /noticebar/api/v1/notices", store.bearer, body) for body in bodies]
    return load(server.url, posts, statuses, seconds)


def _start_producer(store: Store) -> None:
    _producer.enter_context(store.host())


def _produce(users: Sequence[str], group: str, seconds: int) -> int:
    """Send as fast as they are taken, and say how many."""
    ends_at, turns, sent = time.monotonic() + seconds, cycle(users), 0
    while time.monotonic() < ends_at:
        outcome = notify(next(turns), "message", PAYLOAD, group_key=group)
        assert outcome.status in ("created", "collapsed"), outcome
        sent += 1
    return sent
