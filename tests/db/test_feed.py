import pytest
from sqlalchemy import make_url
from sqlalchemy.exc import OperationalError

from noticebar import erase_user, notify, notify_many
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.database import opened
from tests.support.apps import HELLO
from tests.support.databases import only_on
from tests.support.host import close_host, create_host
from tests.support.processes import wait_until


def follower():
    """A function that gives the topics that changed since it was last called."""
    database = runtime().database
    with database.read() as connection:
        position = feed.position(connection)

    def follow():
        nonlocal position
        with database.read() as connection:
            changes, position = feed.changes_since(connection, position)
        return {change.topic: change.version for change in changes}

    return follow


def test_a_change_is_seen_and_then_no_longer(app):
    follow = follower()
    notify("ada", "message", HELLO)

    assert list(follow()) == [feed.topic_of("ada")]
    assert follow() == {}


@only_on("postgres")
def test_a_change_that_commits_out_of_order_is_not_missed(app):
    follow = follower()
    with runtime().database.write() as slow:
        feed.mark_changed(slow, ["slow"])
        notify("quick", "message", HELLO)
        assert list(follow()) == [feed.topic_of("quick")]

    assert list(follow()) == [feed.topic_of("slow")]


def test_a_version_never_goes_back_even_if_the_clock_does_or_the_user_is_erased(app, clock):
    follow = follower()
    notify("ada", "message", HELLO)
    (before,) = follow().values()
    clock.advance(days=-1)
    erase_user("ada")

    (after,) = follow().values()
    assert after > before


@pytest.mark.parametrize("user_id", ["ada", "never-notified"])
def test_a_lock_keeps_other_writers_out_and_is_no_change(app, user_id):
    notify("ada", "message", HELLO)
    follow = follower()
    database = runtime().database
    with database.write() as holder:
        feed.lock_users(holder, [user_id])
        with pytest.raises(OperationalError, match="lock"), database.write(wait=0.05) as other:
            feed.mark_changed(other, [user_id])

    assert follow() == {}


def test_changes_are_seen_after_a_clock_that_was_a_year_ahead_is_corrected(app, clock):
    follow = follower()
    clock.advance(days=365)
    notify("ada", "message", HELLO)
    (ahead,) = follow().values()
    clock.advance(days=-365)
    notify("ada", "message", HELLO)

    assert list(follow().values()) == [ahead + 1]


def test_a_change_is_seen_after_a_move_to_a_cluster_with_lower_transaction_ids(
    postgres_url, postgres, own_postgres
):
    for _ in range(30):
        postgres.execute("SELECT txid_current()")
    old, new = create_host(postgres_url), create_host(own_postgres.create_database())
    with old.app_context(), runtime().database.read() as connection:
        position = feed.position(connection)

    with new.app_context():
        notify_many(["ada", "nobody-is-watching"], "message", HELLO)
        with runtime().database.read() as connection:
            assert feed.position(connection).next_id < position.next_id
            changes, _ = feed.changes_since(connection, position, [feed.topic_of("ada")])

    assert [change.topic for change in changes] == [feed.topic_of("ada")]
    close_host(old), close_host(new)


@only_on("postgres")
def test_nothing_listens_behind_pgbouncer_and_commits_are_still_noticed(
    app, database_url, through_pgbouncer
):
    with opened(make_url(through_pgbouncer(database_url, pool_size=1)), 5) as pooled:
        commits = pooled.commits()
        wait_until(lambda: not next(commits))
        notify("ada", "message", HELLO)
        assert next(commits)
        with pooled.read() as connection:
            assert connection.exec_driver_sql("SELECT pg_listening_channels()").all() == []
        commits.close()
