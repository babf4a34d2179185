"""SMTP as a transport for the outbox: it talks to the mail server, and reads its answers."""

import base64
import re
import smtplib
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from noticebar.core.runtime import runtime
from noticebar.core.settings import Settings
from noticebar.core.translation import _
from noticebar.outbox.channel import (
    Channel,
    ChannelError,
    Deferred,
    Fault,
    Item,
    Refused,
    SetupRefused,
    Unreachable,
)
from noticebar.outbox.message import Message, as_bytes
from noticebar.outbox.setup import MailSetup, Server, mail_setup, site_url

EMAIL = "email"
TIMEOUT_SECONDS = 30.0
# A server may scan a message before it answers, and giving up then would send it twice.
_TIMEOUTS_FOR_THE_LAST_ANSWER = 4
_CLOSING, _TOO_BIG = 421, 552
# Postfix and Exim keep their objection to the sender until they are given a recipient.
_ABOUT_THE_SENDER = re.compile(
    r"^530|^5.. 5\.1\.[78]\b|^5.*sender ((address )?rejected|verify failed)", re.I
)
_OVER_QUOTA = re.compile(r"^5.. 5\.4\.5\b|^5.*sending (limit|quota)", re.I)
# By RFC 3463: a bad address, a mailbox that is full for now, and a message that is too big.
_ABOUT_THE_MESSAGE = re.compile(r"^... ([45]\.1\.(?![78]\b)|4\.2\.2\b|5\.3\.4\b)")
# A relay may refuse these for some recipients only, so another's success overrules them.
_ABOUT_THE_ACCOUNT = re.compile(
    r"^454|^5.*(relay(ing)?( access)? (denied|not )|(unable|not permitted) to relay|not verified)",
    re.I,
)


class SmtpChannel(Channel[Message]):
    """The half of the e-mail channel that sends. A subclass says what."""

    name = EMAIL
    metric = "mails"

    def is_set_up(self) -> bool:
        return bool(runtime().settings.smtp_url)

    def per_minute(self) -> int:
        return runtime().settings.mails_per_minute

    def test_message(self, item: Item) -> Message:
        site = f"{site_url(runtime().settings)}/"
        lines = [
            _("An admin sent this from the delivery log, and it arrived: mail works."),
            "",
            _("Links in mail lead to %(url)s", url=site),
            _("If that is not the site, correct NOTICEBAR_PUBLIC_URL."),
        ]
        return Message(item.address or "", _("Test mail from Noticebar"), "\n".join(lines) + "\n")

    @contextmanager
    def connect(self) -> Iterator[Callable[[Item, Message], str]]:
        with _session(runtime().settings, TIMEOUT_SECONDS) as session:
            yield session.send


def check_server(settings: Settings, timeout: float = 10) -> str:
    """Connect, secure, sign in and name the sender, but send nothing.

    Says what worked, or raises a ChannelError (or SetupError) that says what to mend.
    """
    with _session(settings, timeout) as session:
        session.name_sender([])
        secured = "verified TLS" if isinstance(session.client.sock, ssl.SSLSocket) else "no TLS"
    setup = session.setup
    signed_in = "signed in" if setup.server.user else "no sign-in"
    return f"{setup.server} takes mail from {setup.sender} ({secured}, {signed_in})"


class _Session:
    def __init__(self, setup: MailSetup, timeout: float) -> None:
        self.setup, self.timeout = setup, timeout
        self.connect()

    def connect(self) -> None:
        with _blaming_the_server(self.setup.server):
            self.client = _connect(self.setup, self.timeout)
            try:
                _secure_and_sign_in(self.client, self.setup.server)
            except BaseException:
                self.client.close()
                raise
        self.is_fresh = True

    def name_sender(self, options: list[str]) -> None:
        """No recipient is named yet, so a failure here is the server's or the account's."""
        with _blaming_the_server(self.setup.server):
            code, text = self.client.mail(self.setup.sender, options)
            if code >= 500 and code != _TOO_BIG:
                raise _sender_refused(_answer(code, text))
            if code >= 300:
                raise smtplib.SMTPResponseException(code, text)

    def send(self, item: Item, message: Message) -> str:
        content = as_bytes(message, item.id, self.setup)
        options = [] if message.to.isascii() else ["SMTPUTF8"]
        if options and not self.client.has_extn("smtputf8"):
            raise Refused("the mail server takes only ASCII addresses", Fault.MESSAGE)
        try:
            self.name_sender(options)
        except Unreachable:
            if self.is_fresh:
                raise
            # Servers end a connection after so many messages, errors or seconds.
            self.client.close()
            self.connect()
            self.name_sender(options)
        was_fresh, self.is_fresh = self.is_fresh, False
        try:
            code, text = self.client.rcpt(message.to)
            if code == _CLOSING and was_fresh:
                raise Deferred(_answer(code, text), Fault.PROBABLY_CHANNEL)
            _expect_success(code, text)
            return _hand_over(self.client, content)
        except OSError as error:
            self.client.close()
            raise Deferred(f"the connection was lost ({error})") from None
        except ChannelError:
            with suppress(OSError):
                self.client.rset()
            raise


