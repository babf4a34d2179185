"""Speed without a clock: each hot path's number of queries, and plans with no scan."""

import itertools
import re
from datetime import timedelta

import psycopg
import pytest
import sqlalchemy as sa
from werkzeug.test import Client

from noticebar import Actor, mark_read, notify, notify_many, resolve, retract, unread_count, update
from noticebar.api import keys
from noticebar.broadcasts import user_tags
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.dialects import driver
from noticebar.live import state
from noticebar.notices import inbox
from noticebar.notices.models import NoticeRow, events, notices
from noticebar.notices.purge import purge
from noticebar.notices.scheduled import scheduled
from noticebar.notices.scheduled_work import send_due
from noticebar.overleaf.listener import overleaf_app
from noticebar.site.accounts.people import find_recipient
from tests.notices.callers import write
from tests.support.apps import HELLO, Person, recorded_statements
from tests.support.broadcasts import publish
from tests.support.databases import only_on

OVERLEAF_USER = "a" * 24
CROWD = [f"user-{number}" for number in range(5_000)]
#: The tables that grow with the number of notices or users, and are filled here.
LARGE = "noticebar_(notices|history|events|feed|unread_counts|scheduled|actors)"
GRACE = Actor("grace", "Grace")


def read_the_feed():
    with runtime().database.read() as connection:
        position = feed.position(connection)
        notify("grace", "message", HELLO)
        feed.changes_since(connection, position)


@pytest.fixture
def paths(site_app, join):
    """Each path, and how many queries it may make. A producer's first looks in the queue."""
    ada = join("ada")
    with site_app.app_context():
        bearer = {"Authorization": f"Bearer {keys.add('Tests')}"}
        for number in range(3):
            users = [*CROWD, "ada", OVERLEAF_USER]
            notify_many(users, "message", HELLO, key=f"k{number}", dedupe_key=f"e{number}")
        tomorrow = clock.now() + timedelta(days=1)
        for number in range(50):
            some, actor = [*CROWD[number::50], "ada"], Actor(number, "Al")
            notify_many(some, "message", HELLO, key=f"later{number}", actor=actor, send_at=tomorrow)
            notify_many(some, "message", HELLO, group_key="crowded", actor=actor)
        publish()
        recipient = find_recipient("ada")
        with runtime().database.read() as connection:
            if connection.dialect.name == "postgresql":
                connection.exec_driver_sql("ANALYZE")
    overleaf = Client(overleaf_app(site_app))
    local = {"environ_base": {"REMOTE_ADDR": "127.0.0.1"}}
    # The first visits put a CSRF token in the cookie, and record the key's use.
    ada.page(), ada.page(), ada.get("/api/v1/log", headers=bearer)
    # A tab says which language its page has.
    tab = {"X-Noticebar-Locale": "en"}
    etag = tab | {"If-None-Match": ada.get("/live", headers=tab).headers["ETag"]}
    notice = ada.notices()[0]

    def http(send, path, **options):
        def request():
            assert send(path, **options).status_code in (200, 201, 304)

        return request

    def call(function, *arguments, **options):
        def in_context():
            with site_app.test_request_context():
                function(*arguments, **options)

        return in_context

    body = {"user_id": "ada", "data": HELLO}
    return {
        "unchanged poll": (2, http(ada.get, "/live", headers=etag)),
        "dashboard": (6, http(ada.get, "/")),
        "centre": (6, http(ada.get, "/notifications/list")),
        "centre, one category": (5, http(ada.get, "/notifications/list?category=invitations")),
        "push": (2, call(state.own_regions, recipient)),
        "notify, then the feed": (5 + 3, call(read_the_feed)),
        "Overleaf list": (1, http(overleaf.get, f"/user/{OVERLEAF_USER}", **local)),
        "API page": (3, http(ada.get, "/api/v1/users/ada/notices", headers=bearer)),
        "API post": (6, http(ada.client.post, "/api/v1/notices", json=body, headers=bearer)),
        "notify": (5, call(notify, "ada", "message", HELLO)),
        "notify_many": (5, call(notify_many, CROWD[:50], "message", HELLO)),
        "key": (6, call(notify, "ada", "message", HELLO, key="k0", force=True)),
        "group": (7, call(notify, "ada", "message", HELLO, group_key="g", dedupe_key="new")),
        "dismiss": (7, call(inbox.dismiss, "ada", notice.id)),
        "mark_read": (5, call(mark_read, "ada", group_key="g")),
        "resolve": (8, call(resolve, "k1", user_id="ada")),
        "retract": (6, call(retract, "k0", user_id="ada")),
        "group, with an actor": (
            9,
            call(notify, "ada", "message", HELLO, group_key="a", actor=GRACE),
        ),
        "retract an actor": (8, call(retract, group_key="crowded", actor_id=49, user_id="ada")),
        "schedule": (4, call(notify, "ada", "message", HELLO, key="soon", send_at=tomorrow)),
        "move": (
            5,
            call(notify, "ada", "message", HELLO, key="soon", send_at=tomorrow, force=True),
        ),
        "cancel": (10, call(resolve, "soon", user_id="ada")),
        "nothing is due": (1, call(send_due)),
        "update": (5, call(update, "k2", HELLO, user_id="ada")),
        "unread_count": (1, call(unread_count, "ada")),
        "read all": (6, call(inbox.read_all, "ada")),
        "idle purge": (4, call(purge)),
    }


