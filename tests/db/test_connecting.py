"""Noticebar connects as its host does."""

import os
import signal
import sqlite3
from contextlib import ExitStack

import psycopg
import pytest
import sqlalchemy as sa
from flask import Flask, g
from flask_sqlalchemy import SQLAlchemy

from noticebar import Noticebar, notify
from noticebar.core import clock
from noticebar.core.runtime import runtime
from noticebar.core.settings import SetupError
from noticebar.db import feed, migrate
from noticebar.db.dialects import lock_was_refused, postgres_watchdog
from noticebar.db.failures import reason_of
from noticebar.notices import unread
from tests.support.apps import HELLO
from tests.support.host import close_host
from tests.support.processes import wait_until

with_each_driver = pytest.mark.parametrize("driver", ["psycopg", "psycopg2", "pg8000"])


@pytest.fixture
def host():
    """host(url, **engine_options) gives its `db`. Nothing has connected yet."""
    with ExitStack() as stack:

        def make(url, driver=None, wait=60, **options):
            app = Flask("host")
            app.config.update(
                SECRET_KEY="host",
                SQLALCHEMY_DATABASE_URI=url.replace("psycopg", driver or "psycopg"),
                SQLALCHEMY_ENGINE_OPTIONS=options,
                NOTICEBAR_DATABASE_WAIT_SECONDS=wait,
            )
            app.db = db = SQLAlchemy(app)
            db.Table("orders", sa.Column("id", sa.Integer))
            Noticebar(app, db)
            stack.callback(close_host, app)
            stack.enter_context(app.app_context())
            return db

        yield make


def connect_to(url, **options):
    return psycopg.connect(url.replace("+psycopg", ""), **options)


@pytest.fixture
def server(postgres_url):
    with connect_to(postgres_url, autocommit=True) as connection:
        connection.execute('CREATE SCHEMA "Shop"')
        yield connection


def schemas_with_notices(server):
    query = "SELECT schemaname FROM pg_tables WHERE tablename = 'noticebar_notices'"
    return [schema for (schema,) in server.execute(query)]


def install(db):
    migrate.upgrade(runtime().database, migrate.NOTICEBAR)
    db.create_all()


def unread_count():
    with runtime().database.read() as connection:
        return unread.summary(connection, "ada", clock.now()).unread


def notify_in_a_transaction(db):
    db.session.execute(db.metadata.tables["orders"].insert().values(id=1))
    assert notify("ada", "message", HELLO).status == "queued"


def works_alone_and_in_a_transaction(db):
    install(db)
    assert notify("ada", "message", HELLO, group_key="news").status == "created"
    notify_in_a_transaction(db)
    db.session.rollback()
    notify_in_a_transaction(db)
    db.session.commit()
    return unread_count() == 2


def enter_the_shop(raw, *_):
    raw.cursor().execute('SET search_path = "Shop"')
    raw.commit()


@with_each_driver
def test_a_search_path_from_a_connect_event_holds(host, postgres_url, server, driver):
    db = host(postgres_url, driver)
    sa.event.listen(db.engine, "connect", enter_the_shop)

    assert works_alone_and_in_a_transaction(db)
    assert schemas_with_notices(server) == ["Shop"]


@with_each_driver
def test_an_engines_schema_translate_map_holds(host, postgres_url, server, driver):
    db = host(postgres_url, driver, execution_options={"schema_translate_map": {None: "Shop"}})

    assert works_alone_and_in_a_transaction(db)
    assert schemas_with_notices(server) == ["Shop"]


@pytest.mark.parametrize("way", ["map", "statement", "checkout"])
def test_a_schema_for_each_tenant_leaves_noticebar_in_its_own(host, postgres_url, server, way):
    db = host(postgres_url)
    sa.event.listen(db.engine, "checkout", lambda raw, *_: g.get("shop") and enter_the_shop(raw))
    install(db)
    server.execute('ALTER TABLE orders SET SCHEMA "Shop"')
    runtime().database.close()
    g.shop = way == "checkout"
    if way == "map":
        db.session.connection(execution_options={"schema_translate_map": {None: "Shop"}})
    if way == "statement":
        db.session.execute(sa.text('SET LOCAL search_path = "Shop"'))

    notify_in_a_transaction(db)
    notify_in_a_transaction(db)
    db.session.commit()

    assert (unread_count(), schemas_with_notices(server)) == (2, ["public"])


def test_a_creator_makes_the_connections(host, postgres_url):
    db = host("postgresql+psycopg://", creator=lambda: connect_to(postgres_url))

    assert works_alone_and_in_a_transaction(db)


