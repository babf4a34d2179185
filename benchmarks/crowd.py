"""Thousands of WebSocket clients in one thread, light enough not to be what is measured."""

import selectors
import socket
import struct
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

_HANDSHAKE = (
    "GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nCookie: {cookie}\r\nConnection: Upgrade\r\n"
    "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
)
_TEXT, _PING, _PONG = 0x1, 0x9, 0xA
_AT_ONCE = 250
_HEARTBEAT = b"{}"


@dataclass(slots=True, eq=False)
class Client:
    socket: socket.socket
    pending: bytes = b""
    is_upgraded: bool = False

    def send(self, opcode: int, payload: bytes) -> None:
        # A mask of zeros leaves the payload as it is.
        self.socket.send(bytes([0x80 | opcode, 0x80 | len(payload), 0, 0, 0, 0]) + payload)

    def receive(self) -> Iterator[bytes]:
        data = self.socket.recv(65_536)
        assert data, "the server closed a socket"
        data = self.pending + data
        if not self.is_upgraded and b"\r\n\r\n" in data:
            head, _, data = data.partition(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 101"), head
            self.is_upgraded = True
        while self.is_upgraded and len(data) >= 2:
            start, size = (4, int.from_bytes(data[2:4])) if data[1] == 126 else (2, data[1])
            if len(data) < start + size:
                break
            opcode, payload, data = data[0] & 0xF, data[start : start + size], data[start + size :]
            if opcode == _PING:
                self.send(_PONG, payload)
            # Socket.IO's own opening and heartbeat.
            elif payload.startswith(b"0{") or payload == b"2":
                self.send(_TEXT, b"3" if payload == b"2" else b"40")
            else:
                yield payload
        self.pending = data


class Crowd(AbstractContextManager["Crowd"]):
    def __init__(self, port: int, path: str) -> None:
        self._port, self._path = port, path
        self._selector = selectors.DefaultSelector()
        self.clients: list[Client] = []

    def connect(self, cookies: Sequence[str]) -> None:
        """Open a socket for each cookie, and wait until each has had its first message."""
        for start in range(0, len(cookies), _AT_ONCE):
            some = [self._open(cookie) for cookie in cookies[start : start + _AT_ONCE]]
            self.clients += some
            self.wait_for(b"", some)

    def renew_oldest(self, cookies: Sequence[str]) -> None:
        for _ in cookies:
            self._close(self.clients.pop(0))
        self.connect(cookies)

    def close_newest(self, count: int) -> None:
        for _ in range(count):
            self._close(self.clients.pop())

    def _close(self, client: Client) -> None:
        self._selector.unregister(client.socket)
        client.socket.close()

    def _open(self, cookie: str) -> Client:
        client = Client(socket.create_connection(("127.0.0.1", self._port)))
        # Close with a reset, so that many rounds do not use up the ports.
        client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        client.socket.send(
            _HANDSHAKE.format(path=self._path, port=self._port, cookie=cookie).encode()
        )
        self._selector.register(client.socket, selectors.EVENT_READ, client)
        return client

    def messages(self, seconds: float) -> Iterator[tuple[Client, bytes]]:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            for key, _ in self._selector.select(left):
                for message in key.data.receive():
                    yield key.data, message

    def rest(self, seconds: float) -> None:
        for _ in self.messages(seconds):
            pass

    def wait_for(self, marker: bytes, clients: Sequence[Client]) -> int:
        """Wait until each has a message with the marker, and give the size of the last."""
        waiting = set(clients)
        for client, message in self.messages(120):
            if marker in message and message != _HEARTBEAT:
                waiting.discard(client)
                if not waiting:
                    # Whatever else came in the same read is dropped with the generator.
                    client.pending = b""
                    return len(message)
        raise TimeoutError(f"{len(waiting)} sockets never got {marker!r}")

    def __exit__(self, *_: object) -> None:
        self._selector.close()
        for client in self.clients:
            client.socket.close()
