"""Noticebar in a host that has its own of everything."""

import subprocess
import sys
import threading

import pytest
import sqlalchemy as sa
from flask import Flask, abort, flash, get_flashed_messages, jsonify, request
from flask_sqlalchemy import SQLAlchemy
from flask_wtf import CSRFProtect
from htmx_flask import Htmx
from itsdangerous import TimestampSigner
from jinja2 import DictLoader

from noticebar import Noticebar, Recipient, notify
from noticebar.core.settings import SetupError
from noticebar.testing import create_tables
from tests.support.apps import HELLO, html
from tests.support.processes import clean_environment

TEMPLATES = {
    "layout.html": "<title>{% block title %}{% endblock %} at Acme</title>{{ noticebar.head() }}"
    "<nav id=acme></nav>{% block content %}{% endblock %}",
}


def make_host(url="sqlite://", noticebar=None, templates=(), **config):
    app = Flask("acme")
    app.config.update(SECRET_KEY="acme", SQLALCHEMY_DATABASE_URI=url, **config)
    app.jinja_loader = DictLoader(TEMPLATES | dict(templates))
    db = SQLAlchemy(app)
    Htmx(app)
    if noticebar:
        noticebar.init_app(app, db)
        create_tables(app)
    CSRFProtect(app)
    for code in (400, 401, 404, 405, 500):
        app.register_error_handler(code, lambda error: (f"Acme's {error.code}", error.code))

    @app.after_request
    def policy(response):
        response.headers["Content-Security-Policy"] = "default-src 'self'"
        return response

    @app.route("/own", methods=["GET", "POST"])
    def own():
        flash("saved")
        return jsonify(htmx=bool(request.htmx), flashes=get_flashed_messages(), b=1, a=2)

    app.add_url_rule("/broken", "broken", lambda: abort(500))
    return app


def for_admin():
    noticebar = Noticebar()
    noticebar.current_recipient(lambda: Recipient(1, is_admin=True))
    return noticebar


def test_the_hosts_own_requests_get_the_same_answers():
    def answers(app):
        requests = [("GET", "/own"), ("POST", "/own"), ("PUT", "/own"), ("GET", "/broken")]
        requests += [("GET", "/missing"), ("GET", "/api/v1/missing"), ("GET", "/login")]
        responses = [
            app.test_client().open(path, method=method, headers=headers)
            for method, path in requests
            for headers in ({}, {"HX-Request": "true"})
        ]
        return [(each.status, each.text, sorted(each.headers.keys())) for each in responses]

    assert answers(make_host(noticebar=for_admin())) == answers(make_host())


def test_it_adds_template_globals_and_routes_under_its_prefixes_and_nothing_else():
    plain, mounted = make_host(), make_host(noticebar=for_admin())
    routes = [{rule.rule for rule in app.url_map.iter_rules()} for app in (mounted, plain)]

    assert all(route.startswith("/noticebar/") for route in routes[0] - routes[1])
    added = mounted.jinja_env.globals.keys() - plain.jinja_env.globals.keys()
    assert {name for name in added if not name.startswith("nb_")} == {"noticebar"}
    assert mounted.jinja_env.filters.keys() == plain.jinja_env.filters.keys()
    assert mounted.config == plain.config
    assert mounted.request_class is plain.request_class
    with mounted.app_context():
        tables = sa.inspect(mounted.extensions["sqlalchemy"].engine).get_table_names()
        assert all(table.startswith("noticebar_") for table in tables)
        assert not mounted.extensions["sqlalchemy"].metadata.tables


def test_importing_it_brings_nothing_of_the_standalone_app():
    modules = "import noticebar, sys; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", modules], text=True).split()

    assert not {"noticebar.site", "psycopg"} & set(imported)


