"""A mail channel with nothing behind it: each user is greeted at example.org."""

from noticebar.core.runtime import runtime
from noticebar.outbox import sending, store
from noticebar.outbox.message import Message
from noticebar.outbox.smtp import SmtpChannel
from noticebar.outbox.status import channel_status

UNHEARD_OF = "550 Ask our sales team"


class Greetings(SmtpChannel):
    def render(self, item):
        return Message(f"{item.user_id}@example.org", "Hi", item.content)

    def record(self, connection, item, state, answer):
        pass


def queue(*names, channel="email"):
    with runtime().database.write() as connection:
        for name in names:
            store.queue(connection, channel, name, "greeting", content="Hello")


def send_due(channel=None):
    return sending.send_due(channel or Greetings())


def send_after(clock, **span):
    clock.advance(**span)
    return send_due()


def status(channel="email"):
    with runtime().database.read() as connection:
        return channel_status(connection, channel)


def names(count, stem="user"):
    return [f"{stem}{number}" for number in range(count)]


def arrived(mail_server):
    return sorted(mail.to.partition("@")[0] for mail in mail_server.mails())
