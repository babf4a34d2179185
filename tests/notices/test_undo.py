import pytest

from noticebar import mark_read, notify, resolve, retract
from noticebar.notices import inbox, undo
from noticebar.notices.models import notices
from tests.support.apps import rows

SECRET = {"title": "Join with the token xyzzy"}


@pytest.fixture
def dismissed(clock, ada):
    notice_id = notify(ada.id, "message", SECRET, key="k").id
    inbox.dismiss(ada.id, notice_id, undoable=True)
    return notice_id


def test_undo_puts_a_notice_back_as_it_was(clock, ada):
    for number in range(3):
        notice_id = notify(ada.id, "message", {"title": f"Reply {number}"}, group_key="g").id
    before = ada.unread()
    inbox.dismiss(ada.id, notice_id, undoable=True)
    assert (ada.unread(), ada.unread_count()) == ([], 0)

    assert inbox.undo_dismiss(ada.id, notice_id)
    assert (ada.unread(), ada.unread_count()) == (before, 1)
    assert not inbox.undo_dismiss(ada.id, notice_id)


def test_a_second_click_on_dismiss_keeps_the_offer(ada, dismissed):
    assert not inbox.dismiss(ada.id, dismissed, undoable=True)

    assert inbox.undo_dismiss(ada.id, dismissed)
    assert [notice.data for notice in ada.unread()] == [SECRET]


def test_the_payload_is_erased_within_a_minute(clock, ada, dismissed):
    clock.advance(seconds=50)
    assert not inbox.undo_dismiss(ada.id, dismissed)
    undo.erase_lapsed()

    assert "xyzzy" not in str(rows(notices))


def test_a_dismissal_by_the_api_erases_it_at_once(ada, dismissed):
    inbox.dismiss(ada.id, dismissed)

    assert "xyzzy" not in str(rows(notices))


@pytest.mark.parametrize(
    "change",
    [
        lambda user_id: resolve("k", user_id=user_id),
        lambda user_id: retract("k", user_id=user_id),
        lambda user_id: retract("k", all_users=True),
        lambda user_id: mark_read(user_id, key="k"),
        lambda user_id: notify(user_id, "message", {"title": "New"}, key="k", force=True),
    ],
)
def test_there_is_no_undo_once_the_producer_has_changed_the_notice(ada, dismissed, change):
    change(ada.id)

    assert not inbox.undo_dismiss(ada.id, dismissed)
    assert "xyzzy" not in str(rows(notices))
