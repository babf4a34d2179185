import pytest

from noticebar.core.settings import Settings, SetupError
from noticebar.outbox.addresses import deliverable
from noticebar.outbox.channel import SetupRefused, Unreachable
from noticebar.outbox.message import Message, as_bytes
from noticebar.outbox.setup import Server, links_to, mail_setup
from noticebar.outbox.smtp import check_server
from tests.support.databases import only_on
from tests.support.mail import PASSWORD

GOOD = {"smtp_url": "smtp://mail.example", "mail_from": "a@b.org", "public_url": "https://b.org"}


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"mail_from": None}, "MAIL_FROM"),
        ({"public_url": None}, "PUBLIC_URL"),
        ({"mail_from": "Noticebar"}, "MAIL_FROM"),
        ({"mail_from": "a@b.org, c@d.org"}, "MAIL_FROM"),
        ({"mail_from": "A\nBcc: x <a@b.org>"}, "MAIL_FROM"),
        ({"smtp_url": "mail.example:25"}, "SMTP_URL"),
        ({"smtp_url": "smtp://u:hunter2/x@mail.example"}, "percent-encoded"),
        ({"smtp_url": "smtp://u@mail.example"}, "both a user and a password"),
        ({"smtp_url": "smtp://u:hunter2@mail.example?starttls=off"}, "in clear"),
    ],
)
def test_a_missing_or_wrong_setting_is_named_without_the_password(wrong, named):
    with pytest.raises(SetupError, match=named) as error:
        mail_setup(Settings(**GOOD | wrong))
    assert "hunter2" not in str(error.value)


@only_on("sqlite")
@pytest.mark.parametrize("missing", ["MAIL_FROM", "PUBLIC_URL"])
def test_it_is_named_at_start_up_with_a_relay_on_loopback_too(missing, make_app, mail_server):
    with pytest.raises(SetupError, match=f"also set NOTICEBAR_{missing}"):
        make_app(**mail_server.config() | {f"NOTICEBAR_{missing}": None})


def test_the_standalone_app_stands_in_for_the_public_url_only_on_loopback():
    own, unset = "http://127.0.0.1:9000", GOOD | {"public_url": None}
    local = Settings(**unset | {"smtp_url": "smtp://localhost"})

    assert links_to(own, local) == {"NOTICEBAR_PUBLIC_URL": own}
    assert links_to(own, Settings(**GOOD)) == links_to(own, Settings()) == {}
    with pytest.raises(SetupError, match="PUBLIC_URL"):
        links_to(own, Settings(**unset))


def test_the_unsubscribe_header_is_a_url_in_ascii():
    message = Message("a@b.org", "Hi", "Hello", unsubscribe_url="https://bücher.example/ä b/x")

    header = b"List-Unsubscribe: <https://xn--bcher-kva.example/%C3%A4%20b/x>\r\n"
    assert header in as_bytes(message, "id", mail_setup(Settings(**GOOD)))


@pytest.mark.parametrize(
    ("url", "server"),
    [
        (" SMTP://Localhost/ ", Server("localhost", 25, "starttls", None, "")),
        ("smtp://a@b.org:p%2Fw@[::1]", Server("::1", 587, "starttls", "a@b.org", "p/w")),
        ("smtps://u:p@127.0.0.1", Server("127.0.0.1", 465, "implicit", "u", "p")),
        ("smtp://127.0.0.1:26?starttls=off", Server("127.0.0.1", 26, "off", None, "")),
    ],
)
def test_the_url_gives_the_port_and_the_encryption(url, server):
    assert mail_setup(Settings(smtp_url=url, mail_from="noticebar@localhost")).server == server


@pytest.mark.parametrize(
    "typed",
    ["", "ada", "a b@c.org", "a@b.org>", "a@b..org", "a@b.org\nx", "a@☃_", "a" * 300 + "@b"],
)
def test_only_one_bare_address_is_deliverable(typed):
    assert deliverable(typed) is None


def check(server, **url):
    return check_server(Settings(**server.settings(**url)), timeout=60)


@pytest.mark.parametrize("password", [PASSWORD, "pässwort"])
def test_the_check_signs_in_over_starttls_and_sends_nothing(
    password, make_mail_server, certificate
):
    server = make_mail_server(tls_context=certificate(), auth_required=True)
    server.password = password

    assert check(server, password=password).endswith("(verified TLS, signed in)")
    assert server.recipients == []
    with pytest.raises(SetupRefused, match="refused the sign-in: 535"):
        check(server, password=password + "x")
    with pytest.raises(SetupRefused, match="530"):
        check(server)


def test_smtps_is_encrypted_from_the_start(make_mail_server, certificate):
    server = make_mail_server(ssl_context=certificate(), auth_require_tls=False)

    assert check(server, password=PASSWORD, scheme="smtps").endswith("(verified TLS, signed in)")


def test_the_password_is_never_sent_in_clear(make_mail_server):
    server = make_mail_server(auth_require_tls=False)

    with pytest.raises(SetupRefused, match="no STARTTLS"):
        check(server, password=PASSWORD)
    assert server.passwords == []
    assert check(server).endswith("(no TLS, no sign-in)")


@pytest.mark.parametrize("flaw", [{"trusted": False}, {"host": "other.example"}])
@pytest.mark.parametrize(("scheme", "option"), [("smtp", "tls_context"), ("smtps", "ssl_context")])
def test_a_certificate_that_is_not_right_gets_no_password(
    flaw, scheme, option, make_mail_server, certificate
):
    server = make_mail_server(**{option: certificate(**flaw)}, auth_require_tls=False)

    with pytest.raises(SetupRefused, match="not trusted"):
        check(server, password=PASSWORD, scheme=scheme)
    assert server.passwords == []


def test_a_server_that_is_down_is_named(mail_server):
    mail_server.stop()

    with pytest.raises(Unreachable, match=f"127.0.0.1:{mail_server.port} cannot be reached"):
        check(mail_server)
