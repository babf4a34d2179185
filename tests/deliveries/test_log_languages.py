"""The log stores codes: the page is in the admin's language, and the API in English."""

import pytest
import sqlalchemy as sa
from babel.messages import Catalog
from babel.messages.pofile import write_po

from noticebar import notify
from noticebar.core.runtime import runtime
from noticebar.deliveries.log import alarm
from noticebar.notices import history
from noticebar.outbox import health
from tests.support.apps import HELLO
from tests.support.databases import only_on

GERMAN = {
    "Nothing changed, because %(reason)s.": "Nichts geändert: %(reason)s.",
    "a notice already holds its key": "ihr Schlüssel ist vergeben",
    "No mail is being sent": "Es wird keine Mail gesendet",
}


@pytest.fixture
def app(make_app, mail_server, tmp_path):
    catalogue = Catalog("de")
    for english, german in GERMAN.items():
        catalogue.add(english, german)
    (tmp_path / "de/LC_MESSAGES").mkdir(parents=True)
    with (tmp_path / "de/LC_MESSAGES/noticebar.po").open("wb") as file:
        write_po(file, catalogue)
    settings = {"NOTICEBAR_TRANSLATIONS_DIR": tmp_path, "NOTICEBAR_DEFAULT_LOCALE": "de"}
    return make_app(**settings, **mail_server.config())


def sentence(admin):
    return admin.page("/admin/log").select("[data-outcome] p")[1].text


def test_a_reason_is_stored_as_a_code_and_read_in_each_language(admin, api):
    notify("ada", "message", HELLO, key="k"), notify("ada", "message", HELLO, key="k")

    with runtime().database.read() as connection:
        stored = connection.scalar(sa.text("SELECT max(reason) FROM noticebar_history"))
    assert stored == '["key_held",{}]'
    assert sentence(admin) == "Nichts geändert: ihr Schlüssel ist vergeben."
    assert api.get("/log").json["items"][0]["reason"] == "a notice already holds its key"
    assert "a notice already holds its key" in api.get("/users/ada").text


@only_on("sqlite")
@pytest.mark.parametrize("reason", ["its dedupe key was seen before", '["cut <short> at 100%'])
def test_a_reason_with_no_code_is_shown_as_it_is(reason, admin, api):
    with runtime().database.write() as connection:
        history.record(connection, [("ada", None, "message", None, None)], "duplicate", reason)

    assert sentence(admin) == f"Nichts geändert: {reason}."
    assert api.get("/log").json["items"][0]["reason"] == reason


@only_on("sqlite")
def test_the_alarm_has_each_language(api):
    with runtime().database.write() as connection:
        health.report_trouble(connection, "email", "No.", paused=True)
    alarm.update()

    translations = api.get("/broadcasts").json["items"][0]["translations"]
    assert translations["de"]["title"] == "Es wird keine Mail gesendet"
    assert translations["en"]["title"] == "No mail is being sent"
    assert translations["en"]["message"].endswith("[See why](/admin/log).")
