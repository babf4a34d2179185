"""The server has engines of its own, so to it the test's writes are another node's."""

import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from noticebar import notify
from noticebar.core.runtime import runtime
from noticebar.live import hub
from tests.support.apps import HELLO
from tests.support.databases import only_on
from tests.support.host import close_host, create_host
from tests.support.processes import wait_until

LISTENERS = (
    "FROM pg_stat_activity WHERE datname = current_database() "
    "AND query IN ('LISTEN noticebar_changes', 'SELECT 1')"
)


@pytest.fixture
def node(serve_here):
    apps = []

    def start(url):
        apps.append(create_host(url, TESTING=True))
        return serve_here(apps[-1])

    yield start
    for app in apps:
        close_host(app)


@pytest.fixture
def no_slow_poll(monkeypatch):
    monkeypatch.setattr(hub, "_SLOW_POLL_SECONDS", 3600)


def listeners(what="pid"):
    with runtime().database.read() as connection:
        return connection.exec_driver_sql(f"SELECT {what} {LISTENERS}").all()


def test_another_nodes_commit_wakes_the_hub(app, node, database_url, no_slow_poll):
    socket = node(database_url).socket("ada")

    for count in (1, 2, 3):
        notify("ada", "message", HELLO)
        assert socket.next().unread == count


@only_on("postgres")
def test_a_listener_that_is_cut_comes_back_and_catches_up(app, node, database_url, no_slow_poll):
    socket = node(database_url).socket("ada")
    wait_until(listeners)

    assert listeners("pg_terminate_backend(pid, 10000)") == [(True,)]

    for count in (1, 2):
        notify("ada", "message", HELLO)
        assert socket.next().unread == count


def test_sockets_outlive_a_restart_of_postgresql(own_postgres, node):
    url = own_postgres.create_database()
    site, other = node(url), node(url)
    socket = site.socket("ada")

    own_postgres.stop("immediate")
    wait_until(lambda: site.app.extensions["noticebar"].counts["live_failures", "hub"])
    assert site.refusal("grace") == 503
    own_postgres.start()

    with other.app.app_context():
        assert notify("ada", "message", HELLO).status == "created"
    assert socket.next().unread == 1


@only_on("postgres")
def test_changes_arrive_through_pgbouncers_transaction_mode(
    app, node, database_url, through_pgbouncer
):
    socket = node(through_pgbouncer(database_url)).socket("ada")

    for count in (1, 2):
        notify("ada", "message", HELLO)
        assert socket.next().unread == count


@only_on("sqlite")
def test_a_change_that_could_not_be_read_is_sent_once_it_can(app, node, database_url):
    site = node(database_url)
    socket = site.socket("ada")
    with closing(sqlite3.connect(sa.make_url(database_url).database)) as file:
        file.execute("ALTER TABLE noticebar_broadcast_dismissals RENAME TO away")
        notify("ada", "message", HELLO)
        wait_until(lambda: site.app.extensions["noticebar"].counts["live_failures", "hub"])
        file.execute("ALTER TABLE away RENAME TO noticebar_broadcast_dismissals")

    assert socket.next().unread == 1
