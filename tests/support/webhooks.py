"""A receiver of webhooks that checks each signature, and misbehaves on request."""

import threading
from base64 import b64encode
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest
from standardwebhooks import Webhook

SECRET = "whsec_" + b64encode(b"the receiver and the nodes share this").decode()


class Received(NamedTuple):
    body: bytes
    headers: dict
    event: dict

    @property
    def id(self):
        return self.headers["webhook-id"]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        receiver, headers = self.server, {name.lower(): v for name, v in self.headers.items()}
        body = self.rfile.read(int(headers["content-length"]))
        received = Received(body, headers, Webhook(SECRET).verify(body, headers))
        receiver.offered.append(received)
        while receiver.answer == "hang" and not receiver.is_closed.wait(0.02):
            pass
        if (answer := receiver.answer) in ("drop", "hang"):
            self.close_connection = True
            return
        if answer < 300:
            receiver.taken.append(received)
        self.send_response(answer)
        for name, value in (receiver.headers | {"Content-Length": "0"}).items():
            self.send_header(name, value)
        self.end_headers()

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port):
        super().__init__(("127.0.0.1", port), _Handler)
        #: A status, "hang" (until it is changed) or "drop".
        self.answer, self.headers = 200, {}
        self.offered, self.taken, self.is_closed = [], [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/hooks/private"

    def config(self):
        return {"NOTICEBAR_WEBHOOK_URL": self.url, "NOTICEBAR_WEBHOOK_SECRET": SECRET}

    def types(self):
        return [each.event["type"] for each in self.taken]


@contextmanager
def receiving(port=0):
    with Receiver(port) as receiver:
        threading.Thread(target=receiver.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.is_closed.set()
            receiver.shutdown()


@pytest.fixture
def webhook_receiver():
    with receiving() as receiver:
        yield receiver
