import email
from datetime import timedelta

import pytest

from noticebar.outbox import smtp, store
from noticebar.outbox.message import Message
from noticebar.outbox.models import outbox as table
from tests.outbox.greetings import Greetings, queue, send_after, send_due, status
from tests.support.apps import rows
from tests.support.databases import only_on


def test_a_message_is_sent_once_and_its_content_is_not_kept(app, mail_server):
    queue("ada")

    assert [send_due(), send_due()] == [1, 0]
    (row,), (mail,) = rows(table), mail_server.mails()
    assert (row.state, row.content, row.answer) == ("sent", None, "250 Kept")
    assert (mail.message["From"], mail.to) == ("Example <notices@example.org>", "ada@example.org")
    assert mail.message["Auto-Submitted"] == "auto-generated"


@pytest.mark.parametrize("answer", ["451 4.3.0 Try later", "421 Closing", "drop"])
def test_a_message_that_is_put_off_is_retried_ever_later_under_one_id(
    answer, app, clock, mail_server
):
    mail_server.answers["DATA"] = answer
    queue("ada")
    offers = []
    for _ in range(8):
        send_due()
        offers.append(len(mail_server.offered))
        clock.advance(minutes=1)
    mail_server.answers.clear()

    assert offers == [1, 2, 2, 3, 3, 3, 3, 4]
    assert [send_after(clock, minutes=8), send_after(clock, hours=2)] == [1, 0]
    assert len({email.message_from_bytes(each)["Message-ID"] for each in mail_server.offered}) == 1


@only_on("sqlite")
def test_the_outbox_gives_up_after_three_days_of_deferrals(app, clock, mail_server):
    mail_server.answers["ada@example.org"] = "452 Mailbox full"
    queue("ada")
    began = clock.now
    while due_at := rows(table)[0].due_at:
        clock.now = due_at
        send_due()

    assert (status().failed, (clock.now - began).days) == (1, 3)


@pytest.mark.parametrize("stage", ["ada@example.org", "DATA"])
def test_a_refused_recipient_or_message_is_final(stage, app, clock, mail_server):
    mail_server.answers[stage] = "550 5.7.1 Not \x00wanted"
    queue("ada")
    send_due()
    mail_server.answers.clear()
    queue("grace")

    assert [send_due(), send_after(clock, days=1)] == [1, 0]
    assert {row.answer for row in rows(table)} == {"550 5.7.1 Not wanted", "250 Kept"}
    assert (status().refused, status().paused) == (1, False)


@only_on("sqlite")
def test_a_message_that_cuts_the_connection_holds_up_no_other(app, clock, mail_server):
    mail_server.answers["ada@example.org"] = "drop"
    queue("ada")
    clock.advance(seconds=1)
    queue("grace")

    assert send_due() == 1


@pytest.mark.parametrize(
    ("stage", "answer"),
    [
        ("MAIL", "550 5.7.1 Not your domain"),
        ("ada@example.org", "530 5.7.0 Authentication required"),
        ("ada@example.org", "553 5.7.1 <notices@example.org>: Sender address rejected"),
    ],
)
@only_on("sqlite")
def test_a_refused_sender_pauses_the_outbox_until_it_is_taken(
    stage, answer, app, clock, mail_server
):
    mail_server.answers[stage] = answer
    queue("ada")
    send_due(), send_after(clock, minutes=1)
    assert (status().paused, status().waiting, answer in status().trouble) == (True, 1, True)

    mail_server.answers.clear()
    assert [send_due(), send_after(clock, minutes=5)] == [0, 1]
    assert (status().paused, status().trouble) == (False, None)


def test_a_server_that_is_down_for_a_week_loses_no_mail(app, clock, mail_server):
    mail_server.stop()
    queue("ada")
    for _ in range(7):
        send_after(clock, days=1)
    assert (status().paused, "cannot be reached" in status().trouble) == (False, True)

    mail_server.start()
    assert send_after(clock, minutes=5) == 1


@only_on("sqlite")
def test_a_server_that_hangs_is_given_up_on_and_tried_again(app, clock, mail_server, monkeypatch):
    mail_server.answers["MAIL"] = "hang"
    queue("ada")
    with monkeypatch.context() as patch:
        patch.setattr(smtp, "TIMEOUT_SECONDS", 0.3)
        assert send_due() == 0
    mail_server.answers.clear()

    assert send_after(clock, minutes=1) == 1


def test_the_cap_holds_for_all_workers_together(make_app, mail_server, clock):
    workers = [make_app(**mail_server.config(), NOTICEBAR_MAILS_PER_MINUTE=3) for _ in range(2)]
    queue(*"abcdefg")

    def round_after(seconds):
        clock.advance(seconds=seconds)
        for worker in workers:
            with worker.app_context():
                send_due()
        return len(mail_server.mails())

    assert [round_after(seconds) for seconds in (0, 59, 1, 60)] == [3, 3, 6, 7]


def test_a_worker_whose_lease_ran_out_does_not_send(app, clock, mail_server):
    class Slow(Greetings):
        def render(self, item):
            clock.now += store.LEASE
            assert send_due() == 1
            return super().render(item)

    queue("ada")

    assert send_due(Slow()) == 0
    assert len(mail_server.mails()) == 1


@only_on("sqlite")
def test_a_channel_may_put_off_rewrite_or_cancel_its_message(app, clock, mail_server, monkeypatch):
    answers = [clock.now + timedelta(hours=1), Message("new@example.org", "New", "Text"), None]
    monkeypatch.setattr(Greetings, "render", lambda self, item: answers.pop(0))
    queue("ada")
    assert [send_due(), send_after(clock, minutes=59), send_after(clock, minutes=1)] == [0, 0, 1]
    queue("grace")

    assert (send_due(), mail_server.subjects(), len(rows(table))) == (0, ["New"], 1)


@only_on("sqlite")
@pytest.mark.parametrize("takes_utf8", [True, False])
def test_an_address_beyond_ascii_needs_a_server_that_takes_it(
    takes_utf8, make_app, make_mail_server
):
    server = make_mail_server(enable_SMTPUTF8=takes_utf8)
    make_app(**server.config())
    queue("zoë")
    send_due()

    assert server.recipients == ["zoë@example.org"] * takes_utf8
    assert rows(table)[0].state == ("sent" if takes_utf8 else "refused")
