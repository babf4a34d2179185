"""The old name of `store.queue_test`."""

from noticebar.core.runtime import runtime
from noticebar.outbox import store


def queue_test_mail(admin_id: str, address: str) -> None:
    with runtime().database.write() as connection:
        store.queue_test(connection, "email", admin_id, address)
