"""Hosts with the habits of real ones."""

import json
import secrets
from pathlib import Path

import pytest
from flask import Flask, g, redirect, render_template, request, session
from flask.json.provider import DefaultJSONProvider
from flask_login import LoginManager, logout_user
from flask_sqlalchemy import SQLAlchemy
from flask_themes2 import Themes
from flask_wtf import CSRFProtect
from jinja2 import DictLoader, StrictUndefined
from playwright.sync_api import expect

from noticebar import Noticebar, Recipient, notify
from noticebar.api import keys
from noticebar.preferences.store import preferences_of
from noticebar.testing import create_tables
from tests.support.apps import HELLO, Person, html
from tests.support.browser import open_tab, wait_for_preferences, wait_for_styles, wait_until_live
from tests.support.docs import code_blocks
from tests.support.host import close_host, create_host
from tests.support.live import publish

HTMX_2 = Path(__file__).with_name("data") / "htmx-2.0.11.min.js"
LAYOUT = """<!DOCTYPE html><html lang="en"><head><title>{% block title %}Acme{% endblock %}</title>
<meta name="htmx-config"
      content='{"includeIndicatorStyles": false, "inlineScriptNonce": "{{ nonce() }}"}'>
<script src="/htmx.js" nonce="{{ nonce() }}"></script>{{ noticebar.head(nonce=nonce()) }}</head>
<body hx-boost="true">{{ noticebar.broadcasts() }}<header>{{ noticebar.bell() }}
<a href="/">Home</a> <a href="/noticebar/notifications/preferences">Settings</a>
<a href="/noticebar/admin/broadcasts">Admin</a></header>
<main>{{ noticebar.banner() }}{% block content %}<h1>Acme</h1>{% endblock %}</main></body></html>"""
PAGES = [
    "/noticebar/notifications",
    "/noticebar/notifications/preferences",
    *(f"/noticebar/admin/{page}" for page in ("broadcasts", "log", "kinds", "keys")),
]


class Enveloped(DefaultJSONProvider):
    def dumps(self, obj, **options):
        return super().dumps({"data": obj}, **options)

    def loads(self, text, **options):
        return json.loads(text)["data"]


def create_acme(database_url):
    app = Flask("acme")
    app.config.update(
        SECRET_KEY="acme",
        SQLALCHEMY_DATABASE_URI=database_url,
        SQLALCHEMY_BINDS={"audit": "sqlite://"},
        NOTICEBAR_BASE_TEMPLATE="layout.html",
        NOTICEBAR_BACKGROUND_WORK=False,
        NOTICEBAR_SMTP_URL="smtp://127.0.0.1:2525",
        NOTICEBAR_MAIL_FROM="acme@example.org",
        NOTICEBAR_PUBLIC_URL="https://acme.example",
    )
    app.json = Enveloped(app)
    app.jinja_loader = DictLoader({"layout.html": LAYOUT})
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.globals["nonce"] = lambda: g.nonce
    CSRFProtect(app)
    noticebar = Noticebar(app, SQLAlchemy(app))
    noticebar.current_recipient(lambda: g.user and Recipient(g.user, is_admin=True))

    @app.before_request
    def require_sign_in():
        g.user, g.nonce = session.get("user"), secrets.token_hex(8)
        if (request.blueprint or "").startswith("noticebar."):
            return None
        return None if g.user or request.endpoint == "sign_in" else redirect("/sign-in")

    @app.after_request
    def policy(response):
        response.headers["Content-Security-Policy"] = (
            f"script-src 'nonce-{g.nonce}' 'strict-dynamic'; style-src 'self' 'nonce-{g.nonce}'"
        )
        return response

    @app.teardown_request
    def count_on_before_request(_error):
        app.logger.debug("Served %s", g.user)

    @app.get("/sign-in")
    def sign_in():
        session["user"] = "ada"
        return redirect("/")

    app.add_url_rule("/", "home", lambda: render_template("layout.html"))
    app.add_url_rule(
        "/htmx.js", "htmx", lambda: (HTMX_2.read_text(), {"Content-Type": "text/javascript"})
    )
    return app


@pytest.fixture
def acme(sqlite_url):
    app = create_acme(sqlite_url)
    app.testing = True
    create_tables(app)
    with app.app_context():
        yield app


@pytest.fixture
def tab(acme, serve_here, new_device):
    page = open_tab(new_device(), serve_here(acme).url)
    wait_until_live(page)
    return page


def test_every_page_renders_with_strict_templates_and_the_nonce_on_every_tag(acme):
    notify("ada", "message", HELLO)
    editor = f"/noticebar/admin/broadcasts/{publish('News').id}"
    client = acme.test_client()
    client.get("/sign-in")

    for path in ["/", *PAGES, editor]:
        response = client.get(path)
        tags = html(response).select("script, link[rel=stylesheet]")
        assert (response.status_code, len(tags) > 3) == (200, True), path
        for tag in tags:
            assert f"'nonce-{tag.get('nonce')}'" in response.headers["Content-Security-Policy"], tag


