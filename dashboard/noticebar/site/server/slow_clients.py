"""Keeps clients that are idle, or slow to send a request, from using up a worker."""

import io
import socket
from collections.abc import Iterable
from contextlib import suppress
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import gevent
from werkzeug.exceptions import BadRequest
from werkzeug.wsgi import get_content_length

from noticebar.core.web import MAX_BODY_BYTES

# A WebSocket's handshake replaces gunicorn's own entry.
_CLIENT = "noticebar.client"


class SlowClients:
    """The connections on which a worker waits for its client, in the order that they began to."""

    def __init__(self, most: int, seconds_for_a_body: float) -> None:
        self._most, self._seconds = most, seconds_for_a_body
        self._waiting: dict[socket.socket, None] = {}

    def add(self, client: socket.socket) -> None:
        self._waiting[client] = None
        if len(self._waiting) > self._most:
            oldest = next(iter(self._waiting))
            self.discard(oldest)
            # Through a copy, so that its reader sees an ordinary end: gevent would raise in it.
            with suppress(OSError), oldest.dup() as copy:
                copy.shutdown(socket.SHUT_RDWR)

    def discard(self, client: socket.socket) -> None:
        self._waiting.pop(client, None)

    def wait_for_the_next_request(self, answered: WSGIEnvironment) -> None:
        if _CLIENT in answered:
            self.add(answered[_CLIENT])

    def with_whole_bodies(self, wsgi: WSGIApplication) -> WSGIApplication:
        """The app gets a request only once all of it is here, so it never waits for a client."""

        def receive(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
            client = environ[_CLIENT] = environ["gunicorn.socket"]
            # The wait for the body starts now, however long the connection was idle before.
            self.discard(client)
            self.add(client)
            body = self._read_body(environ)
            self.discard(client)
            if body is None:
                with suppress(OSError):
                    client.shutdown(socket.SHUT_RD)
                return BadRequest("The request's body did not arrive whole.")(environ, start)
            environ["wsgi.input"] = io.BytesIO(body)
            return wsgi(environ, start)

        return receive

    def _read_body(self, environ: WSGIEnvironment) -> bytes | None:
        declared = get_content_length(environ) or 0
        if declared > MAX_BODY_BYTES:
            # The app refuses it by its declared length.
            return b""
        with suppress(OSError), gevent.Timeout(self._seconds, TimeoutError):
            body: bytes = environ["wsgi.input"].read(MAX_BODY_BYTES + 1)
            return body if len(body) >= declared else None
        return None
