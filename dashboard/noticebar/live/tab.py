"""One open socket: what is written to it, and the little that it may send."""

import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum

from wsproto.frame_protocol import FrameProtocol, Opcode, ParseFailed

from noticebar.core.recipient import Recipient
from noticebar.core.rendering import RenderContext

MAX_MESSAGE_BYTES = 4096
MAX_FRAMES_A_SECOND = 20
MAX_BACKLOG_BYTES = 256 * 1024
_encoder = FrameProtocol(client=False, extensions=[])


class Close(IntEnum):
    NORMAL = 1000
    GOING_AWAY = 1001
    MISBEHAVED = 1008
    TOO_BIG = 1009
    FAULT = 1011
    FULL = 1013
    #: Its time is up. The tab connects again at once.
    RENEW = 4000
    #: Its user was disconnected. The tab finds out whether it is still signed in.
    PROVE_AGAIN = 4001


class MustClose(Exception):
    def __init__(self, code: int, reason: str = "") -> None:
        self.code, self.reason = code, reason


def text_frame(text: str) -> bytes:
    return bytes(_encoder.send_data(text))


@dataclass(eq=False, slots=True)
class Tab:
    """No method waits. The socket loop's lock is held around each."""

    connection: socket.socket
    recipient: Recipient | None
    context: RenderContext
    #: The user's last disconnect before this socket's request. Any other one closes it.
    disconnected_at: int
    #: In seconds since 1970.
    ends_at: float
    #: Set at the end, for a server that waits for it.
    closed: threading.Event | None = None
    #: What the kernel has had no room for.
    backlog: bytes = b""
    _incoming: "_Incoming | None" = None

    def write(self, data: bytes = b"") -> None:
        """Send the backlog and then `data`, as far as they go."""
        if self.backlog:
            if data and len(self.backlog) > MAX_BACKLOG_BYTES:
                raise MustClose(Close.MISBEHAVED)
            data = self.backlog + data
        try:
            self.backlog = data[self.connection.send(data) :]
        except BlockingIOError:
            self.backlog = data

    def read(self) -> bytes:
        """Take in what has arrived, and give the answer to it, if any."""
        try:
            data = self.connection.recv(4 * MAX_MESSAGE_BYTES)
        except BlockingIOError:
            return b""
        if not data:
            raise MustClose(Close.NORMAL)
        self._incoming = self._incoming or _Incoming()
        return self._incoming.answer(data)

    def close(self, code: int, reason: str) -> None:
        with suppress(OSError):
            self.connection.send(self.backlog + _encoder.close(code, reason))
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)
        self.connection.close()
        self.backlog = b""
        if self.closed:
            self.closed.set()


class _Incoming:
    """The script sends nothing but a close, so most sockets never need one of these."""

    def __init__(self) -> None:
        self._parser = FrameProtocol(client=False, extensions=[])
        self._message_bytes = self._frames = self._second = 0

    def answer(self, data: bytes) -> bytes:
        self._parser.receive_bytes(data)
        pongs = b""
        try:
            for frame in self._parser.received_frames():
                self._count_frame()
                if isinstance(frame.payload, tuple):
                    raise MustClose(Close.NORMAL)
                payload = frame.payload
                content = payload.encode() if isinstance(payload, str) else payload
                if frame.opcode is Opcode.PING:
                    pongs += _encoder.pong(content)
                elif not frame.opcode.iscontrol():
                    self._count_bytes(len(content), frame.message_finished)
        except ParseFailed as error:
            raise MustClose(error.code) from None
        return pongs

    def _count_frame(self) -> None:
        second = int(time.monotonic())
        self._frames = self._frames + 1 if second == self._second else 1
        self._second = second
        if self._frames > MAX_FRAMES_A_SECOND:
            raise MustClose(Close.MISBEHAVED, f"over {MAX_FRAMES_A_SECOND} frames a second")

    def _count_bytes(self, length: int, is_last: bool) -> None:
        total = self._message_bytes + length
        if total > MAX_MESSAGE_BYTES:
            raise MustClose(Close.TOO_BIG, f"a message is over {MAX_MESSAGE_BYTES // 1024} KiB")
        self._message_bytes = 0 if is_last else total
