"""A host's own channel that keeps what it is given, and misbehaves on request."""

import pytest

from noticebar.channels.own import OwnChannel
from noticebar.core.runtime import runtime
from noticebar.deliveries.channel import channels, register
from noticebar.deliveries.planning import queue_digests
from noticebar.outbox.sending import send_due


class Pager:
    def __init__(self):
        self.attempts, self.received = [], []
        #: By user id, or "*" for all: a function to call before a message is taken.
        self.first = {}
        self.channel = OwnChannel("pager", "Pager", self.send)

    def send(self, recipient, message):
        self.attempts.append(message)
        self.first.get(recipient.id, self.first.get("*", lambda: None))()
        self.received.append(message)

    def titles(self):
        return [message.title for message in self.received]

    def users(self):
        return sorted(message.recipient.id for message in self.received)


def add_pager():
    pager = Pager()
    register(runtime(), pager.channel)
    return pager


@pytest.fixture
def pager(app, clock):
    return add_pager()


@pytest.fixture
def let_pass(clock):
    """let_pass(seconds=…) runs every channel's background work before and after that time."""

    def let_pass(**span):
        for step in ({}, span):
            clock.advance(**step)
            with runtime().app.app_context():
                queue_digests()
                for channel in channels().values():
                    send_due(channel)

    return let_pass
