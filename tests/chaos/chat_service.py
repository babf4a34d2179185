"""The service behind the channel `chat`, which is Apprise's JSON plug-in."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CHANNEL = "chat"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        service = self.server
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if trouble := service.trouble:
            service.spoilt.append(message["title"])
            if trouble == "hang":
                service.is_mended.wait()
        else:
            service.taken.append((self.path.removeprefix("/"), message["title"]))
        with suppress(ConnectionError):
            self.send_response(500 if trouble else 200)
            self.end_headers()

    def log_message(self, *_):
        pass


class ChatService(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.trouble, self.is_mended = None, threading.Event()
        #: The titles that came during a trouble, and the (address, title) of the others.
        self.spoilt, self.taken = [], []
        self.setting = json.dumps({CHANNEL: f"json://127.0.0.1:{self.server_port}/{{address}}"})

    @contextmanager
    def broken(self, trouble):
        """In the block it answers 500, or with "hang" not at all."""
        self.is_mended.clear()
        self.trouble, self.spoilt = trouble, []
        try:
            yield
        finally:
            self.trouble = None
            self.is_mended.set()


@contextmanager
def running_chat_service():
    with ChatService() as service:
        threading.Thread(target=service.serve_forever, daemon=True).start()
        try:
            yield service
        finally:
            service.shutdown()
