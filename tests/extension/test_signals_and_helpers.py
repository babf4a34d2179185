import contextvars
from datetime import UTC, datetime, timedelta

import pytest

from noticebar import mark_read, notice_created, notice_dismissed, notice_read, notify
from noticebar.notices.models import notices
from noticebar.testing import at_time, capture_notices, run_background_work
from tests.support.apps import HELLO, rows
from tests.support.databases import only_on

pytestmark = only_on("sqlite")


def test_signals_tell_of_each_change_once_after_its_commit(app, ada):
    heard = []

    def listen(signal):
        return signal.connected_to(lambda _app, **about: heard.append((signal, about)), app)

    with listen(notice_created), listen(notice_read), listen(notice_dismissed):
        app.db.session.begin()
        notify(ada.id, "message", HELLO, key="k")
        assert heard == []
        app.db.session.commit()
        notify(ada.id, "message", HELLO, key="k")
        (notice,) = ada.unread()
        for _ in range(2):
            mark_read(ada.id, key="k")
            ada.dismiss(notice.id)

    about = {"user_id": "ada", "notice_id": notice.id, "kind": "message", "key": "k"}
    about["group_key"] = None
    assert heard == [(notice_created, about), (notice_read, about), (notice_dismissed, about)]


def test_a_receiver_that_raises_breaks_nothing(app, ada, caplog):
    with notice_created.connected_to(lambda _app, **_: 1 / 0):
        assert notify(ada.id, "message", HELLO).status == "created"

    assert "ZeroDivisionError" in caplog.text


def test_capture_sees_what_was_committed_and_explains_a_miss(app):
    with capture_notices(app) as sent:
        app.db.session.begin()
        notify(7, "message", {"title": "Rolled back"})
        app.db.session.rollback()
        sent.assert_nothing_sent()
        for _ in range(2):
            notify(7, "message", HELLO, key="k")

    assert sent.assert_sent(7, "message", title="Hello").key == "k"
    assert [each.status for each in sent] == ["created", "duplicate"]
    with pytest.raises(AssertionError, match=r"found 0\.\n  created: message for user 7"):
        sent.assert_sent(7, "message", title="Other")
    with pytest.raises(AssertionError, match="Expected no notice"):
        sent.assert_nothing_sent()


def test_a_test_sends_and_works_at_times_of_its_choice(app, ada):
    then = datetime(2020, 5, 1, tzinfo=UTC)
    with at_time(then):
        notify(ada.id, "message", HELLO, expires_at=then + timedelta(days=1))
        run_background_work(app)
        assert ada.unread()[0].created_at == then

    run_background_work(app)
    assert rows(notices) == []


def test_work_that_a_receiver_hands_on_with_its_context_still_sends_signals(app):
    contexts = {}

    def keep_the_context(_app, *, user_id, **_):
        contexts[user_id] = contextvars.copy_context()

    with notice_created.connected_to(keep_the_context):
        notify("ada", "message", HELLO)
        contexts["ada"].run(notify, "grace", "message", HELLO)

    assert list(contexts) == ["ada", "grace"]
