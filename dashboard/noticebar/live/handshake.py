"""The socket's route: who may open one, and how it passes from its request to the hub.

flask-sock routes the request and answers the handshake. It would then spend two threads on the
socket and block on a slow reader, so it is given a stand-in, and the hub gets the connection.
"""

import random
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from flask import Response, request
from flask_sock import Sock
from sqlalchemy.exc import SQLAlchemyError
from wsproto.utilities import RemoteProtocolError

from noticebar.core import clock, embedding
from noticebar.core.access import current_recipient
from noticebar.core.embedding import origin_of, refuse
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
_CHECKS_AT_ONCE = 4
_CLOSED = "noticebar.socket_closed"


@dataclass
class _StandIn:
    """Keeps what flask-sock writes, and then looks closed, which ends its thread."""

    key: str
    real: Any
    disconnects: int
    handshake: bytes = b""

    def sendall(self, data: bytes) -> None:
        self.handshake += data

    def recv(self, _size: int) -> bytes:
        return b""

    def close(self) -> None:
        pass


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
        if not current.service(Hub).switchboard.has_room_for(recipient):
            refuse(429, "Too many sockets are open. Poll instead.")
        environ[key] = _StandIn(key, environ[key], state.versions_of(recipient).disconnects)
    # Compression would cost every socket its own memory, and its own copy of every frame.
    environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)


@Sock().route("/live/socket", bp=bp)  # type: ignore[untyped-decorator]
def connect(socket: Any) -> None:
    stand_in: _StandIn = socket.sock
    ends_at = clock.now().timestamp() + random.uniform(*LIFETIME_SECONDS)
    ends_at -= ends_at % RENEWAL_STEP_SECONDS
    handshake = stand_in.handshake
    if embedded := embedding.admission():
        ends_at = min(ends_at, embedded.ends_at)
        if "Sec-WebSocket-Protocol" in request.headers:
            chosen = f"\r\nSec-WebSocket-Protocol: {embedding.SUBPROTOCOL}\r\n\r\n"
            handshake = handshake.replace(b"\r\n\r\n", chosen.encode(), 1)
    connection = servers.take(stand_in.real, stand_in.key)
    tab = Tab(connection, current_recipient(), request.root_url, stand_in.disconnects, ends_at)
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
