"""What a page's head shares with others is kept, and never reaches a page that it does not fit."""

import json

from flask import request

from tests.support.apps import html
from tests.support.databases import only_on

pytestmark = only_on("sqlite")


def script_of(person, **options):
    return html(person.client.get("/", **options)).select_one("script[data-nb-page]")


def test_each_user_has_their_own_name_and_token(app, ada, grace):
    scripts = []
    for person in (ada, grace):
        with app.app_context():
            scripts.append(script_of(person))

    assert scripts[0]["data-reader"] != scripts[1]["data-reader"]
    assert scripts[0]["data-csrf"] != scripts[1]["data-csrf"]


def test_addresses_have_each_requests_prefix(ada):
    roots = ["http://localhost", "http://localhost/tools", "http://localhost"]

    polls = [script_of(ada, base_url=root)["data-poll"] for root in roots]

    assert polls == ["/live", "/tools/live", "/live"]


def test_addresses_follow_the_hosts_url_defaults(app, ada):
    app.url_defaults(lambda _endpoint, values: values.update(team=request.args["team"]))

    polls = [script_of(ada, query_string={"team": team})["data-poll"] for team in "ab"]

    assert polls == ["/live?team=a", "/live?team=b"]


def test_the_scripts_words_are_in_each_requests_language(ada):
    pages = [html(ada.client.get("/", headers={"X-Noticebar-Locale": it})) for it in ("de", "es")]

    words = [json.loads(page.select_one("[data-nb-words]")["data-nb-words"]) for page in pages]

    assert [each["words"]["close"] for each in words] == ["Schließen", "Cerrar"]
