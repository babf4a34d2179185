"""Digests through a real Postfix, with STARTTLS and a sign-in."""

import pytest

from noticebar import notify, notify_many
from noticebar.core.runtime import runtime
from noticebar.outbox.models import outbox
from noticebar.outbox.smtp import check_server
from tests.outbox.greetings import status
from tests.support.apps import HELLO, rows
from tests.support.databases import only_on
from tests.support.mail import save_profile, work, work_after
from tests.support.postfix import running_postfix

pytestmark = only_on("sqlite")


@pytest.fixture(scope="module")
def postfix():
    with running_postfix() as server:
        yield server


@pytest.fixture(autouse=True)
def trust(postfix, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(postfix.authority))


@pytest.fixture
def app(make_app, postfix, clock):
    return make_app(**postfix.config())


def test_a_digest_is_delivered_whole(app, postfix, clock):
    assert check_server(runtime().settings, 60).endswith("(verified TLS, signed in)")
    notify("ada", "message", {"title": "Grüße", "body": ".\nA line after a lone dot"})

    assert work_after(clock, days=1) == 1
    (mail,), (row,) = postfix.take_mail(1), rows(outbox)
    assert (mail["Delivered-To"], mail["Subject"]) == ("ada@example.org", "Grüße")
    assert mail["Message-ID"] == f"<{row.id}@example.org>"
    assert "with ESMTPSA" in mail["Received"]
    assert "A line after a lone dot" in mail.get_body(["plain"]).get_content()
    assert row.answer.startswith("250 2.0.0 Ok: queued")


def test_unknown_mailboxes_are_refused_and_stop_nothing(app, postfix, clock):
    # Postfix hangs up after twenty errors on one connection.
    notify_many([f"gone{number}" for number in range(25)], "message", HELLO)
    work_after(clock, days=1)
    assert (status().refused, status().trouble) == (25, None)
    assert {row.answer[:9] for row in rows(outbox)} == {"550 5.1.1"}

    notify("ada", "message", HELLO)
    assert work_after(clock, days=1) == len(postfix.take_mail(1)) == 1


def test_relaying_denied_pauses_and_keeps_the_mail(app, postfix, clock):
    save_profile("ada", email="ada@elsewhere.invalid")
    notify("ada", "message", HELLO)
    work_after(clock, days=1), work_after(clock, hours=1)
    assert (status().paused, status().waiting, status().refused) == (True, 1, 0)
    assert "554 5.7.1 <ada@elsewhere.invalid>: Relay access denied" in status().trouble

    save_profile("ada", email="ada@example.org")
    assert work_after(clock, minutes=5) == len(postfix.take_mail(1)) == 1
    assert status().trouble is None


def test_a_wrong_password_pauses_and_the_right_one_sends_it_all(make_app, postfix, clock):
    make_app(**postfix.config(password="wrong"))
    notify_many(["ada", "grace"], "message", HELLO)
    work_after(clock, days=1)
    assert (status().paused, status().waiting) == (True, 2)
    assert "refused the sign-in: 535 5.7.8" in status().trouble

    make_app(**postfix.config())
    assert work() == len(postfix.take_mail(2)) == 2