def scans(connection, statement, parameters):
    if connection.dialect.name == "sqlite":
        plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)
        return [row.detail for row in plan if re.match(f"SCAN {LARGE}", row.detail)]
    plan = connection.exec_driver_sql(f"EXPLAIN {statement}", parameters).scalars()
    return [line for line in plan if re.search(f"Seq Scan on {LARGE}", line)]


def test_each_hot_path_makes_few_queries_and_scans_no_large_table(site_app, paths):
    counts, scanning = {}, {}
    for name, (_, run) in paths.items():
        with recorded_statements() as statements:
            run()
        queries = [
            each for each in statements if not each[0].startswith(("BEGIN", "SET ", "COMMIT"))
        ]
        counts[name] = len(queries)
        with site_app.extensions["noticebar"].database.read() as connection:
            scanning[name] = [scan for query in queries for scan in scans(connection, *query)]

    assert counts == {name: allowed for name, (allowed, _) in paths.items()}
    # The purge reads the log from its oldest line, and stops after one batch.
    scanning["idle purge"] = [scan for scan in scanning["idle purge"] if "history" not in scan]
    assert {name: found for name, found in scanning.items() if found} == {}


@pytest.mark.parametrize(("unread", "allowed"), [(0, 1), (3, 2)])
def test_a_hosts_page_makes_one_query_and_a_second_for_notices(app, unread, allowed):
    ada = Person(app, "ada")
    user_tags.save("ada", ["org:acme"])
    publish(tags=["org:acme"])
    for _ in range(unread):
        notify("ada", "message", HELLO)
    ada.page()

    with recorded_statements() as statements:
        page = ada.page()

    assert (len(page.select("[data-notice]")), len(page.select("[data-broadcast]"))) == (unread, 1)
    assert len(statements) == allowed


def test_a_call_in_a_hosts_transaction_reads_nothing_back_from_the_queue(app):
    write(app), notify("ada", "message", HELLO), app.db.session.commit()
    write(app)
    with recorded_statements() as joined:
        notify("ada", "message", HELLO)
    with recorded_statements() as applied:
        app.db.session.commit()

    # A savepoint and two inserts. On PostgreSQL, settings are also swapped and put back.
    assert len(joined) == (4 if app.db.engine.name == "sqlite" else 6)
    # Those of a direct call, a claim and a delete.
    assert len([sql for sql, _ in applied if not sql.startswith(("BEGIN", "COMMIT"))]) == 5 + 2


def test_a_large_batch_costs_each_slice_three_statements_for_the_queue(app):
    notify("ada", "message", HELLO)
    with recorded_statements() as statements:
        notify_many(CROWD[:3_000], "message", HELLO)

    queries = [sql for sql, _ in statements if not sql.startswith(("BEGIN", "COMMIT"))]
    assert len(queries) == 2 + 3 * (5 + 3) + 1


def make_busy(connection, user_id):
    """Give the user a copy of one notice of everybody's, without its key."""
    columns = {column.name: column for column in notices.c if column.name != "serial"} | {
        "id": sa.func.substr(sa.func.md5(NoticeRow.id + user_id), 1, 24),
        "user_id": sa.literal(user_id),
        "version": NoticeRow.serial,
        "key": sa.null(),
    }
    source = sa.select(*columns.values()).where(
        NoticeRow.user_id.startswith("user-"), NoticeRow.key == "k0"
    )
    connection.execute(notices.insert().from_select(list(columns), source))


