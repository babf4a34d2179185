"""Which language a page, a tab and a mail get."""

import json
from contextvars import Context

import pytest
from flask import render_template_string

from noticebar import Recipient, erase_user, notify
from noticebar.core.locale_choice import TAB_HEADER
from noticebar.core.runtime import runtime
from noticebar.preferences import languages
from tests.support.apps import Person, html, recorded_statements, rows
from tests.support.databases import only_on
from tests.support.host import PAGE
from tests.support.site_visitors import Visitor, add_user


def language_of(response):
    return json.loads(html(response).select_one("[data-nb-words]")["data-nb-words"])["language"]


def mails_language(user_id, found=None):
    with runtime().database.read() as connection:
        return languages.locale_of(connection, user_id, Recipient(user_id, locale=found))


@only_on("sqlite")
def test_a_host_never_follows_the_browser(make_app):
    browser = {"Accept-Language": "de"}

    assert language_of(make_app().test_client().get("/", headers=browser)) == "en"
    spanish = make_app(NOTICEBAR_DEFAULT_LOCALE="es-mx")
    assert language_of(spanish.test_client().get("/", headers=browser)) == "es-MX"


@only_on("sqlite")
def test_the_recipients_language_comes_before_flask_babels(babel_app):
    ada = Person(babel_app, "ada")
    notify(ada.id, "replies", {"who": "Grace"})
    assert language_of(ada.client.get("/?lang=fr")) == "fr"

    runtime().hooks.current_recipient = lambda: Recipient("ada", locale="ES")
    page = ada.client.get("/?lang=fr")
    assert language_of(page) == "es"
    assert "Grace respondió" in page.text


@only_on("sqlite")
def test_the_rest_of_the_hosts_page_keeps_the_hosts_language(babel_app):
    own = '{{ noticebar.banner() }}<p id="own">{{ _("%(who)s replied", who="Alan") }}</p>'
    babel_app.get("/own")(lambda: render_template_string(own))
    runtime().hooks.current_recipient = lambda: Recipient("ada", locale="es")
    notify("ada", "replies", {"who": "Grace"})

    page = Person(babel_app, "ada").page("/own")
    assert "Grace respondió" in page.text
    assert page.select_one("#own").text == "Alan replied"


@only_on("sqlite")
def test_a_poll_is_in_its_tabs_language_and_no_other_languages_etag_fits(babel_app):
    ada = Person(babel_app, "ada")
    notify(ada.id, "replies", {"who": "Grace"})
    english = ada.client.get("/live", headers={TAB_HEADER: "no such language"})
    spanish = ada.client.get(
        "/live", headers={TAB_HEADER: "es", "If-None-Match": english.headers["ETag"]}
    )

    assert "Grace replied" in english.json["html"]
    assert "Grace respondió" in spanish.json["html"]


@only_on("sqlite")
@pytest.mark.parametrize(
    ("accepted", "expected"),
    [
        ("", "en"),
        ("*", "en"),
        ("sv, nl-BE;q=0.9, en;q=0.5", "nl"),
        ("nl;q=0, en-GB", "en"),
        ("xx, he", "he"),
    ],
)
def test_where_users_choose_the_browser_counts_until_they_do(
    make_site_app, tmp_path, accepted, expected
):
    (tmp_path / "nl/LC_MESSAGES").mkdir(parents=True)
    (tmp_path / "nl/LC_MESSAGES/noticebar.po").write_text('msgid "Saved"\nmsgstr "Opgeslagen"\n')
    site = make_site_app(NOTICEBAR_TRANSLATIONS_DIR=tmp_path)
    with site.app_context():
        add_user("ada")
    ada = Visitor(site)
    ada.sign_in("ada")
    headers = {"Accept-Language": accepted}

    page = ada.client.get("/", headers=headers)
    assert (language_of(page), "Accept-Language" in page.vary) == (expected, True)
    with site.extensions["noticebar"].database.write() as connection:
        languages.choose_locale(connection, "ada", "ja")
    assert language_of(ada.client.get("/", headers=headers)) == "ja"


def test_mail_takes_the_choice_then_the_hosts_then_the_last_page_then_the_default(babel_app):
    assert mails_language("ada") == "en"
    Person(babel_app, "ada").page("/?lang=es")
    assert mails_language("ada") == "es"
    assert mails_language("ada", found="de") == "de"
    with runtime().database.write() as connection:
        languages.choose_locale(connection, "ada", "ja")
    assert mails_language("ada", found="de") == "ja"

    erase_user("ada")
    assert rows(languages.languages) == []


def test_a_page_writes_only_when_its_language_has_changed(babel_app):
    ada = Person(babel_app, "ada")
    with recorded_statements() as statements:
        for locale in ("en", "es", "es", "es", "en", "en"):
            ada.page(f"/?lang={locale}")

    assert sum(sql.startswith("INSERT INTO noticebar_languages") for sql, _ in statements) == 2
    assert mails_language("ada") == "en"


def test_recording_a_language_leaves_the_hosts_transaction_alone(babel_app):
    @babel_app.get("/draft")
    def draft():
        babel_app.db.session.add(babel_app.Record(text="never committed"))
        babel_app.db.session.flush()
        return render_template_string(PAGE)

    # With an app context and a session of its own, as under a server.
    Context().run(Person(babel_app, "ada").page, "/draft?lang=es")

    assert mails_language("ada") == "es"
    assert rows(babel_app.Record.__table__) == []