def test_a_creator_chooses_the_sqlite_file(host, tmp_path):
    def creator():
        return sqlite3.connect(tmp_path / "real.db")

    db = host(f"sqlite:///{tmp_path}/unused.db", creator=creator, poolclass=sa.NullPool)

    assert works_alone_and_in_a_transaction(db)
    assert not (tmp_path / "unused.db").exists()


def test_do_connect_supplies_what_the_url_lacks(host, postgres_url):
    db = host(postgres_url.replace("postgres@", "nobody@"))
    sa.event.listen(db.engine, "do_connect", lambda *given: given[3].update(user="postgres"))

    assert works_alone_and_in_a_transaction(db)


def test_pg8000_gets_its_own_connect_args(host, postgres_url):
    db = host(postgres_url, "pg8000", connect_args={"timeout": 30, "tcp_keepalive": True})

    assert works_alone_and_in_a_transaction(db)


@with_each_driver
def test_a_host_in_autocommit_keeps_what_it_commits(host, postgres_url, driver):
    db = host(postgres_url, driver, isolation_level="AUTOCOMMIT")
    install(db)
    for end in (db.session.commit, db.session.rollback, db.session.commit):
        db.session.begin()
        notify_in_a_transaction(db)
        notify_in_a_transaction(db)
        end()

    assert unread_count() == 4


def test_a_host_whose_pool_is_used_up_does_not_keep_noticebar_from_connecting(host, database_url):
    db = host(database_url, pool_size=1, max_overflow=0)
    install(db)
    runtime().database.close()

    with db.engine.connect():
        assert notify("ada", "message", HELLO).status == "created"


@with_each_driver
def test_a_refused_lock_is_recognised_and_told_in_plain_words(host, postgres_url, driver):
    install(host(postgres_url, driver))
    database = runtime().database
    with database.write() as holder:
        feed.lock_users(holder, ["ada"])
        with pytest.raises(sa.exc.DBAPIError) as refusal, database.write(lock_wait=0.01) as other:
            feed.lock_users(other, ["ada"])

    assert lock_was_refused(refusal.value)
    assert reason_of(refusal.value) == "canceling statement due to lock timeout"


@with_each_driver
def test_a_server_that_falls_silent_in_a_transaction_fails_it(
    host, postgres_url, driver, monkeypatch
):
    install(host(postgres_url, driver, wait=0.5))
    with ExitStack() as stack:
        stack.callback(lambda: os.kill(backend, signal.SIGCONT))
        stack.enter_context(pytest.raises(sa.exc.DBAPIError))
        connection = stack.enter_context(runtime().database.write())
        backend = connection.scalar(sa.select(sa.func.pg_backend_pid()))
        monkeypatch.setattr(postgres_watchdog, "_GRACE_SECONDS", 0)
        os.kill(backend, signal.SIGSTOP)
    monkeypatch.undo()

    assert notify("ada", "message", HELLO).status == "created"


def test_a_server_that_falls_silent_as_a_read_ends_is_given_up(
    host, postgres_url, server, monkeypatch
):
    install(host(postgres_url, wait=3, execution_options={"schema_translate_map": {None: "Shop"}}))
    with ExitStack() as stack:
        stack.callback(lambda: os.kill(backend, signal.SIGCONT))
        connection = stack.enter_context(runtime().database.read())
        backend = connection.connection.dbapi_connection.info.backend_pid
        monkeypatch.setattr(postgres_watchdog, "_GRACE_SECONDS", 0)
        os.kill(backend, signal.SIGSTOP)
    monkeypatch.undo()

    assert notify("ada", "message", HELLO).status == "created"


@with_each_driver
def test_a_commit_is_noticed(host, postgres_url, driver):
    install(host(postgres_url, driver))
    commits = runtime().database.commits()
    next(commits)

    for _ in range(2):
        notify("ada", "message", HELLO)
        wait_until(lambda: next(commits))


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_that_is_not_in_utf8_is_refused_by_name(postgres, make_site, command, encoding):
    postgres.execute(f"CREATE DATABASE {encoding} ENCODING '{encoding}' TEMPLATE template0")
    site = make_site(database_url=postgres.url(encoding.lower()))

    for arguments in (["users", "list"], ["doctor"]):
        assert f"UTF8, and this one is in {encoding}" in command(site, *arguments, status=1)


def test_too_old_a_postgres_is_refused(host, postgres_url, monkeypatch):
    monkeypatch.setattr("noticebar.db.dialects.postgres.LOWEST_VERSION", 99)

    with pytest.raises(SetupError, match="needs PostgreSQL 99 or newer"):
        install(host(postgres_url))


def test_too_old_an_sqlite_is_refused_with_a_way_out(host, sqlite_url, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))

    with pytest.raises(SetupError, match=r"SQLite 3\.35 or newer.*Use PostgreSQL"):
        host(sqlite_url)
