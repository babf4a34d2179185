"""A second channel, whose sending a test supplies."""

from contextlib import nullcontext
from typing import NamedTuple

from noticebar.outbox.channel import Channel, SetupRefused


class Page(NamedTuple):
    to: str


class Pager(Channel):
    name = "pager"

    def __init__(self, send):
        self.send, self.states = send, []

    def render(self, item):
        return Page(item.user_id)

    def test_message(self, item):
        return Page(item.address)

    def connect(self):
        return nullcontext(self.send)

    def record(self, connection, item, state, answer):
        self.states.append(state)


def refuse_the_account(item, message):
    raise SetupRefused("The token has expired.")
