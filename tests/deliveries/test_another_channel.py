"""All that a second channel takes: one class, and its place in a list."""

from contextlib import nullcontext
from typing import NamedTuple

import pytest

from noticebar import notify, resolve
from noticebar.core import jobs
from noticebar.core.runtime import runtime
from noticebar.deliveries.channel import DigestChannel
from noticebar.deliveries.wiring import slice_for
from noticebar.notices.history import history
from noticebar.outbox.channel import Deferred
from noticebar.preferences import store
from tests.support.apps import HELLO, rows
from tests.support.mail import prefer, work_after


class Page(NamedTuple):
    to: str
    text: str


class Pager(DigestChannel):
    name = label = "pager"

    def __init__(self):
        self.attempts, self.received, self.is_busy = [], [], False

    def address_of(self, user_id, profile):
        return f"#{user_id}"

    def compose(self, contents):
        title = contents.listed[0].notice.data["title"]
        return Page(contents.address, f"{title} ({contents.total})")

    def test_message(self, address):
        return Page(address, "Test")

    def connect(self):
        return nullcontext(self.send)

    def send(self, item, page):
        self.attempts.append(item.id)
        if self.is_busy:
            raise Deferred("busy")
        self.received.append(page)
        return "beeped"


@pytest.fixture
def pager():
    return Pager()


@pytest.fixture
def wait(mailing_app, pager, clock):
    """wait(seconds=…) runs the pager's jobs before and after that time."""
    added = slice_for([pager])
    added.set_up(runtime())

    def wait(**span):
        for step in ({}, span):
            clock.advance(**step)
            assert all(jobs.run_once(runtime(), job) for job in added.jobs)

    return wait


def outcomes():
    return [row.outcome for row in rows(history)]


def test_a_burst_is_one_message_which_the_outbox_tries_again(wait, pager):
    notify("ada", "message", HELLO), notify("ada", "message", {"title": "Again"})
    pager.is_busy = True
    wait(seconds=19)
    assert pager.attempts == []

    wait(seconds=1)
    pager.is_busy = False
    wait(minutes=1), wait(hours=2)
    assert pager.received == [Page("#ada", "Again (2)")]
    assert pager.attempts == [pager.attempts[0]] * 2
    assert outcomes()[2:] == ["send_deferred"] * 2 + ["sent"] * 2


def test_each_channel_keeps_its_own_time_and_one_resolve_stops_them_all(
    wait, pager, clock, mail_server
):
    notify("ada", "message", HELLO), notify("ada", "message", {"title": "Over"}, key="over")
    wait(seconds=1)
    resolve("over", user_id="ada")
    wait(minutes=1)
    assert (pager.received, mail_server.subjects()) == ([Page("#ada", "Hello (1)")], [])

    work_after(clock, days=1), wait()
    assert (len(pager.received), mail_server.subjects()) == (1, ["Hello"])


def test_it_follows_the_in_app_choice_until_the_user_makes_one_for_it(wait, pager, clock):
    for user_id in ("ada", "grace"):
        prefer(user_id, in_app=False, email="off")
    with store.changing("grace") as connection:
        store.choose(connection, "grace", "general", "pager", True)

    sent = [notify(user_id, "message", HELLO).status for user_id in ("ada", "grace")]
    wait(minutes=1)
    assert (sent, [page.to for page in pager.received]) == (["muted", "created"], ["#grace"])
    assert (work_after(clock, days=1), "not_mailed" in outcomes()) == (0, False)


def test_a_new_channel_sends_no_backlog(mailing_app, pager, clock, request):
    notify("ada", "message", HELLO)
    clock.advance(minutes=1)
    request.getfixturevalue("wait")(minutes=1)

    assert (pager.received, work_after(clock, days=1)) == ([], 1)
