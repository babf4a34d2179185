"""The test mail that an admin sends to see that mail works."""

from noticebar.core.runtime import runtime
from noticebar.outbox import health, outbox
from noticebar.outbox.message import Message
from noticebar.outbox.setup import site_url

PURPOSE = "test mail"
CALLBACKS = outbox.Callbacks(rebuild=lambda mail: mail.message or _message(mail.address or ""))


def queue_test_mail(admin_id: str, address: str) -> None:
    with runtime().database.write() as connection:
        health.try_now(connection)
        outbox.queue(connection, PURPOSE, admin_id, _message(address), urgent=True)


def _message(address: str) -> Message:
    return Message(
        to=address,
        subject="Test mail from Noticebar",
        text=(
            "An admin sent this from the delivery log, and it arrived: mail works.\n\n"
            f"Links in mail lead to {site_url(runtime().settings)}/\n"
            "If that is not the site, correct NOTICEBAR_PUBLIC_URL.\n"
        ),
    )
