"""Two signed-in users: one who signs out as his sockets open, and one who keeps asking."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import requests
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.chaos.crew import PATIENCE
from tests.chaos.ledger import LEAVER, STEADY, EndedSocket, Event, Request
from tests.support.site import csrf_token_in

_HANDSHAKES = 8
_SECONDS_TO_CLOSE = 30
_sign_outs = itertools.count()


def race_a_sign_out(run):
    """Sign out on the last node while the first opens sockets. Say how many of them got in."""
    first, last = run.installation.nodes[0], run.installation.nodes[-1]
    session = first.http_session(LEAVER)
    form = {"csrf_token": csrf_token_in(session.get(first.url).text)}
    cookies = "; ".join(f"{name}={value}" for name, value in session.cookies.items())
    event = Event(f"sign-out-{next(_sign_outs)}", LEAVER)
    has_begun, is_sent = threading.Event(), threading.Event()

    def open_socket(delay):
        has_begun.wait(PATIENCE)
        time.sleep(delay)
        url = f"{first.url.replace('http', 'ws', 1)}/live/socket"
        options = {"open_timeout": PATIENCE, "ping_interval": None, "proxy": None}
        with (
            suppress(InvalidStatus),
            connect(url, additional_headers={"Cookie": cookies}, **options) as socket,
        ):
            return _watch(socket, event, is_sent)

    with ThreadPoolExecutor(_HANDSHAKES) as pool:
        # Spread over the time that the sign-out takes.
        watched = [pool.submit(open_socket, run.dice.random() / 20) for _ in range(_HANDSHAKES)]
        has_begun.set()
        time.sleep(0.02)
        try:
            run.wait(lambda: _signs_out(session, last, form), "the sign-out")
            run.traffic.send(event)
        finally:
            is_sent.set()
    sockets = [found for each in watched if (found := each.result())]
    run.ledger.ended_sockets += sockets
    return len(sockets)


def _signs_out(session, node, form):
    return session.post(f"{node.url}/logout", form, allow_redirects=False).status_code != 503


def _watch(socket, event, is_sent):
    """None if it came too late, and is a visitor's."""
    frames = []
    try:
        frames.append(socket.recv(PATIENCE))
        if "data-unread-count" not in frames[0]:
            return None
        is_sent.wait(PATIENCE)
        deadline = time.monotonic() + _SECONDS_TO_CLOSE
        while True:
            frames.append(socket.recv(max(deadline - time.monotonic(), 0)))
    except (ConnectionClosed, TimeoutError) as ending:
        has_leaked = any(event.title in frame for frame in frames)
        return EndedSocket(isinstance(ending, ConnectionClosed), has_leaked)


class Steady:
    """Loads her dashboard and is sent a notice, again and again, and never retries."""

    def __init__(self, installation, ledger):
        self._nodes, self._ledger = itertools.cycle(installation.nodes), ledger
        self._cookies = installation.nodes[0].http_session(STEADY).cookies
        self._key = {"Authorization": f"Bearer {installation.api_key}"}

    @contextmanager
    def asking(self, fault, wait):
        # The database may still be recovering from the fault before.
        wait(lambda: all(each.has_succeeded for each in self._ask(fault)), "the site to be up")
        is_over = threading.Event()

        def keep_asking():
            self._ledger.steady_requests += self._ask(fault)
            while not is_over.wait(0.2):
                self._ledger.steady_requests += self._ask(fault)

        with ThreadPoolExecutor(1) as pool:
            task = pool.submit(keep_asking)
            try:
                yield
            finally:
                is_over.set()
        task.result()

    def _ask(self, fault):
        url = next(self._nodes).url
        notice = {"user_id": STEADY, "data": {"title": "Steady"}, "group_key": "steady"}
        for method, path, options in [
            ("GET", "/", {"cookies": self._cookies, "allow_redirects": False}),
            ("POST", "/api/v1/notices", {"json": notice, "headers": self._key}),
        ]:
            began, status = time.monotonic(), None
            with suppress(requests.RequestException):
                answer = requests.request(method, url + path, timeout=PATIENCE, **options)
                status = answer.status_code
            seconds = time.monotonic() - began
            yield Request(fault, f"{method} {path}", status, seconds)