def most_rows_read(node):
    rows = node["Actual Rows"] + node.get("Rows Removed by Filter", 0)
    return max([rows * node["Actual Loops"], *map(most_rows_read, node.get("Plans", []))])


def plan_for_any_arguments(connection, sql, arguments):
    """The plan that the server may keep for a prepared statement, as it runs with these."""
    numbers = itertools.count(1)
    with psycopg.ClientCursor(driver(connection)) as cursor:
        cursor.execute("SET plan_cache_mode = force_generic_plan")
        cursor.execute("PREPARE kept AS " + re.sub("%s", lambda _: f"${next(numbers)}", sql))
        places = ", ".join(["%s"] * len(arguments))
        cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) EXECUTE kept({places})", arguments)
        ((result,),) = cursor.fetchone()
        cursor.execute("DEALLOCATE kept; RESET plan_cache_mode")
    return result["Plan"]


@only_on("postgres")
def test_no_path_reads_all_the_notices_of_a_user_who_has_very_many(site_app, paths):
    """PostgreSQL plans by each value's statistics, so such a user gets plans of their own."""
    database = site_app.extensions["noticebar"].database
    with database.write(wait=60) as connection:
        make_busy(connection, "ada"), make_busy(connection, OVERLEAF_USER)
        connection.exec_driver_sql("ANALYZE")

    read, expected = {}, {}
    for name in [name for name in paths if name not in ("read all", "idle purge")]:
        with recorded_statements() as statements:
            paths[name][1]()
        for sql, arguments in statements:
            if sql.startswith(("SELECT", "UPDATE", "DELETE")):
                with database.read() as connection:
                    explain = f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}"
                    (result,) = connection.exec_driver_sql(explain, arguments).scalar()
                    if isinstance(arguments, tuple) and arguments:
                        kept = plan_for_any_arguments(connection, sql, arguments)
                        read[name, "kept", sql] = most_rows_read(kept)
                read[name, sql] = most_rows_read(result["Plan"])
                expected[name] = result["Plan"]["Plan Rows"]

    assert {query: rows for query, rows in read.items() if rows > 100} == {}
    # It has no LIMIT, so a plan that expects thousands of rows turns into a scan on a large table.
    assert expected["Overleaf list"] < 100


@only_on("postgres")
def test_no_call_reads_a_crowds_rows_that_the_statistics_know_nothing_of(app):
    """The next ANALYZE waits until a tenth of the table has changed."""
    database, tomorrow = runtime().database, clock.now() + timedelta(days=1)
    notify_many(CROWD, "message", HELLO)
    notify_many(CROWD, "message", HELLO, key="later", send_at=tomorrow)
    with database.write(wait=60) as connection:
        # Every key that they do know is rare, and the index of expiry is no short cut.
        for table in (notices, scheduled):
            connection.execute(table.update().values(key=table.c.user_id))
        connection.execute(notices.update().values(expires_at=clock.now()))
        connection.exec_driver_sql("ANALYZE")
        for table in (notices, events, scheduled):
            connection.exec_driver_sql(f"ALTER TABLE {table.name} SET (autovacuum_enabled = off)")
    calls = [
        {"group_key": "g"},
        {"group_key": "a", "actor": GRACE},
        {"key": "k"},
        {"key": "ends", "expires_at": tomorrow, "force": True},
        {"key": "soon", "send_at": tomorrow, "force": True},
        {"dedupe_key": "d", "send_at": tomorrow, "force": True},
    ]
    for options in calls:
        notify_many(CROWD[:400], "message", HELLO, **options)

    with recorded_statements() as statements:
        for options in calls:
            notify(CROWD[0], "message", HELLO, **options)
    read = {}
    for sql, arguments in statements:
        if sql.startswith(("SELECT", "UPDATE", "DELETE")):
            with database.write() as connection:
                # These tables are so small that a scan would be a fair choice.
                connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
                explain = f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}"
                (result,) = connection.exec_driver_sql(explain, arguments).scalar()
                read[sql] = most_rows_read(result["Plan"])

    assert {sql: rows for sql, rows in read.items() if rows > 100} == {}
