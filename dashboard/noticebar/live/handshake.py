"""The socket's route: who may open one, and how it passes from its request to the hub.

flask-sock routes the request and writes the handshake to a stand-in. The connection itself goes to
the socket loop; socket_loop.py says why.
"""

import random
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from flask import Flask, Response, g, request
from flask_sock import Sock
from sqlalchemy.exc import SQLAlchemyError
from wsproto.utilities import RemoteProtocolError

from noticebar.core import clock, embedding
from noticebar.core.access import current_recipient
from noticebar.core.embedding import origin_of, refuse
from noticebar.core.rendering import render_context
from noticebar.core.runtime import Runtime, runtime
from noticebar.core.web import pages_blueprint
from noticebar.live import polling, servers, state
from noticebar.live.hub import Hub
from noticebar.live.tab import Tab

bp = pages_blueprint("socket")
bp.register_error_handler(SQLAlchemyError, polling.unavailable)

#: A host may end a session and tell nobody, so each socket shows its cookie again within this.
#: It is a range, so that tabs which came together do not all renew together.
LIFETIME_SECONDS = (2700, 3600)
#: A few renew at a time, since one that has to wake an idle process costs twice as much.
RENEWAL_STEP_SECONDS = 10
#: A cookie can outlive its sign-out by a moment: it was already on its way, or the host saves the
#: session last. So a socket that opens soon after a disconnect soon shows its cookie again.
_AFTER_A_DISCONNECT, SHORT_LIFETIME_SECONDS = timedelta(minutes=1), 10
_CHECKS_AT_ONCE = 4
_CLOSED = "noticebar.socket_closed"


@dataclass
class _StandIn:
    """Keeps what flask-sock writes, and then looks closed, which ends its thread."""

    key: str
    real: Any
    disconnected_at: int
    handshake: bytes = b""

    def send(self, data: bytes) -> int:
        self.handshake += data
        return len(data)

    # simple-websocket uses one or the other, by its version.
    sendall = send

    def recv(self, _size: int) -> bytes:
        return b""

    def close(self) -> None:
        pass


def note_the_start(_app: Flask) -> None:
    """Runs as an app context is pushed, which is before the host opens the session."""
    g.noticebar_began_at = clock.now()


@bp.before_request
def check_before_the_upgrade() -> None:
    environ, current = request.environ, runtime()
    if request.method != "GET":
        refuse(405, "A socket is opened with GET.")
    if not embedding.admission() and not _is_from_this_site(current):
        refuse(403, "The Origin is not this site's. Behind a proxy, set NOTICEBAR_PUBLIC_URL.")
    key = servers.socket_key(environ)
    if key is None:
        refuse(409, "This server cannot spare a socket, so pages poll.")
    with current.service(_turnstile):
        recipient = current_recipient()
        if not current.service(Hub).sockets.has_room_for(recipient):
            refuse(429, "Too many sockets are open. Poll instead.")
        environ[key] = _StandIn(key, environ[key], state.versions_of(recipient).disconnects)
    # Compression would cost every socket its own memory, and its own copy of every frame.
    environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)


@Sock().route("/live/socket", bp=bp)  # type: ignore[untyped-decorator]
def connect(socket: Any) -> None:
    stand_in: _StandIn = socket.sock
    ends_at = clock.now().timestamp() + random.uniform(*LIFETIME_SECONDS)
    ends_at -= ends_at % RENEWAL_STEP_SECONDS
    handshake, disconnected_at = stand_in.handshake, stand_in.disconnected_at
    began, now = g.noticebar_began_at, clock.now()
    disconnected = clock.from_microseconds(disconnected_at)
    # The margin after `now` is for a node whose clock is ahead.
    if began - _AFTER_A_DISCONNECT < disconnected < now + _AFTER_A_DISCONNECT:
        ends_at = min(ends_at, now.timestamp() + SHORT_LIFETIME_SECONDS)
        if disconnected > began:
            # The session may have been read before it ended, so the hub closes this at once.
            disconnected_at = 0
    if embedded := embedding.admission():
        ends_at = min(ends_at, embedded.ends_at)
        if "Sec-WebSocket-Protocol" in request.headers:
            chosen = f"\r\nSec-WebSocket-Protocol: {embedding.SUBPROTOCOL}\r\n\r\n"
            handshake = handshake.replace(b"\r\n\r\n", chosen.encode(), 1)
    connection = servers.take(stand_in.real, stand_in.key)
    tab = Tab(connection, current_recipient(), render_context(), disconnected_at, ends_at)
    if stand_in.key == servers.WERKZEUG:
        tab.closed = request.environ[_CLOSED] = threading.Event()
    runtime().service(Hub).add(tab, handshake)


@bp.after_request
def keep_werkzeug_waiting(response: Response) -> Response:
    """It ends the connection with the response. It reads the body once the request is torn down."""
    closed: threading.Event | None = request.environ.get(_CLOSED)
    if closed is None:
        return response

    def body() -> Iterator[bytes]:
        closed.wait()
        yield b""

    return Response(body(), mimetype="application/octet-stream", direct_passthrough=True)


@bp.errorhandler(RemoteProtocolError)
def malformed(_error: RemoteProtocolError) -> Response:
    return Response("This is not a valid WebSocket handshake.", 400, mimetype="text/plain")


def _turnstile(_runtime: Runtime) -> threading.Semaphore:
    """After a restart every tab comes at once. They queue here, not for the database's pool."""
    return threading.Semaphore(_CHECKS_AT_ONCE)


def _is_from_this_site(current: Runtime) -> bool:
    # Only browsers send a cookie unasked, and they always name the origin.
    if request.origin is None:
        return True
    # TLS may end at a proxy that the app has not been told about.
    ours = [request.host_url, f"https://{request.host}", current.settings.public_url]
    return request.origin in [origin_of(url) for url in ours if url]