def test_machines_get_their_own_answers_past_the_sign_in_hook_and_the_json_provider(acme):
    client, key = acme.test_client(), {"Authorization": f"Bearer {keys.add('cron')}"}
    notice = json.dumps({"user_id": "ada", "data": HELLO})

    sent = client.post(
        "/noticebar/api/v1/notices", data=notice, headers=key, content_type="application/json"
    )

    assert json.loads(sent.text)["status"] == "created"
    assert "status" in json.loads(client.get("/noticebar/healthz").text)
    assert {client.get(path).status_code for path in PAGES} == {401}


@pytest.mark.parametrize("command", ["notify 1 Hello", "broadcast News", "keys add cron"])
def test_a_command_before_the_tables_exist_says_how_to_make_them(sqlite_url, command):
    runner = create_acme(sqlite_url).test_cli_runner()

    assert "Run `flask noticebar upgrade`" in runner.invoke(args=f"noticebar {command}").output
    assert runner.invoke(args="noticebar upgrade").exit_code == 0
    assert runner.invoke(args=f"noticebar {command}").exit_code == 0


def test_signing_out_works_where_the_host_cannot_yet_say_who_is_looking(acme, caplog):
    LoginManager(acme).user_loader(lambda _id: None)

    # As a hook that ends idle sessions does, ahead of the one that fills `g` in.
    with acme.app_context(), acme.test_request_context():
        assert logout_user()
        g.user = None

    assert "sockets stay open" in caplog.text


def go(tab, link, title):
    tab.get_by_role("link", name=link, exact=True).click()
    expect(tab.locator("h1")).to_contain_text(title)
    # htmx 2 boosts a new page's links a moment after it shows them.
    expect(tab.locator(".htmx-added")).to_have_count(0)
    wait_for_styles(tab)


def test_preferences_save_however_htmx_2_brings_their_page_in(tab):
    def choose(email):
        form = tab.locator("[data-nb-preferences]")
        wait_for_preferences(tab)
        expect(form).to_have_attribute("data-nb-saving", "idle")
        form.locator(f"[name='email:general'][value={email}]").check(force=True)
        expect(form).to_have_attribute("data-nb-saving", "saved")
        assert preferences_of("ada").categories["general"].email == email

    tab.evaluate("window.neverReloaded = true")
    for email in ("off", "weekly"):
        go(tab, "Settings", "preferences")
        choose(email)
        go(tab, "Home", "Acme")
    tab.go_back()
    choose("immediate")

    notify("ada", "message", HELLO)
    tab.get_by_role("button", name="Dismiss: Hello").click()
    expect(tab.locator("[data-unread-count='0']")).to_be_visible()
    assert tab.evaluate("[neverReloaded, htmx.version]") == [True, "2.0.11"]


def test_htmx_2_neither_swallows_a_forms_errors_nor_stores_a_new_key(tab):
    go(tab, "Admin", "New broadcast")
    # The composer's script shows the quick choices, which moves Publish.
    expect(tab.get_by_role("button", name="In an hour")).to_be_visible()
    tab.get_by_label("Title").fill("   ")
    tab.get_by_role("button", name="Publish").click()
    expect(tab.get_by_label("Title")).to_have_attribute("aria-invalid", "true")

    wait_for_styles(tab)
    go(tab, "API keys", "API keys")
    tab.locator("input[name=name]").fill("cron")
    tab.keyboard.press("Enter")
    key = tab.locator("#nb-key-secret").input_value()
    go(tab, "Home", "Acme")

    assert key not in tab.evaluate("JSON.stringify([sessionStorage, localStorage])")


def test_the_guides_line_lets_a_themed_layout_frame_our_pages(tmp_path):
    theme = tmp_path / "themes/plain"
    (theme / "templates").mkdir(parents=True)
    about = {"application": "forum", "identifier": "plain", "name": "Plain", "author": "Acme"}
    (theme / "info.json").write_text(json.dumps(about))
    (theme / "templates/frame.html").write_text("<h1>Themed</h1>{% block content %}{% endblock %}")
    app = create_host(f"sqlite:///{tmp_path}/db", NOTICEBAR_BASE_TEMPLATE="layout.html")
    app.jinja_loader = DictLoader({"layout.html": '{% extends theme("frame.html") %}'})
    app.config["THEME_PATHS"] = [str(tmp_path / "themes")]
    Themes(app, app_identifier="forum")
    (line,) = (block for block in code_blocks("docs/flask.md", "python") if "_theme" in block)
    exec(line, {"app": app})

    assert Person(app, "ada").page("/notifications").h1.text == "Themed"
    close_host(app)
