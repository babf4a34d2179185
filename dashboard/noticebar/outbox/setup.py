"""The mail settings, checked and taken apart."""

import ipaddress
from dataclasses import dataclass, field
from email.utils import getaddresses
from typing import Literal
from urllib.parse import unquote, urlsplit

from noticebar.core.settings import Settings, SetupError
from noticebar.outbox.addresses import deliverable

NEEDS_PUBLIC_URL = "NOTICEBAR_PUBLIC_URL (the site's address, for the links in mail)"
_URL_FORM = (
    "NOTICEBAR_SMTP_URL must look like smtp://user:password@host:587 or smtps://user:password@host"
    ", with any / ? # or % in the user or password percent-encoded"
)


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    tls: Literal["implicit", "starttls", "off"]
    user: str | None
    password: str = field(repr=False)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


@dataclass(frozen=True)
class MailSetup:
    server: Server
    sender_name: str
    sender: str

    @property
    def domain(self) -> str:
        return self.sender.rpartition("@")[2]


def mail_setup(settings: Settings) -> MailSetup | None:
    """None if no mail is to be sent. A SetupError names the setting that is missing or wrong."""
    if not settings.smtp_url:
        return None
    server = _server(settings.smtp_url.get_secret_value().strip())
    missing = []
    if not settings.mail_from:
        missing.append("NOTICEBAR_MAIL_FROM (the address that mail comes from)")
    # On loopback, `links_to` may yet supply it.
    if not settings.public_url and not _is_loopback(server.host):
        missing.append(NEEDS_PUBLIC_URL)
    if missing:
        raise SetupError(f"NOTICEBAR_SMTP_URL is set, so also set {' and '.join(missing)}")
    return MailSetup(server, *_sender(settings.mail_from or ""))


def site_url(settings: Settings) -> str:
    """An app that sends mail has PUBLIC_URL."""
    return settings.public_url or "http://localhost"


def links_to(url: str, settings: Settings) -> dict[str, str]:
    """For the standalone app, which knows its own `url`: config that stands in for PUBLIC_URL.

    Only a relay on loopback gets it, since mail through any other is read on other machines.
    """
    is_needed = settings.lacks_public_url and mail_setup(settings)
    return {"NOTICEBAR_PUBLIC_URL": url} if is_needed else {}


def _server(url: str) -> Server:
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        # The error's own text may quote the password.
        raise SetupError(_URL_FORM) from None
    has_extras = parts.path.strip("/") or parts.fragment or parts.query not in ("", "starttls=off")
    if parts.scheme not in ("smtp", "smtps") or not host or has_extras:
        raise SetupError(_URL_FORM)
    if bool(parts.username) != bool(parts.password):
        raise SetupError("NOTICEBAR_SMTP_URL needs both a user and a password, or neither")
    user, password = unquote(parts.username or "") or None, unquote(parts.password or "")
    if parts.scheme == "smtps":
        return Server(host, port or 465, "implicit", user, password)
    if parts.query and user:
        raise SetupError("NOTICEBAR_SMTP_URL: starttls=off would send the password in clear")
    tls: Literal["off", "starttls"] = "off" if parts.query else "starttls"
    return Server(host, port or (587 if user else 25), tls, user, password)


def _sender(typed: str) -> tuple[str, str]:
    found = getaddresses([typed]) if typed.isprintable() else []
    address = deliverable(found[0][1]) if len(found) == 1 else None
    if not address or not address.isascii():
        raise SetupError(
            "NOTICEBAR_MAIL_FROM must be one address, such as notices@example.org or "
            '"Example, Inc." <notices@example.org>'
        )
    return found[0][0], address


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
