import pytest
from sqlalchemy.exc import OperationalError

from noticebar import erase_user, notify
from noticebar.core.runtime import runtime
from noticebar.db import feed
from tests.support.apps import HELLO
from tests.support.databases import only_on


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
