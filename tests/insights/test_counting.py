import json
import subprocess
import sys
from contextlib import ExitStack

import sqlalchemy as sa

from noticebar import erase_user, notify, notify_many
from noticebar.core.runtime import runtime
from noticebar.db import migrate
from noticebar.db.database import opened
from noticebar.db.tables import metadata
from noticebar.insights.counting import add_up, totals
from noticebar.notices import history
from noticebar.notices.history_readers import readers
from noticebar.notices.purge import purge
from noticebar.operations.copying import Schema, copy
from tests.support.apps import HELLO, recorded_statements, rows
from tests.support.databases import only_on
from tests.support.host import close_host, create_host
from tests.support.processes import ROOT, clean_environment, wait_until

LINE = ("ada", None, "message", None, None)
WORKER = """
import sys, threading
from noticebar.insights.counting import add_up
from tests.support.host import create_host

stop = threading.Thread(target=sys.stdin.read)
stop.start()
with create_host().app_context():
    print("ready", flush=True)
    while stop.is_alive():
        add_up()
        stop.join(0.002)
"""


def sent():
    return sum(row.total for row in rows(totals) if row.figure == "sent")


def sent_after_adding_up():
    add_up()
    return sent()


def test_the_totals_name_no_user_and_outlast_the_user_and_the_log(clock, app):
    notify_many(["ada", "grace"], "message", HELLO), add_up()
    erase_user("ada")
    notify("grace", "message", HELLO)
    clock.advance(days=400)
    purge()

    assert (rows(history.history), sent_after_adding_up()) == ([], 3)
    assert "ada" not in str([rows(totals), rows(readers)])


def test_a_line_counts_that_takes_the_serial_of_a_deleted_one(app):
    notify("grace", "message", HELLO), notify("ada", "message", HELLO), add_up()
    erase_user("ada")
    notify("grace", "message", HELLO)

    assert (sent_after_adding_up(), sent_after_adding_up()) == (3, 3)


@only_on("postgres")
def test_lines_that_are_committed_out_of_order_count_once(clock, app):
    with ExitStack() as stack:
        writers = [stack.enter_context(runtime().database.engine.connect()) for _ in range(4)]
        for writer, size in zip(writers, [1_500, 10, 100, 1], strict=True):
            writer.exec_driver_sql("BEGIN")
            history.record(writer, [LINE] * size, "created")
        writers[3].commit()
        assert sent_after_adding_up() == 1
        writers[1].commit(), writers[2].rollback()
        assert sent_after_adding_up() == 11
        clock.advance(hours=2)
        add_up(), writers[0].commit()
        assert (sent_after_adding_up(), sent_after_adding_up()) == (1_511, 1_511)

    assert [gap[:2] for gap in json.loads(rows(readers)[0].gaps)] == [[1_511, 1_610]]
    clock.advance(days=1)
    assert (sent_after_adding_up(), rows(readers)[0].gaps) == (1_511, "[]")


def test_racing_workers_count_each_line_once(app, database_url):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": ROOT}
    env = clean_environment(database_url=database_url, database_wait_seconds=60)
    with ExitStack() as stack:
        workers = [
            stack.enter_context(
                subprocess.Popen([sys.executable, "-c", WORKER], env=env, **options)
            )
            for _ in range(3)
        ]
        assert [worker.stdout.readline() for worker in workers] == [b"ready\n"] * 3
        for _ in range(40):
            with runtime().database.write(wait=60) as connection:
                history.record(connection, [LINE] * 50, "created")
        wait_until(lambda: sent() >= 2_000, "the workers to add it all up")

    assert ([worker.returncode for worker in workers], sent()) == ([0, 0, 0], 2_000)


def test_an_idle_site_takes_no_write_lock(app):
    notify("ada", "message", HELLO), add_up()
    with recorded_statements() as statements:
        add_up()

    assert {text.split()[0] for text, _ in statements} == {"SELECT"}


@only_on("postgres")
def test_a_copy_counts_the_lines_that_come_after_it(app, sqlite_url):
    notify("grace", "message", HELLO), notify("ada", "message", HELLO), add_up()
    erase_user("ada")
    with opened(sa.make_url(sqlite_url), 60) as target:
        copy(runtime().database, target, Schema([migrate.NOTICEBAR], [metadata]), lambda *_: None)

    with create_host(sqlite_url).app_context() as context:
        notify("grace", "message", HELLO)
        assert sent_after_adding_up() == 3
    close_host(context.app)
