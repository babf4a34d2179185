"""A channel that is paused, hangs or raises loses nothing, and holds up no other."""

import threading

from noticebar.core import jobs
from noticebar.core.runtime import runtime
from noticebar.outbox import sending
from tests.outbox.greetings import Greetings, arrived, queue, send_due, status
from tests.outbox.pager import Pager, refuse_the_account
from tests.support.databases import only_on
from tests.support.processes import wait_until


def test_a_channel_that_is_paused_holds_up_no_other(app):
    queue("ada", channel="pager"), queue("ada")

    assert [send_due(Pager(refuse_the_account)), send_due()] == [0, 1]
    assert (status("pager").paused, status("pager").waiting, status().paused) == (True, 1, False)


def test_a_channel_that_hangs_holds_up_no_other(app, mail_server):
    is_hanging, may_answer = threading.Event(), threading.Event()
    pager = Pager(lambda item, message: (is_hanging.set(), may_answer.wait(60), "ok")[-1])
    queue("ada", channel="pager")
    jobs.start(runtime(), [sending.job(pager), sending.job(Greetings())])
    try:
        wait_until(is_hanging.is_set, "the pager to hang")
        queue("ada")
        wait_until(lambda: status().waiting == 0, "the mail")
        assert (arrived(mail_server), pager.states) == (["ada"], [])
    finally:
        may_answer.set()
        wait_until(lambda: pager.states, "the page")
        jobs.wind_down(runtime())


@only_on("sqlite")
def test_any_exception_of_a_channel_means_try_again(app, clock):
    answers = [lambda: 1 / 0, lambda: "ok"]
    pager = Pager(lambda item, message: answers.pop(0)())
    queue("ada", channel="pager")
    send_due(pager)
    clock.advance(minutes=1)

    assert (send_due(pager), pager.states) == (1, ["waiting", "sent"])
