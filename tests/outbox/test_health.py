"""Whose fault a failure is: one message's, or the whole channel's."""

import socket
import threading

import pytest

from noticebar.outbox import store
from noticebar.outbox.models import outbox
from tests.outbox.greetings import (
    UNHEARD_OF,
    Greetings,
    arrived,
    names,
    queue,
    send_after,
    send_due,
    status,
)
from tests.support.apps import rows
from tests.support.databases import only_on


def answer_for(users, answer, mail_server):
    mail_server.answers |= {f"{user}@example.org": answer for user in users}


@only_on("sqlite")
@pytest.mark.parametrize(
    ("stage", "answer"),
    [
        ("DATA", "550 5.4.5 Daily user sending limit exceeded"),
        ("DATA", "554 Message rejected: Email address is not verified"),
        ("ada@example.org", "554 5.7.1 Relay access denied"),
        ("ada@example.org", "550 5.7.54 SMTP; Unable to relay recipient in non-accepted domain"),
        ("ada@example.org", "550 5.1.0 <notices@example.org> sender rejected"),
    ],
)
def test_a_known_refusal_of_the_account_pauses_at_once(stage, answer, app, clock, mail_server):
    mail_server.answers[stage] = answer
    queue("ada")
    send_due(), send_after(clock, days=7)
    assert (status().paused, status().waiting, answer in status().trouble) == (True, 1, True)

    mail_server.answers.clear()
    assert (send_after(clock, minutes=5), status().trouble) == (1, None)


def test_a_run_of_refusals_pauses_whatever_its_words(app, clock, mail_server):
    mail_server.answers["DATA"] = UNHEARD_OF
    queue(*names(25))
    for _ in range(4):
        send_after(clock, minutes=5)
    assert (status().paused, status().waiting, status().refused) == (True, 25, 0)
    assert len(mail_server.offered) <= 25 + 3 * 4

    mail_server.answers.clear()
    assert send_after(clock, minutes=5) == 25
    assert (arrived(mail_server), status().trouble) == (sorted(names(25)), None)


def test_refusals_that_came_hours_apart_are_taken_back(app, clock, mail_server):
    mail_server.answers["DATA"] = UNHEARD_OF
    seen = []
    for user in names(3):
        queue(user)
        send_after(clock, hours=1)
        seen.append((status().refused, status().paused))
    mail_server.answers.clear()

    assert seen == [(1, False), (2, False), (0, True)]
    assert send_after(clock, minutes=5) == 3


@only_on("sqlite")
def test_one_address_or_refusals_between_successes_make_no_run(app, clock, mail_server):
    answer_for(names(3), UNHEARD_OF, mail_server)
    for user in ["user0"] * 3 + ["ada", "user1", "grace", "user2"]:
        queue(user)
        send_after(clock, seconds=1)

    assert (status().refused, status().trouble, len(mail_server.recipients)) == (5, None, 7)


@only_on("sqlite")
@pytest.mark.parametrize("answer", ["550 5.1.1 No such user", "450 4.1.2 Domain not found"])
def test_bad_addresses_never_count(answer, app, mail_server):
    answer_for(names(10), answer, mail_server)
    queue(*names(10))
    send_due()

    assert (status().trouble, len(mail_server.recipients)) == (None, 10)


@pytest.mark.parametrize("answer", [UNHEARD_OF, "554 5.7.1 Relay access denied"])
def test_one_success_makes_the_repeated_refusals_final(answer, app, clock, mail_server):
    answer_for(names(8, "dead"), answer, mail_server)
    queue(*names(8, "dead"))
    send_due()
    assert status().paused

    queue("ada")
    assert send_after(clock, minutes=1) == 1
    assert (status().refused, status().waiting, status().trouble) == (8, 0, None)


@only_on("sqlite")
def test_dead_addresses_at_the_head_of_the_line_stop_no_other(app, clock, mail_server):
    answer_for(names(30, "dead"), UNHEARD_OF, mail_server)
    queue(*names(30, "dead"))
    clock.advance(seconds=1)
    queue("ada")

    assert send_due() == 1


@only_on("sqlite")
def test_an_allowance_that_returns_one_mail_at_a_time_loses_none(app, clock, mail_server):
    keep = mail_server.handle_DATA

    async def take_one(*arguments):
        answer = await keep(*arguments)
        mail_server.answers["DATA"] = UNHEARD_OF
        return answer

    mail_server.handle_DATA, mail_server.answers["DATA"] = take_one, UNHEARD_OF
    queue(*names(8))
    send_due()
    for user in names(4, "late"):
        queue(user)
        mail_server.answers.clear()
        assert send_after(clock, minutes=5) == 1

    assert (status().refused, status().waiting) == (0, 8)


@only_on("sqlite")
@pytest.mark.parametrize(
    ("stage", "answer"),
    [
        ("MAIL", "421 4.7.0 Try again later"),
        ("RCPT", "421 4.7.0 Try again later"),
        ("RCPT", "454 4.7.1 Relay access denied"),
        ("RCPT", "451 Temporary local problem"),
        ("DATA", "421 4.7.0 Try again later"),
        ("DATA", "drop"),
    ],
)
def test_a_server_that_defers_everything_is_out_of_reach(stage, answer, app, clock, mail_server):
    mail_server.answers[stage] = answer
    if stage == "RCPT":
        answer_for(names(12), answer, mail_server)
    queue(*names(12))
    for _ in range(8):
        send_after(clock, days=1)
    assert (status().paused, bool(status().trouble), status().waiting) == (False, True, 12)
    assert len(mail_server.recipients) <= 2 + 8
    assert {row.attempts for row in rows(outbox)} == {0}

    mail_server.answers.clear()
    assert send_after(clock, minutes=5) == 12


@only_on("sqlite")
@pytest.mark.parametrize("trouble", ["451 Later", "554 5.7.1 Relay access denied", "lease"])
def test_mail_goes_on_once_a_clock_that_was_ahead_is_corrected(trouble, app, clock, mail_server):
    mail_server.answers["ada@example.org"] = trouble
    clock.advance(days=365)
    queue("ada")
    store.claim(Greetings()) if trouble == "lease" else send_due()
    queue("grace")
    clock.advance(days=-365)
    mail_server.answers.clear()
    send_due(), send_after(clock, minutes=5)

    assert (arrived(mail_server), status().trouble) == (["ada", "grace"], None)


def test_what_was_sent_while_the_clock_was_ahead_is_purged_in_time(app, clock):
    clock.advance(days=365)
    queue("ada")
    send_due()
    clock.advance(days=-365)
    store.purge()
    assert len(rows(outbox)) == 1

    clock.advance(days=90)
    store.purge()
    assert rows(outbox) == []


@only_on("sqlite")
def test_a_server_that_greets_with_421_is_out_of_reach(app, clock, mail_server):
    def turn_away(listener):
        with listener.accept()[0] as client:
            client.sendall(b"421 4.3.2 Too many connections\r\n")

    mail_server.stop()
    queue("ada")
    with socket.create_server(("127.0.0.1", mail_server.port)) as busy:
        threading.Thread(target=turn_away, args=[busy], daemon=True).start()
        send_due()

    assert "is not taking mail: 421 4.3.2 Too many connections" in status().trouble
    assert (status().paused, [row.attempts for row in rows(outbox)]) == (False, [0])
    mail_server.start()
    assert (send_after(clock, minutes=1), status().trouble) == (1, None)
