"""The digests' background work."""

from noticebar.channels.email import planning, settling
from noticebar.channels.email.models import IS_OPEN, d
from noticebar.core.runtime import runtime
from noticebar.outbox import sending, started
from noticebar.outbox.setup import mail_setup


def queue_digests() -> None:
    # A process without the mail settings leaves everything as it is, for one that has them.
    if mail_setup(runtime().settings):
        settling.settle_leftovers()
        planning.plan(started.set_up_at())
        planning.queue_due()


def send_now(user_id: str) -> int:
    """Send a user's digests ahead of their time, and say how many mails this call sent.

    Their periods stay free for the regular ones.
    """
    queue_digests()
    with runtime().database.write() as connection:
        planning.queue(connection, d.user_id == user_id, IS_OPEN, period=None)
    return sending.send_due()
