"""The host app, its people and its clock."""

import threading
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest
import sqlalchemy as sa
from bs4 import BeautifulSoup

from noticebar.core import clock as real_clock
from noticebar.core.runtime import runtime
from noticebar.db.dialects import Dialect
from noticebar.db.dialects.connections import WAIT
from noticebar.notices import inbox, listing, unread
from noticebar.notices.models import State
from tests.support.host import close_host, create_host
from tests.support.processes import BIN, clean_environment, free_port

HELLO = {"title": "Hello"}


@pytest.fixture
def make_app(database_url):
    """make_app(NOTICEBAR_…=…) gives a host on the test's database, with its context pushed."""
    with ExitStack() as stack:

        def make(**config):
            app = create_host(database_url, **{"TESTING": True, "WTF_CSRF_ENABLED": False} | config)
            stack.callback(close_host, app)
            stack.enter_context(app.app_context())
            return app

        yield make


@pytest.fixture
def app(make_app):
    return make_app()


@pytest.fixture
def serve_host(start_server, database_url, app):
    """serve_host(**settings) runs the host under gunicorn, on the same database as `app`."""

    def serve(*options, **settings):
        port = free_port()
        command = [BIN / "gunicorn", "-b", f"127.0.0.1:{port}", "--graceful-timeout", "1"]
        command += [*(options or ["-k", "gevent"]), "tests.support.host:create_host()"]
        env = clean_environment(database_url=database_url, **settings)
        return start_server(command, port, env=env)

    return serve


class Clock:
    def __init__(self):
        self.now = datetime(2031, 3, 4, 12, tzinfo=UTC)

    def advance(self, **span):
        self.now += timedelta(**span)

    def after(self, **span):
        return self.now + timedelta(**span)


@pytest.fixture
def clock():
    """Stands still until the test advances or sets it. Other processes do not see it."""
    frozen = Clock()
    with real_clock.read_from(lambda: frozen.now):
        yield frozen


class Person:
    def __init__(self, app, user_id):
        self.id = user_id
        self.client = app.test_client()
        with self.client.session_transaction() as session:
            session["user"] = user_id

    def notices(self, *states):
        with runtime().database.read() as connection:
            states = states or listing.LISTED_STATES
            page = listing.page(connection, self.id, real_clock.now(), states=states, size=1000)
        return page.notices

    def unread(self):
        return self.notices(State.UNREAD)

    def unread_count(self):
        with runtime().database.read() as connection:
            return unread.summary(connection, self.id, real_clock.now()).unread

    def read(self, notice_id):
        return inbox.read(self.id, notice_id)

    def dismiss(self, notice_id):
        return inbox.dismiss(self.id, notice_id)

    def page(self, path="/"):
        response = self.client.get(path)
        assert response.status_code == 200, response.status
        return html(response)


def html(response):
    return BeautifulSoup(response.text, "html.parser")


@pytest.fixture
def ada(app):
    return Person(app, "ada")


@pytest.fixture
def grace(app):
    return Person(app, "grace")


@pytest.fixture
def admin(app):
    return Person(app, "admin")


def connections_in_use():
    host, ours = runtime().db, runtime().database
    return host.engine.pool.checkedout() + ours.engine.pool.checkedout()


def rows(table):
    with runtime().database.read() as connection:
        return connection.execute(sa.select(table)).all()


@contextmanager
def recorded_statements():
    """The (statement, parameters) that every engine runs in the block, in a list."""
    statements = []
    # An earlier test's hub, jobs or requests may still be winding down.
    others = {each for each in threading.enumerate() if each.daemon} - {threading.current_thread()}

    run = Dialect.run

    def record(_connection, _cursor, statement, parameters, *_):
        if threading.current_thread() not in others:
            statements.append((statement, parameters))

    def record_and_run(dialect, connection, statement, parameters=()):
        # SQLAlchemy sees only those that run on a host's connection.
        if WAIT in connection.info:
            record(connection, None, statement, parameters)
        return run(dialect, connection, statement, parameters)

    sa.event.listen(sa.Engine, "before_cursor_execute", record)
    try:
        with patch.object(Dialect, "run", record_and_run):
            yield statements
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", record)
