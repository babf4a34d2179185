"""How fast 10,000 due pushes drain to a local service that answers in 100 ms.

python -m benchmarks.web_push [--postgres] [--pushes 10000]

The service has a process of its own, and verifies and decrypts each message.
"""

import multiprocessing
import tempfile
import time
from contextlib import ExitStack
from datetime import timedelta
from multiprocessing.connection import Connection
from unittest.mock import patch

import click
import psutil
from flask import Flask

from benchmarks.size import scaled
from noticebar import notify_many
from noticebar.channels.push import devices, local_service
from noticebar.channels.push.subscription import Subscription
from noticebar.core import clock
from noticebar.deliveries.channel import channels
from noticebar.deliveries.planning import queue_digests
from noticebar.outbox.sending import send_due
from tests.support.databases import running_postgres
from tests.support.host import close_host, create_host

ANSWER_SECONDS, ONE_AT_A_TIME = 0.1, 30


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


@click.command()
@click.option("--postgres", is_flag=True, help="On a PostgreSQL of its own, not on SQLite.")
@click.option("--pushes", default=scaled(10_000), show_default=True)
def main(postgres: bool, pushes: int) -> None:
    with ExitStack() as stack:
        service, theirs = multiprocessing.Pipe()
        multiprocessing.Process(target=serve, args=[theirs], daemon=True).start()
        origin = service.recv()
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        server = stack.enter_context(running_postgres()) if postgres else None
        url = server.create_database() if server else f"sqlite:///{folder}/push.db"
        app = create_host(url, NOTICEBAR_PUSH_ORIGINS=origin, NOTICEBAR_DATABASE_WAIT_SECONDS=600)
        stack.callback(close_host, app)

        with app.app_context(), patch.object(channels()["push"], "at_once", 1):
            slow = ONE_AT_A_TIME / drain(app, origin, range(-ONE_AT_A_TIME, 0))
        service.send(True)
        service.recv()
        fast = pushes / drain(app, origin, range(pushes))
        service.send(True)
        memory = service.recv()
        assert len(memory) == pushes, len(memory)

    print(f"One at a time: {slow:.1f} pushes a second (it cannot pass {1 / ANSWER_SECONDS:.0f})")
    print(f"{pushes:,} due at once: {fast:.0f} a second, {fast / slow:.1f} times as fast")
    tenth, half, end = (memory[(pushes - 1) * tenths // 10] for tenths in (1, 5, 10))
    print(f"Memory: {tenth:.0f} MB after a tenth, {half:.0f} after half, {end:.0f} at the end")


if __name__ == "__main__":
    main()
