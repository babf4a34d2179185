"""Talks to the mail server, and says whose fault a failure is."""

import base64
import re
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from noticebar.core.settings import Settings
from noticebar.outbox.setup import MailSetup, Server, mail_setup

TIMEOUT_SECONDS = 30.0
# A server may scan a message before it answers, and giving up then would send it twice.
_TIMEOUTS_FOR_THE_LAST_ANSWER = 4
_TOO_BIG, _SIGN_IN_FIRST = 552, 530
# Postfix and Exim keep their objection to the sender until they are given a recipient.
_ABOUT_THE_SENDER = re.compile(r"^5\.1\.[78]\b|sender (address rejected|verify failed)", re.I)


class MailError(Exception):
    """Its text is for the admins."""


class Unreachable(MailError):
    """No mail can go for now."""


class SetupRefused(MailError):
    """No mail can go until somebody mends the sign-in, the sender or the certificate."""


class Deferred(MailError):
    """This message may go later."""


class Refused(MailError):
    """This message will not go."""


def check_server(settings: Settings, timeout: float = 10) -> str:
    """Connect, secure, sign in and name the sender, but send nothing.

    Says what worked, or raises a MailError (or SetupError) that says what to mend.
    """
    setup = mail_setup(settings)
    if setup is None:
        raise MailError("No mail is sent: set NOTICEBAR_SMTP_URL and NOTICEBAR_MAIL_FROM")
    with connected(setup, timeout) as client:
        with _blaming_the_message():
            _name_sender(client, setup.sender, [])
        secured = "verified TLS" if isinstance(client.sock, ssl.SSLSocket) else "no TLS"
    signed_in = "signed in" if setup.server.user else "no sign-in"
    return f"{setup.server} takes mail from {setup.sender} ({secured}, {signed_in})"


@contextmanager
def connected(setup: MailSetup, timeout: float | None = None) -> Iterator[smtplib.SMTP]:
    with _blaming_the_server(setup.server):
        client = _connect(setup, timeout or TIMEOUT_SECONDS)
    with closing(client):
        with _blaming_the_server(setup.server):
            _secure_and_sign_in(client, setup.server)
        yield client
        with suppress(OSError):
            client.quit()


def is_open(client: smtplib.SMTP) -> bool:
    return client.sock is not None


def send(client: smtplib.SMTP, sender: str, recipient: str, content: bytes) -> str:
    """Give the server's answer to a message that it took."""
    options = [] if recipient.isascii() else ["SMTPUTF8"]
    if options and not client.has_extn("smtputf8"):
        raise Refused("the mail server takes only ASCII addresses")
    try:
        with _blaming_the_message():
            _name_sender(client, sender, options)
            _expect_success(*client.rcpt(recipient))
            return _hand_over(client, content)
    except MailError:
        try:
            client.rset()
        except OSError:
            client.close()
        raise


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


def _name_sender(client: smtplib.SMTP, sender: str, options: list[str]) -> None:
    code, text = client.mail(sender, options)
    if code >= 500 and code != _TOO_BIG:
        raise _sender_refused(code, text)
    _expect_success(code, text)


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
    if code == _SIGN_IN_FIRST or (code >= 500 and _ABOUT_THE_SENDER.search(answer[4:])):
        raise _sender_refused(code, text)
    raise (Refused if code >= 500 else Deferred)(answer)


def _sender_refused(code: int, text: bytes | str) -> SetupRefused:
    return SetupRefused(
        f"The mail server refused the sender: {_answer(code, text)}. "
        "Check NOTICEBAR_MAIL_FROM, and the user in NOTICEBAR_SMTP_URL."
    )


def _answer(code: int, text: bytes | str) -> str:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    printable = "".join(each if each.isprintable() else " " for each in words[:500])
    return f"{code} {' '.join(printable.split())}"


@contextmanager
def _blaming_the_message() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Deferred(f"the connection was lost ({error})") from None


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
