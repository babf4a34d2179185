"""The work of the mail's jobs and of the log, counted by the database rather than timed."""

from noticebar import notify, notify_many
from noticebar.core.runtime import runtime
from noticebar.deliveries import upkeep
from noticebar.deliveries.planning import queue_digests
from noticebar.outbox import store as outbox
from tests.support.apps import HELLO, recorded_statements
from tests.support.costs import work_of
from tests.support.mail import prefer, work, work_after

GROWING = ("notices", "digests", "deliveries", "history")


def background_work():
    work(), outbox.purge(), upkeep.purge()


def returning_rows(sql):
    return sql if sql.startswith("SELECT") or "RETURNING" in sql else sql + " RETURNING 1"


def cost_of(action):
    with recorded_statements() as statements:
        action()
    lookups = [
        (returning_rows(sql), values[0] if isinstance(values, list) else values)
        for sql, values in statements
        if sql.startswith(("SELECT", "UPDATE", "DELETE"))
        and any(f"noticebar_{table}" in sql for table in GROWING)
    ]
    assert lookups
    with runtime().database.write() as connection:
        connection.exec_driver_sql("SAVEPOINT replay")
        if connection.dialect.name == "postgresql":
            # Tables this small are cheap to scan. A scan that remains has no index to use.
            connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
        total = sum(work_of(connection, *each) for each in lookups)
        connection.exec_driver_sql("ROLLBACK TO replay")
    return total


def test_mailing_one_user_and_searching_the_log_cost_the_same_among_many(admin, clock, mail_server):
    def costs_with(user_id, others):
        notify_many(others, "message", HELLO, key="everyone")
        queue_digests()
        with runtime().database.write() as connection:
            if connection.dialect.name == "postgresql":
                connection.exec_driver_sql("ANALYZE")
        prefer(user_id, email="immediate")
        notify(user_id, "message", HELLO, group_key=user_id, dedupe_key=user_id)
        clock.advance(minutes=2)
        searches = [f"user={user_id}", f"key={user_id}", "key=everyone", ""]
        return [cost_of(background_work)] + [
            cost_of(lambda query=query: admin.page(f"/admin/log?{query}")) for query in searches
        ]

    few, many = costs_with("ada", range(100)), costs_with("grace", range(100, 1500))

    assert len(mail_server.mails()) == 2
    assert [more <= 1.3 * less + 20 for less, more in zip(few, many, strict=True)] == [True] * 5


def test_an_idle_site_takes_no_write_lock(app, clock):
    notify("ada", "message", HELLO)
    work_after(clock, days=1)
    notify("ada", "message", HELLO)
    work()

    with recorded_statements() as statements:
        background_work()
    assert {sql.split()[0] for sql, _ in statements} == {"SELECT"}
