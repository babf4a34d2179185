"""Hosts that call Noticebar in a transaction, in another thread, or just before they die."""

from contextlib import contextmanager

import sqlalchemy as sa

from noticebar.core.runtime import runtime
from noticebar.db import feed
from tests.support.apps import rows


def write(app):
    app.db.session.add(app.Record(text="work"))
    app.db.session.flush()


@contextmanager
def committed_by_a_caller_that_dies(app):
    write(app)
    yield
    # Commit beneath the session, whose listeners a killed process would never run.
    app.db.session.connection().connection.dbapi_connection.commit()
    app.db.session.rollback()


def in_context(app, function, *arguments, **options):
    with app.app_context():
        return function(*arguments, **options)


def waiting_for_locks():
    query = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
    with runtime().database.read() as connection:
        return connection.scalar(sa.text(f"{query} AND datname = current_database()"))


def is_disconnected(user_id):
    return any(row.disconnects for row in rows(feed.feed) if row.topic == feed.topic_of(user_id))
