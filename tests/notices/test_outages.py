"""With the database out of reach, a call gives up and says so. A hang fails by the test timeout."""

import os
import signal

import pytest
import sqlalchemy as sa

from noticebar import notify
from noticebar.core.runtime import runtime
from tests.support.apps import HELLO, Person
from tests.support.host import close_host, create_host

IMPATIENT = {"NOTICEBAR_DATABASE_WAIT_SECONDS": 0.2}
LOCKS = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "LOCK TABLE noticebar_notices"}


def test_a_locked_database_fails_the_call_and_the_next_one_works(make_app):
    app = make_app(**IMPATIENT)
    with app.db.engine.connect() as other:
        other.exec_driver_sql(LOCKS[other.dialect.name])
        alone = notify("ada", "message", HELLO)
        app.db.session.add(app.Record(text="work"))
        joined = notify("ada", "message", HELLO)
    app.db.session.commit()

    assert (alone.status, joined.status) == ("failed", "failed")
    assert "lock" in alone.reason
    assert app.db.session.scalar(sa.select(app.Record.text)) == "work"
    assert notify("ada", "message", HELLO).status == "created"


@pytest.fixture
def app_on_own_postgres(own_postgres):
    app = create_host(own_postgres.create_database(), TESTING=True, **IMPATIENT)
    with app.app_context():
        yield app
    close_host(app)


def test_a_stopped_postgres_fails_the_call_until_it_is_back(app_on_own_postgres, own_postgres):
    ada = Person(app_on_own_postgres, "ada")
    own_postgres.stop()

    assert notify(ada.id, "message", HELLO).status == "failed"
    assert ada.page().h1.text == "Host"
    own_postgres.start()
    assert notify(ada.id, "message", HELLO).status == "created"


def test_a_connection_that_was_cut_a_moment_ago_is_replaced_unseen(
    app_on_own_postgres, own_postgres
):
    with runtime().database.read() as connection:
        backend = connection.scalar(sa.text("SELECT pg_backend_pid()"))
    own_postgres.execute(f"SELECT pg_terminate_backend({backend}, 30000)")

    assert notify("ada", "message", HELLO).status == "created"


def test_a_frozen_postgres_fails_the_call(app_on_own_postgres, own_postgres):
    with runtime().database.read() as connection:
        backend = connection.scalar(sa.text("SELECT pg_backend_pid()"))
    postmaster = int((own_postgres.folder / "data/postmaster.pid").read_text().split()[0])
    try:
        for pid in (backend, postmaster):
            os.kill(pid, signal.SIGSTOP)
        assert notify("ada", "message", HELLO).status == "failed"
    finally:
        for pid in (backend, postmaster):
            os.kill(pid, signal.SIGCONT)
