"""update(), and unread_count()."""

from dataclasses import replace

import pytest
import sqlalchemy as sa

from noticebar import notify, notify_many, resolve, unread_count, update
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.notices import inbox
from noticebar.notices.history import history
from noticebar.notices.models import notices
from tests.notices.callers import write
from tests.support.api import problem, wrong_fields
from tests.support.apps import HELLO, rows
from tests.support.databases import only_on
from tests.support.mail import prefer, work_after

HALF = {"title": "Exporting", "progress": 0.5}


@pytest.mark.parametrize("is_read", [False, True])
def test_it_changes_the_payload_and_nothing_else(ada, clock, is_read):
    export = notify(ada.id, "message", HELLO, key="k")
    notify(ada.id, "message", HELLO)
    if is_read:
        ada.read(export.id)
    (newer, older), log = ada.notices(), rows(history)
    clock.advance(hours=1)

    assert update("k", HALF, user_id=ada.id) == 1
    assert ada.notices() == [newer, replace(older, data=HALF)]
    assert rows(history) == log


def test_open_tabs_get_it(ada):
    notify(ada.id, "message", HELLO, key="k")
    before = ada.client.get("/live").headers["ETag"]

    update("k", HALF, user_id=ada.id)

    assert "Exporting" in ada.client.get("/live", headers={"If-None-Match": before}).text


def test_it_passes_over_dismissed_resolved_and_expired_notices(ada, clock):
    sent = notify_many(["ada", "grace", "alan", "bob"], "message", HELLO, key="k")
    notify("late", "message", HELLO, key="k", expires_at=clock.after(hours=1))
    ada.dismiss(sent[0].id), resolve("k", user_id="grace")
    clock.advance(hours=1)
    versions = rows(feed.feed)

    assert (update("k", HALF, user_id=ada.id), rows(feed.feed)) == (0, versions)
    assert update("k", HALF, all_users=True) == 2
    updated = [row.user_id for row in rows(notices) if "Exporting" in (row.data or "")]
    assert (sorted(updated), ada.notices()) == (["alan", "bob"], [])


def test_undo_brings_back_the_updated_payload(ada):
    export = notify(ada.id, "message", HELLO, key="k")
    inbox.dismiss(ada.id, export.id, undoable=True)

    assert update("k", HALF, user_id=ada.id) == 0
    assert inbox.undo_dismiss(ada.id, export.id)
    assert ada.notices()[0].data == HALF


@pytest.mark.parametrize("email", ["immediate", "daily"])
def test_it_causes_no_further_mail(mailing_app, mail_server, clock, email):
    prefer("ada", email=email)
    notify("ada", "message", HELLO, key="k")
    assert work_after(clock, days=2) == 1

    update("k", HALF, user_id="ada")
    work_after(clock, days=2)
    notify("ada", "message", HELLO)
    work_after(clock, days=2)

    assert [b"Exporting" in mail for mail in mail_server.offered] == [False, False]


def test_it_follows_the_callers_transaction(app, ada):
    notify(ada.id, "message", HELLO, key="k")
    for end, data in [(app.db.session.rollback, HELLO), (app.db.session.commit, HALF)]:
        write(app)
        answer = update("k", HALF, user_id=ada.id)
        end()
        assert (answer, answer.status, ada.notices()[0].data) == (1, "queued", data)


def test_over_http(api):
    api.send(key="k")
    body = {"key": "k", "data": HALF}

    assert api.post("/notices/update", body | {"user_id": "ada"}).json == {"count": 1}
    assert api.notices()["items"][0]["data"] == HALF
    assert "user_id or all_users" in problem(api.post("/notices/update", body), 422)
    for wrong in ({"key": "k"}, body | {"data": [1]}):
        assert wrong_fields(api.post("/notices/update", wrong | {"all_users": True})) == ["data"]


def test_the_command_updates_quietly(app, ada):
    def run(*options):
        return app.test_cli_runner().invoke(args=["noticebar", "notify", "ada", "New", *options])

    ada.read(notify(ada.id, "message", HELLO, key="k").id)

    assert run("--quiet", "--key", "k").output == "done 1\n"
    assert [(each.state, each.data) for each in ada.notices()] == [("read", {"title": "New"})]
    assert "--quiet needs --key" in run("--quiet").output


def test_the_unread_count_is_the_bells_or_one_categorys(make_app, clock):
    make_app(TESTING=False)
    read, snoozed, _ = (notify(7, "message", HELLO).id for _ in range(3))
    notify(7, "message", HELLO, expires_at=clock.now), notify(8, "message", HELLO)
    notify(7, "notification_project_invite")
    inbox.read("7", read), inbox.snooze("7", snoozed, clock.after(hours=1))

    counts = [unread_count(7, each) for each in (None, "general", "invitations", "unknown")]
    assert counts == [2, 1, 1, 0]


@only_on("sqlite")
def test_the_unread_count_never_breaks_a_page(make_app):
    make_app(TESTING=False)
    notify(7, "message", HELLO)
    assert (unread_count(None), unread_count(None).status) == (0, "invalid")

    with runtime().database.write() as connection:
        connection.execute(sa.text("ALTER TABLE noticebar_notices RENAME TO gone"))
    assert (unread_count(7), unread_count(7).status) == (0, "failed")

    make_app(NOTICEBAR_ENABLED=False)
    assert unread_count(7).status == "disabled"
