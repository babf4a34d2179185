import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from noticebar import notify, notify_many
from noticebar.core.runtime import runtime
from noticebar.extension.background import jobs_of
from noticebar.operations import wal
from tests.support.apps import HELLO
from tests.support.databases import only_on

pytestmark = only_on("sqlite")
LARGE = 10_000_000


def size_of_the_log():
    return Path(f"{runtime().database.file}-wal").stat().st_size


@pytest.fixture
def another():
    """another() is a connection that waits for no lock."""
    return lambda: closing(
        sqlite3.connect(runtime().database.file, timeout=0, isolation_level=None)
    )


def let_the_log_grow(another):
    with another() as reader:
        reader.execute("PRAGMA journal_mode=WAL").fetchall()
        # No part of the log is used again while somebody reads.
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM noticebar_feed").fetchall()
        notify_many(range(200), "message", {"title": "x" * 60_000})
    assert size_of_the_log() > LARGE


@pytest.mark.parametrize("which", ["app", "site_app"])
def test_the_log_shrinks_back_after_a_large_call(which, request, database_url, another):
    with request.getfixturevalue(which).app_context():
        let_the_log_grow(another)

        (job,) = [job for job in jobs_of(runtime()) if job.name == "wal"]
        job.run()

        assert size_of_the_log() == 0
        with another() as connection:
            assert connection.execute("SELECT count(*) FROM noticebar_notices").fetchone() == (200,)


@pytest.mark.parametrize("begin", ["BEGIN", "BEGIN IMMEDIATE"])
def test_a_log_that_is_in_use_is_left_for_the_next_turn(app, another, begin):
    let_the_log_grow(another)

    with another() as connection:
        connection.execute(begin)
        connection.execute("SELECT * FROM noticebar_feed").fetchall()
        wal.shrink()
        assert size_of_the_log() > LARGE
    wal.shrink()

    assert size_of_the_log() == 0


def test_a_log_of_the_usual_size_is_kept_for_reuse(app, another):
    with another() as connection:
        connection.execute("PRAGMA journal_mode=WAL").fetchall()
    notify("ada", "message", HELLO)

    wal.shrink()

    assert size_of_the_log() > 0


@pytest.mark.parametrize(
    "choice", ["wal_autocheckpoint=0", "wal_autocheckpoint=10000", "journal_size_limit=64000000"]
)
def test_a_host_that_chose_a_larger_log_keeps_it(app, another, choice):
    sa.event.listen(app.db.engine, "connect", lambda raw, _: raw.execute(f"PRAGMA {choice}"))
    runtime().database.close()
    let_the_log_grow(another)

    wal.shrink()

    assert size_of_the_log() > LARGE
