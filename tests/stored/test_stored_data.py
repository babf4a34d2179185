"""What any released format holds still opens, whole."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import psycopg
import pytest
from sqlalchemy import make_url

from noticebar import notify
from noticebar.core.runtime import runtime
from noticebar.notices.pending_work import apply_leftovers
from noticebar.operations import secret
from tests.stored.record import API_KEY, FOLDER, PAYLOAD, SECRET_KEY, THEN, current_format
from tests.support.mail import work
from tests.support.site_visitors import Visitor

FORMATS = sorted({path.name.split(".")[0] for path in FOLDER.glob("*.sql")})


def test_todays_format_is_recorded():
    assert current_format() in FORMATS


def load(database_url, stored_format):
    url = make_url(database_url)
    script = (FOLDER / f"{stored_format}.{url.get_backend_name()}.sql").read_text()
    if url.get_backend_name() == "sqlite":
        with closing(sqlite3.connect(url.database)) as connection:
            connection.executescript(script)
    else:
        with psycopg.connect(database_url.replace("+psycopg", "")) as connection:
            connection.execute(script)


@pytest.mark.parametrize("stored_format", FORMATS)
def test_a_stored_installation_upgrades_and_reads_back(
    stored_format, database_url, make_site_app, mail_server, clock
):
    load(database_url, stored_format)
    clock.now = THEN + timedelta(hours=1)
    app = make_site_app(NOTICEBAR_SECRET_KEY=SECRET_KEY, **mail_server.config())
    ada, grace = Visitor(app), Visitor(app)

    def api(path):
        return ada.get(f"/api/v1{path}", headers={"Authorization": f"Bearer {API_KEY}"}).json

    assert (ada.sign_in("ada").status_code, grace.sign_in("grace").status_code) == (303, 303)
    assert (ada.projects(), ada.invitations()) == (["Thesis"], ["Field notes"])
    assert [len(each.page().select("[data-broadcast]")) for each in (ada, grace)] == [1, 0]
    assert [(each["title"], each["state"]) for each in api("/broadcasts")["items"]] == [
        ("Not yet", "draft"),
        ("Upgrade", "live"),
    ]

    resolved, read, replies, export, invite = ada.notices()
    assert (resolved.state, read.state, invite.data["userName"]) == ("resolved", "read", "Grace")
    assert (replies.count, replies.earlier[-1][1]) == (7, {"title": "Reply 2"})
    assert (export.data, export.expires_at) == (PAYLOAD, THEN + timedelta(days=9))
    assert api("/users/ada/notices")["unread_count"] == 3

    preferences = api("/users/ada/preferences")
    assert preferences.pop("categories")["general"] == {
        "in_app": True,
        "email": "weekly",
        "channels": {"push": True},
    }
    assert preferences == {
        "timezone": "Europe/Paris",
        "digest_hour": 9,
        "quiet_hours": {"start": 22, "end": 7},
        "muted_groups": ["noisy"],
    }
    assert "mailed" in [entry["outcome"] for entry in api("/log?user_id=grace")["items"]]

    with app.app_context():
        assert not secret.disagrees(runtime().database, SECRET_KEY)
        assert notify("ada", "message", key="welcome").status == "duplicate"
        assert notify("ada", "message", dedupe_key="reply-0").status == "duplicate"
        assert notify("ada", "message", group_key="replies")[:2] == ("collapsed", replies.id)
        apply_leftovers()
        work()
    assert mail_server.recipients == ["admin@example.org"]
    clock.advance(days=1)
    titles = {notice.data.get("title") for notice in ada.notices() if notice.data}
    assert {"Snoozed", "Left in the queue"} <= titles
