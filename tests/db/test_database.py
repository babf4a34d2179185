import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from noticebar import notify
from noticebar.core.runtime import runtime
from noticebar.db.dialects import sqlite_engine
from noticebar.db.feed import feed
from tests.support.apps import HELLO, rows
from tests.support.databases import only_on
from tests.support.processes import wait_until

pytestmark = only_on("sqlite")


def test_a_failed_write_leaves_nothing_to_the_next_use(app):
    with suppress(KeyboardInterrupt), runtime().database.write() as connection:
        connection.execute(feed.delete())
        raise KeyboardInterrupt

    assert len(rows(feed)) == 1
    assert notify("ada", "message", HELLO).status == "created"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_inherits_no_open_file_of_ours(app):
    notify("ada", "message", HELLO)
    app.db.engine.dispose()

    if (child := os.fork()) == 0:
        verdict = 1
        try:
            files = [file.path for file in psutil.Process().open_files()]
            assert app.db.engine.url.database not in files
            assert notify("ada", "message", HELLO).status == "created"
            verdict = 0
        finally:
            os._exit(verdict)

    assert os.waitpid(child, 0)[1] == 0


def test_closing_the_database_closes_its_file(app):
    database = runtime().database
    with database.read() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode=WAL").all()
    notify("ada", "message", HELLO)
    log = Path(f"{database.engine.url.database}-wal")
    assert log.exists()

    app.db.engine.dispose()
    database.close()
    assert not log.exists()


def test_writers_get_the_lock_in_the_order_in_which_they_asked(app):
    database, served, writers = runtime().database, [], []

    def write(number):
        with database.write(wait=60):
            served.append(number)

    with ThreadPoolExecutor(12) as threads, database.write() as holder:
        line = holder.info[sqlite_engine._LINES][os.getpid()]
        for number in range(12):
            writers.append(threads.submit(write, number))
            wait_until(lambda: len(line) == len(writers))

    assert served == list(range(12))
