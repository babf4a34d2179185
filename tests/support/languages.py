"""A host that translates with Flask-Babel, and catalogues made for a test."""

import pytest
from babel.messages import Catalog
from babel.messages.mofile import write_mo
from flask import request
from flask_babel import Babel, refresh

REPLIES = """{% set title = _("%(who)s replied", who=data.who) %}
{% trans count=notice.count %}One reply{% pluralize %}{{ count }} replies{% endtrans %}"""
# Spanish has a third plural form, for millions.
SPANISH = {
    "%(who)s replied": "%(who)s respondió",
    ("One reply", "%(count)s replies"): ("Una respuesta", *["%(count)s respuestas"] * 2),
}


def compile_catalogue(folder, locale, translations):
    """One of the host's own, as `pybabel compile` leaves it."""
    catalogue = Catalog(locale)
    for english, translated in translations.items():
        catalogue.add(english, translated)
    (folder / locale / "LC_MESSAGES").mkdir(parents=True)
    with (folder / locale / "LC_MESSAGES/messages.mo").open("wb") as file:
        write_mo(file, catalogue)


@pytest.fixture
def babel_app(make_app, mail_server, clock, tmp_path):
    """It has the kind `replies`. Only `?lang=` says the language, which no other request has."""
    (tmp_path / "noticebar/kinds").mkdir(parents=True)
    (tmp_path / "noticebar/kinds/replies.html").write_text(REPLIES)
    compile_catalogue(tmp_path, "es", SPANISH)
    folder = str(tmp_path)
    app = make_app(
        NOTICEBAR_TEMPLATES_DIR=folder, BABEL_TRANSLATION_DIRECTORIES=folder, **mail_server.config()
    )
    Babel(app, locale_selector=lambda: request.args.get("lang"))
    # A test client's requests share the test's `g`, where Flask-Babel keeps its choice.
    app.before_request(refresh)
    return app
