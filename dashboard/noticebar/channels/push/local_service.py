"""A push service on loopback that is also its own browsers, for the demo and the tests.

It checks each request as RFC 8030 and 8292 ask, and decrypts it with a library that the sender does
not use. A device's keys follow from its name, so they are no secret.
"""

import json
import re
import threading
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import http_ece
import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

MAX_BYTES = 4096
#: A status and headers.
Answer = tuple[int, dict[str, str]]


@dataclass(frozen=True)
class Received:
    device: str
    payload: dict[str, Any]
    #: With their names in lower case.
    headers: dict[str, str]
    #: The sender's public key, and what it signed.
    key: str
    claims: dict[str, Any]
    size: int
    at: float

    @property
    def topic(self) -> str | None:
        return self.headers.get("topic")

    @property
    def sent_at(self) -> datetime:
        return datetime.fromtimestamp(self.at, UTC)


def subscription(origin: str, device: str) -> dict[str, Any]:
    """What a browser's `PushSubscription.toJSON()` would give."""
    private_key, secret = _keys_of(device)
    point = private_key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    p256dh, auth = (urlsafe_b64encode(raw).decode().rstrip("=") for raw in (point, secret))
    endpoint = f"{origin}/{quote(device, safe='')}"
    return {"endpoint": endpoint, "expirationTime": None, "keys": {"p256dh": p256dh, "auth": auth}}


def _keys_of(device: str) -> tuple[ec.EllipticCurvePrivateKey, bytes]:
    seed = sha256(device.encode()).digest()
    return ec.derive_private_key(int.from_bytes(seed[:24]), ec.SECP256R1()), seed[16:]


class PushService(ThreadingHTTPServer):
    """It listens, in a thread, until `stop()`. `answer` gets each request that is in order."""

    request_queue_size = 256

    def __init__(self, answer: Callable[[Received], Answer], port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.answer, self.origin = answer, f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: PushService

    def do_POST(self) -> None:
        status, headers = self._answer(self.rfile.read(int(self.headers["Content-Length"] or 0)))
        self.send_response(status)
        for name, value in ({"Content-Length": "0"} | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def _answer(self, body: bytes) -> Answer:
        headers = {name.lower(): value for name, value in self.headers.items()}
        if len(body) > MAX_BYTES:
            return 413, {}
        if not (
            headers.get("ttl", "").isdigit()
            and headers.get("content-encoding") == "aes128gcm"
            and re.fullmatch(r"[\w-]{0,32}", headers.get("topic", ""))
        ):
            return 400, {}
        try:
            key, claims = self._verified(headers.get("authorization", ""))
        except (ValueError, jwt.InvalidTokenError):
            return 403, {}
        device = unquote(self.path[1:])
        private_key, secret = _keys_of(device)
        try:
            payload = json.loads(
                http_ece.decrypt(body, private_key=private_key, auth_secret=secret)
            )
        except (ValueError, http_ece.ECEException):
            return 400, {}
        return self.server.answer(
            Received(device, payload, headers, key, claims, len(body), time.time())
        )

    def _verified(self, authorization: str) -> tuple[str, dict[str, Any]]:
        if not (parts := re.fullmatch(r"vapid t=(\S+), ?k=(\S+)", authorization)):
            raise ValueError("not VAPID")
        point = urlsafe_b64decode(f"{parts[2]}=")
        key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
        required: Any = {"require": ["exp", "sub"]}
        claims = jwt.decode(parts[1], key, ["ES256"], required, audience=self.server.origin)
        if claims["exp"] > time.time() + 86_400:
            raise ValueError("it lasts over a day")
        return parts[2], claims

    def log_message(self, format: str, *args: Any) -> None:
        """Not to stderr."""


def start_push_service(folder: Path, port: int) -> PushService:
    """One that takes every message, and keeps it in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)

    def keep(push: Received) -> Answer:
        # Renamed when it is whole, since other processes read the folder.
        partial = folder / f"{time.time_ns()}-{threading.get_ident()}.part"
        partial.write_text(json.dumps(asdict(push)))
        partial.rename(partial.with_suffix(".json"))
        return 201, {}

    return PushService(keep, port)


def received(folder: Path) -> list[Received]:
    """Newest first."""
    paths = sorted(folder.glob("*.json"), reverse=True)
    return [Received(**json.loads(path.read_text())) for path in paths]
