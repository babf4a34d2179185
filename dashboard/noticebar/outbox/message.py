"""A finished message, and its form on the wire."""

import email.policy
from dataclasses import dataclass
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, formataddr

from werkzeug.urls import iri_to_uri

from noticebar.core import clock
from noticebar.outbox.setup import MailSetup

# Refolding would turn a long List-Unsubscribe into encoded words, which no client can follow.
_POLICY = email.policy.SMTPUTF8.clone(refold_source="none")


@dataclass(frozen=True)
class Message:
    #: As `addresses.deliverable` gives it.
    to: str
    subject: str
    text: str
    html: str | None = None
    #: Takes the one-click POST of RFC 8058.
    unsubscribe_url: str | None = None
    language: str | None = None


def as_bytes(message: Message, mail_id: str, setup: MailSetup) -> bytes:
    headers = {
        "From": formataddr((setup.sender_name, setup.sender)),
        "To": message.to,
        "Subject": _subject(message.subject),
        "Date": format_datetime(clock.now()),
        "Message-ID": f"<{mail_id}@{setup.domain}>",
        "Auto-Submitted": "auto-generated",
        "X-Auto-Response-Suppress": "OOF, AutoReply",
    }
    if message.unsubscribe_url:
        headers["List-Unsubscribe"] = f"<{iri_to_uri(message.unsubscribe_url)}>"
        headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    mime = EmailMessage(_POLICY)
    for name, value in headers.items():
        # Plain assignment would decode an encoded word in the value, line breaks and all.
        mime.set_raw(name, value)
    mime.set_content(_encodable(message.text), cte="quoted-printable")
    if message.html is not None:
        mime.add_alternative(_encodable(message.html), subtype="html", cte="quoted-printable")
    if message.language:
        mime["Content-Language"] = message.language
    return mime.as_bytes()


def _subject(subject: str) -> str:
    line = " ".join(_encodable(subject).split())
    is_plain = line.isascii() and line.isprintable() and "=?" not in line
    return Header(line, "us-ascii" if is_plain else "utf-8", header_name="Subject").encode()


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