def test_its_forms_need_the_token_but_outlive_the_hosts_time_limit(monkeypatch):
    app = make_host(noticebar=for_admin())
    client = app.test_client()
    with app.app_context():
        notify(1, "message", HELLO)
    form = html(client.get("/noticebar/notifications")).select_one("form[action*='/dismiss']")
    fields = {field["name"]: field["value"] for field in form.select("input")}
    tomorrow = TimestampSigner("").get_timestamp() + 86_400
    monkeypatch.setattr(TimestampSigner, "get_timestamp", lambda _: tomorrow)

    assert client.post("/own", data=fields).text == "Acme's 400"
    assert client.post(form["action"], data=fields | {"csrf_token": "x"}).text == "Acme's 400"
    assert client.post(form["action"], data=fields).status_code == 303


@pytest.mark.parametrize(
    "path",
    [
        "notifications",
        "notifications/preferences",
        *(f"admin/{page}" for page in ("broadcasts", "log", "kinds", "keys")),
    ],
)
def test_its_pages_render_inside_the_hosts_base_template(path):
    app = make_host(noticebar=for_admin(), NOTICEBAR_BASE_TEMPLATE="layout.html")

    page = html(app.test_client().get(f"/noticebar/{path}"))

    assert page.select_one("#acme ~ .nb-page h1")
    assert page.title.text.endswith(" at Acme")


def test_a_host_template_of_the_same_name_wins():
    own_page = {
        "noticebar/page.html": "<main id=own>{% block noticebar_page %}{% endblock %}</main>"
    }
    app = make_host(noticebar=for_admin(), templates=own_page)

    assert html(app.test_client().get("/noticebar/notifications")).select_one("#own h1")


def test_two_apps_from_one_extension_share_nothing(tmp_path):
    noticebar = for_admin()
    first = make_host(f"sqlite:///{tmp_path}/first.db", noticebar)
    second = make_host(f"sqlite:///{tmp_path}/second.db", noticebar)
    with first.app_context():
        notify(1, "message", HELLO)

    pages = [html(app.test_client().get("/noticebar/notifications")) for app in (first, second)]
    assert [len(page.select("[data-notice]")) for page in pages] == [1, 0]


def test_no_background_work_starts_for_a_test_client_or_a_command():
    app = make_host(noticebar=for_admin())
    before = set(threading.enumerate())

    assert app.test_client().get("/noticebar/notifications").status_code == 200
    assert app.test_cli_runner().invoke(args="noticebar notify 1 Hello").exit_code == 0
    assert set(threading.enumerate()) <= before


def test_mounting_before_the_database_says_what_to_do():
    with pytest.raises(SetupError, match=r"after db\.init_app"):
        Noticebar(Flask("acme"), SQLAlchemy())


def test_a_host_that_has_only_named_binds_is_told_what_is_missing():
    with pytest.raises(SetupError, match="SQLALCHEMY_DATABASE_URI"):
        make_host(None, for_admin(), SQLALCHEMY_BINDS={"orders": "sqlite://"})


HOST_WITH_MIGRATIONS = """
import os
from flask import Flask
from flask_migrate import Migrate
from flask_sqlalchemy import SQLAlchemy
from noticebar import Noticebar

app = Flask(__name__)
app.config.update(SECRET_KEY="acme", SQLALCHEMY_DATABASE_URI=os.environ["NOTICEBAR_DATABASE_URL"])
db = SQLAlchemy(app)
db.Table("orders", db.Column("id", db.Integer, primary_key=True))
{}(app, db)
{}(app, db)
"""


def test_the_hosts_migrations_neither_drop_nor_adopt_its_tables(tmp_path, database_url):
    def flask(command):
        arguments = [sys.executable, "-m", "flask", *command.split()]
        environment = clean_environment(database_url=database_url)
        subprocess.run(arguments, cwd=tmp_path, env=environment, check=True)

    (tmp_path / "app.py").write_text(HOST_WITH_MIGRATIONS.format("Migrate", "Noticebar"))
    for command in ("noticebar upgrade", "db init", "db migrate", "db upgrade"):
        flask(command)
    (tmp_path / "app.py").write_text(HOST_WITH_MIGRATIONS.format("Noticebar", "Migrate"))
    flask("db check")

    (revision,) = (tmp_path / "migrations/versions").glob("*.py")
    assert "create_table('orders'" in revision.read_text()
    assert "noticebar" not in revision.read_text()