@contextmanager
def _session(settings: Settings, timeout: float) -> Iterator[_Session]:
    setup = mail_setup(settings)
    if setup is None:
        raise ChannelError("No mail is sent: set NOTICEBAR_SMTP_URL and NOTICEBAR_MAIL_FROM")
    session = _Session(setup, timeout)
    try:
        yield session
        with suppress(OSError):
            session.client.quit()
    finally:
        session.client.close()


def _connect(setup: MailSetup, timeout: float) -> smtplib.SMTP:
    server = setup.server
    if server.tls == "implicit":
        context = ssl.create_default_context()
        return smtplib.SMTP_SSL(
            server.host, server.port, setup.domain, timeout=timeout, context=context
        )
    return smtplib.SMTP(server.host, server.port, setup.domain, timeout=timeout)


def _secure_and_sign_in(client: smtplib.SMTP, server: Server) -> None:
    client.ehlo_or_helo_if_needed()
    if server.tls == "starttls" and client.has_extn("starttls"):
        client.starttls(context=ssl.create_default_context())
        client.ehlo_or_helo_if_needed()
    if server.user is None:
        return
    if not isinstance(client.sock, ssl.SSLSocket):
        raise SetupRefused(
            f"{server} offers no STARTTLS, so the password was not sent. "
            "Use its TLS port in NOTICEBAR_SMTP_URL."
        )
    if (server.user + server.password).isascii():
        client.login(server.user, server.password)
        return
    # smtplib signs in with ASCII only; RFC 4616 allows UTF-8.
    credentials = base64.b64encode(f"\0{server.user}\0{server.password}".encode()).decode()
    code, text = client.docmd("AUTH", f"PLAIN {credentials}")
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, text)


def _hand_over(client: smtplib.SMTP, content: bytes) -> str:
    assert client.sock
    client.sock.settimeout(client.timeout * _TIMEOUTS_FOR_THE_LAST_ANSWER)
    try:
        return _expect_success(*client.data(content))
    except smtplib.SMTPDataError as error:
        return _expect_success(error.smtp_code, error.smtp_error)
    finally:
        if client.sock:
            client.sock.settimeout(client.timeout)


def _expect_success(code: int, text: bytes | str) -> str:
    answer = _answer(code, text)
    if 200 <= code < 300:
        return answer
    if _ABOUT_THE_SENDER.search(answer):
        raise _sender_refused(answer)
    if _OVER_QUOTA.search(answer):
        raise SetupRefused(
            f"The mail account is over its limit: {answer}. Mail goes when the provider allows it."
        )
    fault = Fault.UNKNOWN
    if _ABOUT_THE_MESSAGE.search(answer):
        fault = Fault.MESSAGE
    elif _ABOUT_THE_ACCOUNT.search(answer):
        fault = Fault.PROBABLY_CHANNEL
    raise (Refused if code >= 500 else Deferred)(answer, fault)


def _sender_refused(answer: str) -> SetupRefused:
    return SetupRefused(
        f"The mail server refused the sender: {answer}. "
        "Check NOTICEBAR_MAIL_FROM, and the user in NOTICEBAR_SMTP_URL."
    )


def _answer(code: int, text: bytes | str) -> str:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    printable = "".join(each if each.isprintable() else " " for each in words[:500])
    return f"{code} {' '.join(printable.split())}"


@contextmanager
def _blaming_the_server(server: Server) -> Iterator[None]:
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise SetupRefused(
            f"The certificate of {server} is not trusted: {error.verify_message}. Check the host "
            "in NOTICEBAR_SMTP_URL, or name a private authority's certificate in SSL_CERT_FILE."
        ) from None
    except smtplib.SMTPResponseException as error:
        answer = _answer(error.smtp_code, error.smtp_error)
        if isinstance(error, smtplib.SMTPAuthenticationError) and error.smtp_code >= 500:
            raise SetupRefused(
                f"The mail server refused the sign-in: {answer}. "
                "Check the user and password in NOTICEBAR_SMTP_URL."
            ) from None
        raise Unreachable(f"{server} is not taking mail: {answer}.") from None
    except (OSError, UnicodeError) as error:
        if type(error) in (smtplib.SMTPException, smtplib.SMTPNotSupportedError):
            raise SetupRefused(
                f"{server} offers no way to sign in: {error} Check NOTICEBAR_SMTP_URL."
            ) from None
        raise Unreachable(
            f"{server} cannot be reached: {error}. Check that it runs, and the scheme, host and "
            "port in NOTICEBAR_SMTP_URL."
        ) from None
