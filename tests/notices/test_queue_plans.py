"""PostgreSQL's statistics lag behind a large call, yet a slice must read only its users' rows."""

import pytest

from noticebar import notify_many
from noticebar.core.runtime import runtime
from noticebar.notices import pending, pending_rows
from noticebar.notices.key_commands import Resolve, Retract, Update
from tests.support.apps import HELLO
from tests.support.databases import only_on

pytestmark = only_on("postgres")
CROWD = [f"user-{number}" for number in range(3_000)]
ROWS_READ = (
    "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class "
    "WHERE relname ~ '^noticebar_(queue_users|notices)'"
)


@pytest.mark.parametrize("statistics", [None, "ANALYZE", "VACUUM ANALYZE"])
def test_a_slice_reads_no_rows_of_the_calls_other_users(app, statistics):
    database = runtime().database
    notify_many(CROWD, "message", HELLO, key="old")
    if statistics:
        with database.read() as connection:
            connection.exec_driver_sql(statistics)
    notify_many(CROWD, "message", HELLO, key="new")

    for number, (command_type, more) in enumerate(
        [(Update, {"data": HELLO}), (Resolve, {}), (Retract, {})]
    ):
        queued = pending_rows.add_in_steps(command_type(key="new", all_users=True, **more))
        next(pending_rows.users_of(queued))
        some = CROWD[number::1_000]
        with database.write() as connection:
            connection.exec_driver_sql("DISCARD PLANS")
            before = connection.exec_driver_sql(ROWS_READ).scalar()
            assert pending.users_behind(connection, some) == set(some)
            assert pending._apply_slice(queued, some, connection) == 3
            assert connection.exec_driver_sql(ROWS_READ).scalar() - before < 100, command_type
