"""Mail that an earlier release left in the outbox."""

from datetime import timedelta

import sqlalchemy as sa

from noticebar.core.clock import to_microseconds
from noticebar.core.runtime import runtime
from noticebar.outbox import store
from tests.outbox.greetings import status
from tests.stored.record import SECRET_KEY, THEN
from tests.stored.test_stored_data import load
from tests.support.mail import send_mail

_OLD_ROW = sa.text(
    "INSERT INTO noticebar_outbox (id, user_id, purpose, state, address, content, queued_at, "
    "due_at, claim, attempts, attempted_at) VALUES (:id, 'admin', 'test mail', :state, "
    ":to, '{}', :now, :due_at, :claim, 1, :now)"
)


def test_waiting_leased_and_failed_mail_and_a_pause_survive_the_upgrade(
    database_url, make_site_app, mail_server, clock
):
    load(database_url, "0005-0001")
    clock.now = THEN + timedelta(hours=1)
    now, lease_ends = to_microseconds(clock.now), to_microseconds(clock.now + store.LEASE)
    with sa.create_engine(database_url, poolclass=sa.NullPool).begin() as connection:
        for row in [
            {"id": "leased", "state": "waiting", "due_at": lease_ends, "claim": "theirs"},
            {"id": "failed", "state": "failed", "due_at": None, "claim": None},
        ]:
            connection.execute(_OLD_ROW, row | {"now": now, "to": f"{row['id']}@example.org"})
        connection.exec_driver_sql(
            "UPDATE noticebar_outbox_state SET paused = TRUE, trouble = 'Wrong password', "
            f"trouble_since = {now}, next_try_at = {now}"
        )

    with make_site_app(NOTICEBAR_SECRET_KEY=SECRET_KEY, **mail_server.config()).app_context():
        assert (status().waiting, status().failed, status().trouble) == (2, 1, "Wrong password")
        sent = [send_mail()]
        clock.now += store.LEASE
        sent.append(send_mail())
        with runtime().database.write() as connection:
            store.retry(connection)
        assert [*sent, send_mail(), send_mail()] == [1, 1, 1, 0]

    assert mail_server.recipients == [
        f"{each}@example.org" for each in ("admin", "leased", "failed")
    ]
