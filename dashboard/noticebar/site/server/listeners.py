"""The listening sockets. They are opened before gunicorn starts, so a failure is one clear line."""

import errno
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from noticebar.core.settings import SetupError

DEFAULT_BIND = "127.0.0.1:8000"
# Room for every tab to reconnect at once. The kernel lowers it to net.core.somaxconn.
BACKLOG = 16_384


def bind(address: str, option: str = "--bind") -> socket.socket:
    """Take HOST:PORT, where port 0 is any free one. A port alone is on loopback."""
    host, port = _host_and_port(address, option)
    try:
        # Of a name's addresses, the IPv4 one is the one that every client can reach.
        family, *_, where = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.socket(family)
    except (OSError, UnicodeError):
        raise SetupError(f"{option}: {host!r} is not an address of this machine") from None
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(where)
    except OSError as error:
        listener.close()
        raise _refusal(address.strip(), error, option) from None
    return listener


def listen(listener: socket.socket, option: str = "--bind") -> None:
    try:
        listener.listen(BACKLOG)
    except OSError as error:
        raise _refusal(urlsplit(url_of(listener)).netloc, error, option) from None


def url_of(listener: socket.socket) -> str:
    """An address at which a browser on this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def _host_and_port(address: str, option: str) -> tuple[str, int]:
    host, _, port = address.strip().lower().removeprefix("http://").rstrip("/").rpartition(":")
    if not (port.isdecimal() and len(port) <= 5 and int(port) <= 65_535):
        raise SetupError(f"{option}: {address!r} is not HOST:PORT, such as {DEFAULT_BIND}")
    return host.strip("[]") or "127.0.0.1", int(port)


def _refusal(address: str, error: OSError, option: str) -> SetupError:
    if error.errno == errno.EADDRINUSE:
        return SetupError(
            f"{address} is already in use. Stop what listens there, or give {option} another port."
        )
    return SetupError(f"Cannot listen on {address}: {error.strerror}. Give {option} another.")
