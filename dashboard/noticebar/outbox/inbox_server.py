"""A mail server on loopback that delivers nothing and keeps all it receives, for the demo."""

import email.policy
import time
from dataclasses import dataclass
from datetime import datetime
from email.message import EmailMessage
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, Envelope, Session


@dataclass(frozen=True)
class Received:
    id: str
    to: str
    subject: str
    sent_at: datetime
    text: str
    html: str
    message: EmailMessage


class FolderHandler:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        # Renamed when it is whole, since other processes read the folder.
        partial = self.folder / f"{time.time_ns()}.part"
        partial.write_bytes(envelope.original_content or b"")
        partial.rename(partial.with_suffix(".eml"))
        return "250 Kept"


def start_inbox_server(folder: Path, port: int) -> Controller:
    """Listen on 127.0.0.1, in a thread, until `.stop()` is called on the result."""
    controller = Controller(
        FolderHandler(folder), "127.0.0.1", port, server_hostname="localhost", ready_timeout=60
    )
    controller.start()
    return controller


def received(folder: Path) -> list[Received]:
    """Newest first."""
    return [_read(path) for path in sorted(folder.glob("*.eml"), reverse=True)]


def _read(path: Path) -> Received:
    message = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
    text, html = (message.get_body([subtype]) for subtype in ("plain", "html"))
    return Received(
        id=path.stem,
        to=str(message["To"]),
        subject=str(message["Subject"]),
        sent_at=datetime.fromtimestamp(path.stat().st_mtime).astimezone(),
        text=text.get_content() if text else "",
        html=html.get_content() if html else "",
        message=message,
    )
