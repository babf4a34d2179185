"""Mail and messages in their reader's language."""

import pytest
from bs4 import BeautifulSoup

from noticebar import Recipient, notify
from noticebar.channels.email.unsubscribe import token_for
from noticebar.core.runtime import runtime
from noticebar.preferences.languages import choose_locale
from tests.support.apps import HELLO, html
from tests.support.channels import add_pager
from tests.support.databases import only_on

CATALOGUE = r"""
msgid ""
msgstr "Content-Type: text/plain; charset=utf-8\nPlural-Forms: nplurals=2; plural=(n != 1);\n"

msgid "%(title)s (and %(num)s more)"
msgid_plural "%(title)s (and %(num)s more)"
msgstr[0] "%(title)s (en nog een)"
msgstr[1] "%(title)s (en nog %(num)s)"

msgid "Unsubscribe"
msgstr "Afmelden"
"""


@pytest.fixture
def app(make_app, mail_server, clock, tmp_path):
    (tmp_path / "nl/LC_MESSAGES").mkdir(parents=True)
    (tmp_path / "nl/LC_MESSAGES/noticebar.po").write_text(CATALOGUE)
    return make_app(NOTICEBAR_TRANSLATIONS_DIR=tmp_path, **mail_server.config())


def speak(locale):
    runtime().hooks.find_recipient = lambda id: Recipient(id, f"{id}@example.org", locale=locale)


@only_on("sqlite")
def test_a_mail_and_its_unsubscribe_page_are_in_the_users_language(app, mail_server, let_pass):
    speak("nl")
    notify("ada", "message", HELLO), notify("ada", "message", HELLO), let_pass(days=1)

    (mail,) = mail_server.mails()
    assert mail.subject == "Hello (en nog een)"
    assert "Afmelden: https://" in mail.text
    assert "di 4 mrt, 12:00 UTC" in mail.html
    page = html(app.test_client().get(f"/unsubscribe/{token_for('ada')}"))
    assert page.select_one("[lang=nl] form button").text == "Afmelden"


@only_on("sqlite")
def test_right_to_left_mail_is_mirrored(app, mail_server, let_pass):
    speak("he")
    notify("ada", "message", HELLO), let_pass(days=1)

    page = BeautifulSoup(mail_server.mails()[0].html, "html.parser")
    assert page.html.attrs == page.body.div.attrs == {"lang": "he", "dir": "rtl"}
    assert "text-align:right" in str(page)
    assert "padding:16px 16px 16px 12px" in str(page)


@only_on("sqlite")
def test_a_title_keeps_its_order_beside_the_subjects_own_words(app, mail_server, let_pass):
    title = "עדכנו את Firefox עכשיו!"
    notify("ada", "message", HELLO), notify("ada", "message", {"title": title}), let_pass(days=1)

    assert mail_server.subjects() == [f"\u2068{title}\u2069 (and 1 more)"]


def test_a_hosts_kind_follows_the_stored_choice_before_the_hosts(babel_app, mail_server, let_pass):
    pager = add_pager()
    speak("en")
    with runtime().database.write() as connection:
        choose_locale(connection, "ada", "es")
    notify("ada", "replies", {"who": "Grace"}), let_pass(days=1)

    assert mail_server.subjects() == pager.titles() == ["Grace respondió"]
    assert (pager.received[0].body, pager.received[0].recipient.locale) == ("Una respuesta", "es")
