"""Which WSGI servers can give a connection away, and how it is taken from them."""

import socket
import ssl
from wsgiref.types import WSGIEnvironment

from gevent import monkey

WERKZEUG, GUNICORN = "werkzeug.socket", "gunicorn.socket"
_SEND_BUFFER_BYTES = 64 * 1024


def socket_key(environ: WSGIEnvironment) -> str | None:
    """Where the request's connection is, if the server can spare it. Otherwise the page polls."""
    key = WERKZEUG if WERKZEUG in environ else GUNICORN
    connection = environ.get(key)
    # gunicorn's sync and threaded workers have few requests to give, and own their connections.
    has_plenty = key == WERKZEUG or type(connection).__module__.startswith("gevent.")
    # The state of a TLS session cannot move to another socket object.
    can_move = not isinstance(connection, ssl.SSLSocket)
    return key if has_plenty and can_move and environ["wsgi.multithread"] else None


def take(theirs: socket.socket, key: str) -> socket.socket:
    """The connection as a plain socket that never waits, under gevent too."""
    # Werkzeug still uses its own after the view.
    descriptor = (theirs.dup() if key == WERKZEUG else theirs).detach()
    ours: socket.socket = monkey.get_original("socket", "socket")(fileno=descriptor)
    ours.setblocking(False)
    # Left alone, the kernel would hold megabytes for a client that has stalled.
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
    return ours
