"""A real mail server that misbehaves on request, and a host that sends to it."""

import asyncio
import itertools
import ssl
from contextlib import ExitStack
from pathlib import Path

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from noticebar import notify
from noticebar.core.runtime import runtime
from noticebar.deliveries.channel import channels
from noticebar.deliveries.planning import queue_digests
from noticebar.notices.history import history
from noticebar.outbox.inbox_server import FolderHandler, received
from noticebar.outbox.sending import send_due
from noticebar.preferences import store
from tests.support.apps import rows
from tests.support.processes import free_port

SITE = "https://notices.example.org"
PASSWORD = "right"


class MailServer(FolderHandler):
    def __init__(self, folder: Path, **options):
        super().__init__(folder)
        self.port, self.options, self.controller = free_port(), options, None
        self.password = PASSWORD
        #: What to say, in place of "250", to a command ("MAIL", "DATA") or a recipient.
        #: "hang" says nothing until it is changed, and "drop" cuts the connection.
        self.answers = {}
        self.recipients, self.offered, self.passwords = [], [], []

    def start(self):
        options = {"server_hostname": "localhost", "ready_timeout": 60} | self.options
        self.controller = Controller(
            self, "127.0.0.1", self.port, authenticator=self.sign_in, **options
        )
        self.controller.start()

    def stop(self):
        if self.controller:
            self.controller.stop()
        self.controller = None

    def url(self, password=None, scheme="smtp"):
        return f"{scheme}://{f'noticebar:{password}@' if password else ''}127.0.0.1:{self.port}"

    def settings(self, **url):
        return {
            "smtp_url": self.url(**url),
            "mail_from": "Example <notices@example.org>",
            "public_url": SITE,
        }

    def config(self, **url):
        return {f"NOTICEBAR_{name.upper()}": value for name, value in self.settings(**url).items()}

    def mails(self):
        """Oldest first."""
        return received(self.folder)[::-1]

    def subjects(self):
        return [mail.subject for mail in self.mails()]

    def sign_in(self, server, session, envelope, mechanism, given):
        self.passwords.append(given.password.decode())
        return AuthResult(success=given.password.decode() == self.password, handled=False)

    async def objection(self, server, to):
        while self.answers.get(to) == "hang":
            await asyncio.sleep(0.02)
        if self.answers.get(to) == "drop":
            server.transport.abort()
        return self.answers.get(to)

    async def handle_MAIL(self, server, session, envelope, address, options):
        if answer := await self.objection(server, "MAIL"):
            return answer
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        self.recipients.append(address)
        if answer := await self.objection(server, address):
            return answer
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.offered.append(envelope.original_content)
        answer = await self.objection(server, "DATA")
        return answer or await super().handle_DATA(server, session, envelope)


@pytest.fixture
def make_mail_server(tmp_path):
    """make_mail_server(**aiosmtpd's options) gives a running MailServer."""
    numbers = itertools.count()
    with ExitStack() as stack:

        def make(**options):
            server = MailServer(tmp_path / f"mail-{next(numbers)}", **options)
            server.start()
            stack.callback(server.stop)
            return server

        yield make


@pytest.fixture
def mail_server(make_mail_server):
    return make_mail_server()


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    """certificate(host) gives a server's TLS context, from an authority that the test trusts."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def issue(host="127.0.0.1", trusted=True):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        (authority if trusted else trustme.CA()).issue_cert(host).configure_cert(context)
        return context

    return issue


@pytest.fixture
def mailing_app(make_app, mail_server, clock):
    """A host with mail set up at noon UTC on a Tuesday. A module may make it its `app`."""
    return make_app(**mail_server.config())


def send_mail():
    return send_due(channels()["email"])


def work():
    """One round of the mail's background work. Says how many mails the server took."""
    with runtime().app.app_context():
        queue_digests()
        return send_mail()


def work_after(clock, **span):
    work()
    clock.advance(**span)
    return work()


def prefer(user_id, email=None, in_app=None, category="general", **others):
    if chosen := {k: v for k, v in {"email": email, "in_app": in_app}.items() if v is not None}:
        others["categories"] = {category: chosen}
    store.update(user_id, store.PreferencesPatch(**others))


def save_profile(user_id, **fields):
    """Unchecked, so that a test can store a bad address."""
    with store.changing(user_id) as connection:
        store.change_profile(connection, user_id, fields)


def send(title="Hello", user_id="ada", **options):
    return notify(user_id, "message", {"title": title}, **options)


def logged(outcome):
    return [row.reason for row in rows(history) if row.outcome == outcome]
