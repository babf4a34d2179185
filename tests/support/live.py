"""Sockets for tests, and a server in this process, which sees the test's clock."""

import json
import threading
from contextlib import ExitStack, contextmanager

import pytest
from bs4 import BeautifulSoup
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect
from werkzeug.serving import WSGIRequestHandler, make_server

from noticebar.broadcasts import store
from noticebar.broadcasts.content import NewBroadcast
from noticebar.core import jobs
from noticebar.live import hub

PATIENCE = 60


def publish(title, **fields):
    return store.create(NewBroadcast(title=title, **fields))


def session_cookie(app, user):
    """What tests/support/host.py sets at sign-in."""
    return "session=" + app.session_interface.get_signing_serializer(app).dumps({"user": user})


class Frame:
    def __init__(self, text):
        self.message = json.loads(text)
        self.html = BeautifulSoup(self.message.get("html", ""), "html.parser")
        self.regions = {each["data-nb-region"] for each in self.html.select("[data-nb-region]")}
        self.notices = self._texts("[data-notice] .nb-notice__title")
        self.broadcasts = self._texts(".nb-broadcast__title")
        bell = self.html.select_one("[data-unread-count]")
        self.unread = int(bell["data-unread-count"]) if bell else None

    def _texts(self, selector):
        return [" ".join(each.text.split()) for each in self.html.select(selector)]


class Socket:
    def __init__(self, connection):
        self.connection = connection
        self.resync = self.next()

    def next(self):
        """The next frame that is not a heartbeat."""
        while (text := self.connection.recv(PATIENCE)) == "{}":
            pass
        return Frame(text)

    def until(self, condition):
        """The frames up to the first that meets the condition."""
        frames = [self.next()]
        while not condition(frames[-1]):
            frames.append(self.next())
        return frames

    def close_code(self):
        with pytest.raises(ConnectionClosed) as closed:
            self.until(lambda frame: False)
        return closed.value.rcvd and closed.value.rcvd.code


class Site:
    """Opens sockets to a running host."""

    def __init__(self, app, url, stack):
        self.app, self.url, self._stack = app, url, stack

    def connect(self, user=None, query="", **options):
        headers = {"Cookie": session_cookie(self.app, user)} if user else {}
        address = self.url.replace("http", "ws", 1) + "/live/socket" + query
        options = {"origin": self.url, "max_size": None, "ping_interval": None} | options
        connection = connect(
            address, additional_headers=headers, open_timeout=PATIENCE, proxy=None, **options
        )
        return self._stack.enter_context(connection)

    def socket(self, user=None, **options):
        return Socket(self.connect(user, **options))

    def refusal(self, user=None, **options):
        with pytest.raises(InvalidStatus) as refused:
            self.connect(user, **options)
        return refused.value.response.status_code


@pytest.fixture
def site_at():
    """site_at(app, url) opens sockets to another process that has the secret of `app`."""
    with ExitStack() as stack:
        yield lambda app, url: Site(app, url, stack)


class _Unlogged(WSGIRequestHandler):
    def log_request(self, *_):
        """A socket's request ends after its test, so its line would be in a later test's log."""


@contextmanager
def served_in_threads(wsgi_app):
    """Gives the port."""
    server = make_server("127.0.0.1", 0, wsgi_app, threaded=True, request_handler=_Unlogged)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield server.port
    finally:
        server.shutdown()


@pytest.fixture
def serve_here(site_at):
    """serve_here(app) runs it in threads, as `flask run` does."""
    with ExitStack() as stack:

        def serve(app):
            stack.callback(jobs.wind_down, app.extensions["noticebar"])
            stack.callback(hub.close_all, app.extensions["noticebar"])
            port = stack.enter_context(served_in_threads(app))
            return site_at(app, f"http://127.0.0.1:{port}")

        yield serve


@pytest.fixture
def live_site(app, serve_here):
    return serve_here(app)
