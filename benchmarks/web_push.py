"""How fast 10,000 due pushes drain to a local service that answers in 100 ms.

The service has a process of its own, and verifies and decrypts each message.
"""

import multiprocessing
import time
from contextlib import ExitStack
from datetime import timedelta
from multiprocessing.connection import Connection
from unittest.mock import patch

import psutil
from flask import Flask

from benchmarks.rounds import print_ratio, print_result
from benchmarks.size import scaled
from benchmarks.store import Store
from noticebar import notify_many
from noticebar.channels.push import devices, local_service
from noticebar.channels.push.subscription import Subscription
from noticebar.core import clock
from noticebar.deliveries.channel import channels
from noticebar.deliveries.planning import queue_digests
from noticebar.outbox.sending import send_due
from tests.support.host import close_host, create_host

PUSHES, ANSWER_SECONDS, ONE_AT_A_TIME = scaled(10_000), 0.1, 30


def serve(parent: Connection) -> None:
    """Say where it listens. When asked, give the sender's memory at each push since last time."""
    sender, memory = psutil.Process().parent(), []

    def answer(_push: local_service.Received) -> local_service.Answer:
        memory.append(sender.memory_info().rss / 2**20)
        time.sleep(ANSWER_SECONDS)
        return 201, {}

    parent.send(local_service.PushService(answer).origin)
    while parent.recv():
        parent.send(memory)
        memory.clear()


def drain(app: Flask, origin: str, users: range) -> float:
    """Seconds from when a notice for each user is due until all are sent."""
    with app.app_context():
        queue_digests()
        for user in map(str, users):
            subscription = Subscription.model_validate(local_service.subscription(origin, user))
            devices.add(user, subscription, site="localhost")
        notify_many(users, "message", {"title": "Your export is ready", "url": "/exports/7"})
        queue_digests()
        real_now, began = clock.now(), time.perf_counter()
        with clock.read_from(
            lambda: real_now + timedelta(seconds=20 + time.perf_counter() - began)
        ):
            queue_digests()
            sent = send_due(channels()["push"])
        assert sent == len(users), sent
        return time.perf_counter() - began


def measure(store: Store, _rounds: int) -> None:
    with ExitStack() as stack:
        service, theirs = multiprocessing.Pipe()
        multiprocessing.Process(target=serve, args=[theirs], daemon=True).start()
        origin = service.recv()
        url = store.empty_database("web_push")
        app = create_host(url, NOTICEBAR_PUSH_ORIGINS=origin, NOTICEBAR_DATABASE_WAIT_SECONDS=600)
        stack.callback(close_host, app)

        with app.app_context(), patch.object(channels()["push"], "at_once", 1):
            slow = ONE_AT_A_TIME / drain(app, origin, range(-ONE_AT_A_TIME, 0))
        service.send(True)
        service.recv()
        fast = PUSHES / drain(app, origin, range(PUSHES))
        service.send(True)
        memory = service.recv()
        assert len(memory) == PUSHES, len(memory)

    print_ratio(f"{PUSHES:,} web pushes due at once / one at a time", [fast], [slow], "a second")
    tenth, end = memory[PUSHES // 10], memory[-1]
    print_result("Memory meanwhile", f"{tenth:.0f} MiB after a tenth, {end:.0f} at the end", "flat")
