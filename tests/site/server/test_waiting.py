"""One request that waits for the database holds up nothing else in its worker."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import psycopg
import pytest
import requests

from tests.support.processes import wait_until
from tests.support.serving import bearer, post_notice

WAITING_FOR_A_LOCK = "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation IS NOT NULL"


@pytest.fixture
def in_background():
    with ThreadPoolExecutor() as pool:
        yield pool.submit


def test_a_locked_sqlite_file_freezes_no_other_request_or_socket(
    in_background, make_site, open_socket
):
    site = make_site(database_wait_seconds=120)
    site.add_user("ada")
    key = bearer(site)
    ada = site.serve().http_session("ada")

    with closing(sqlite3.connect(site.data_dir / "noticebar.db", timeout=60)) as locker:
        locker.execute("BEGIN IMMEDIATE")
        # More writers than any pool has connections, and one through the site's own session.
        with ThreadPoolExecutor(20) as pool:
            writers = [pool.submit(post_notice, site.url, key) for _ in range(20)]
            signing_in = in_background(site.http_session, "ada")
            [worker] = psutil.Process(site.server.process.pid).children()
            try:
                wait_until(lambda: len(worker.net_connections()) > 21, "the writers to arrive")
                assert ada.get(site.url, timeout=60).status_code == 200
                tab = open_socket(site.url, ada.cookies)
                assert tab.connection.ping().wait(60)
                assert not any(each.done() for each in [*writers, signing_in])
            finally:
                locker.rollback()

    assert [writer.result().status_code for writer in writers] == [201] * 20
    assert signing_in.result()
    tab.until(lambda frame: frame.unread == 20)


def test_a_slow_postgres_query_freezes_no_other_request_or_socket(
    in_background, make_site, postgres_url, open_socket
):
    site = make_site(database_url=postgres_url, database_wait_seconds=120)
    site.add_user("ada")
    key = bearer(site)
    ada = site.serve().http_session("ada")
    tab = open_socket(site.url, ada.cookies)

    with psycopg.connect(postgres_url.replace("+psycopg", "")) as locker:
        locker.execute("LOCK site_projects, noticebar_muted_groups")
        slow = [
            in_background(ada.get, site.url),
            in_background(post_notice, site.url, key, group_key="replies"),
        ]
        wait_until(lambda: locker.execute(WAITING_FOR_A_LOCK).fetchone()[0] >= 2, "the queries")

        assert requests.get(f"{site.url}/healthz", timeout=60).status_code == 200
        assert tab.connection.ping().wait(60)
        assert not any(each.done() for each in slow)

    assert [each.result().status_code for each in slow] == [200, 201]
    assert tab.next().unread == 1


def test_a_worker_that_dies_while_postgres_is_down_is_replaced(make_site, own_postgres):
    site = make_site(database_url=own_postgres.create_database()).serve()
    master = psutil.Process(site.server.process.pid)
    assert requests.get(f"{site.url}/healthz").status_code == 200

    own_postgres.stop()
    master.children()[0].kill()
    wait_until(lambda: "SIGKILL" in site.server.output(), "the master to notice")
    assert requests.get(f"{site.url}/healthz").status_code == 503

    own_postgres.start()
    wait_until(lambda: requests.get(f"{site.url}/healthz").ok, "the site to recover")
