"""Reaches the site from outside as a browser would, and says what stands in the way."""

import base64
import os
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from urllib.parse import quote, urlsplit

from noticebar.core.embedding import origin_of

_TIMEOUT_SECONDS = 10
_TEXT_FRAME = b"\x81"
_PASS_UPGRADES = (
    "Have the proxy speak HTTP/1.1 to Noticebar and pass on the Upgrade and Connection headers, "
    "as deploy/nginx/ does."
)
_ADVICE_BY_STATUS = {
    409: "This server cannot hold sockets: use `noticebar serve`, and end TLS at a proxy.",
    429: "The worker is full: raise NOTICEBAR_SOCKETS_PER_WORKER, or add workers.",
    503: "The server cannot reach its database: read its log.",
}


class Unreachable(Exception):
    """Its text says what to mend."""


def open_socket_at(public_url: str) -> None:
    with _get(public_url, "/healthz", {}) as page:
        _check_page(public_url, page)
    handshake = {
        "Origin": origin_of(public_url),
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": base64.b64encode(os.urandom(16)).decode(),
    }
    with _get(public_url, "/live/socket", handshake) as answer:
        if answer.status != 101:
            trouble = f"the socket is refused with {answer.status}"
        elif not _brings_a_frame(answer):
            trouble = "the socket opens and stays silent"
        else:
            return
    advice = _ADVICE_BY_STATUS.get(answer.status, _PASS_UPGRADES)
    raise Unreachable(f"{public_url}/ serves pages, but {trouble}, so tabs poll. {advice}")


def _check_page(public_url: str, page: HTTPResponse) -> None:
    if page.status in (200, 503) and page.headers.get_content_type() == "application/json":
        return
    if location := page.getheader("Location"):
        advice = f"It leads on to {location!r}: set NOTICEBAR_PUBLIC_URL to the final address."
    elif page.status >= 500:
        advice = "Check that `noticebar serve` runs, at the address that the proxy passes to."
    else:
        advice = "That is not Noticebar: check NOTICEBAR_PUBLIC_URL and the proxy's location."
    raise Unreachable(f"{public_url}/healthz answers {page.status}. {advice}")


def _brings_a_frame(answer: HTTPResponse) -> bool:
    try:
        return answer.fp.read(1) == _TEXT_FRAME
    except OSError:
        return False


@contextmanager
def _get(public_url: str, path: str, headers: dict[str, str]) -> Iterator[HTTPResponse]:
    site = urlsplit(public_url)
    connect = HTTPSConnection if site.scheme == "https" else HTTPConnection
    try:
        with closing(connect(site.netloc, timeout=_TIMEOUT_SECONDS)) as connection:
            connection.request("GET", quote(site.path, safe="/%") + path, headers=headers)
            with connection.getresponse() as response:
                yield response
    except ssl.SSLCertVerificationError as error:
        raise Unreachable(
            f"The certificate of {site.netloc} is not trusted: {error.verify_message}. Renew it, "
            "or name a private authority's certificate in SSL_CERT_FILE."
        ) from None
    except (OSError, HTTPException, UnicodeError) as error:
        raise Unreachable(
            f"{public_url}/ cannot be reached from here: {error}. Check that the server and its "
            "proxy run, and NOTICEBAR_PUBLIC_URL."
        ) from None
