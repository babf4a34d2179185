"""A pause that begins or ends while another worker is sending."""

from contextlib import nullcontext

from noticebar.core.runtime import runtime
from noticebar.outbox import store
from noticebar.outbox.channel import Deferred, Fault, Refused
from noticebar.outbox.models import outbox
from tests.outbox.greetings import UNHEARD_OF, names, queue, send_due, status
from tests.outbox.pager import Pager, refuse_the_account
from tests.support.apps import rows


def test_a_refusal_that_is_recorded_after_another_worker_ended_the_pause_is_not_final(app, clock):
    def refuse(item, message):
        raise Refused(UNHEARD_OF, Fault.UNKNOWN)

    def refuse_just_before_the_account_is_mended(item, message):
        if not sent_meanwhile:
            sent_meanwhile.append(send_due(Pager(lambda *_: "ok")))
            refuse(item, message)
        return "ok"

    sent_meanwhile = []
    queue(*names(3), channel="pager")
    send_due(Pager(refuse))
    assert status("pager").paused
    clock.advance(minutes=5)

    slow = Pager(refuse_just_before_the_account_is_mended)
    assert (send_due(slow), sent_meanwhile, slow.states) == (1, [2], ["sent"])
    assert [row.state for row in rows(outbox)] == ["sent"] * 3


def take_just_before_the_refusal(item, message):
    if item.user_id != "ada":
        refuse_the_account(item, message)
    queue("grace", channel="pager")
    send_due(Pager(refuse_the_account))
    return "ok"


def test_a_success_that_began_before_a_pause_does_not_end_it(app, clock, caplog):
    queue("ada", channel="pager")

    assert (send_due(Pager(take_just_before_the_refusal)), status("pager").paused) == (1, True)
    assert caplog.text.count("Messages wait in the outbox") == 1
    clock.advance(minutes=5)
    assert (send_due(Pager(lambda *_: "ok")), status("pager").trouble) == (1, None)


def test_a_message_that_was_taken_as_a_pause_began_is_never_sent_again(app, clock):
    def defer(item, message):
        raise Deferred("Try later")

    queue("ada", channel="pager")
    send_due(Pager(defer))
    clock.advance(minutes=5)
    assert send_due(Pager(take_just_before_the_refusal)) == 1

    for user_id in names(3):
        queue(user_id, channel="pager")
    for _ in range(4):
        clock.advance(minutes=5)
        send_due(Pager(defer))

    assert [row.state for row in rows(outbox) if row.user_id == "ada"] == ["sent"]


def test_a_paused_channel_is_not_signed_in_to_again_and_again_while_a_lease_runs(app, clock):
    pager, connections = Pager(refuse_the_account), []
    queue("ada", channel="pager")
    send_due(pager)
    clock.advance(minutes=5)
    assert store.claim(pager)
    pager.connect = lambda: connections.append("signed in") or nullcontext(pager.send)

    for _ in range(5):
        clock.advance(seconds=2)
        send_due(pager)

    assert (connections, status("pager").paused) == (["signed in"], True)


def test_a_connection_alone_ends_a_pause_only_if_no_worker_has_a_message_to_try(app, clock):
    def refuse_while_another_worker_connects(item, message):
        send_due(Pager(refuse_the_account))
        paused_meanwhile.append(status("pager").paused)
        refuse_the_account(item, message)

    paused_meanwhile = []
    queue("ada", channel="pager")
    send_due(Pager(refuse_the_account))
    clock.advance(minutes=5)
    send_due(Pager(refuse_while_another_worker_connects))
    assert paused_meanwhile == [True]

    with runtime().database.write() as connection:
        store.cancel_waiting(connection, ["pager"])
    clock.advance(minutes=5)
    send_due(Pager(refuse_the_account))

    assert status("pager").trouble is None
