"""A small host app with Noticebar mounted, for tests in this process and under a real server."""

import os

import sqlalchemy as sa
from flask import Flask, redirect, render_template_string, request, session
from flask_sqlalchemy import SQLAlchemy

from noticebar import Noticebar, Recipient, disconnect
from noticebar.db import migrate

#: The default of three seconds can run out on a machine that is merely busy.
DATABASE_WAIT_SECONDS = 30

PAGE = """<!DOCTYPE html><html lang="en" class="nb-document"><head><title>Host</title>
<meta name="viewport" content="width=device-width, initial-scale=1">{{ noticebar.head() }}</head>
<body>{{ noticebar.broadcasts() }}<header>{{ noticebar.bell() }}</header>
<main><h1>Host</h1>{{ noticebar.banner() }}<label>Note <input name="note"></label></main>
</body></html>"""


def recipient(user_id):
    return Recipient(user_id, email=f"{user_id}@example.org", is_admin=user_id.startswith("admin"))


def create_host(database_url=None, url_prefix="", **config):
    """`/as/<user>` signs in; users whose id starts with "admin" are admins."""
    app = Flask("host", static_folder=None, template_folder=None)
    app.config.update(
        SECRET_KEY="host",
        SQLALCHEMY_DATABASE_URI=database_url or os.environ["NOTICEBAR_DATABASE_URL"],
        **config,
    )
    wait = "NOTICEBAR_DATABASE_WAIT_SECONDS"
    app.config.setdefault(wait, os.environ.get(wait, DATABASE_WAIT_SECONDS))
    db = SQLAlchemy(app)

    class Record(db.Model):
        id = sa.Column(sa.Integer, primary_key=True)
        text = sa.Column(sa.Text)

    app.db, app.Record = db, Record
    noticebar = Noticebar(app, db, url_prefix=url_prefix)
    noticebar.current_recipient(lambda: recipient(session["user"]) if "user" in session else None)
    noticebar.find_recipient(recipient)

    @app.get("/")
    def home():
        return render_template_string(PAGE)

    @app.get("/as/<user>")
    def sign_in(user):
        session["user"] = user
        return redirect(f"{request.script_root}/")

    @app.get("/sign-out")
    def sign_out():
        disconnect(session.pop("user"))
        return redirect(f"{request.script_root}/")

    with app.app_context():
        if db.engine.dialect.name == "sqlite":
            with db.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        migrate.upgrade(app.extensions["noticebar"].database, migrate.NOTICEBAR)
    with app.extensions["noticebar"].database.write(wait=120) as connection:
        app.extensions["noticebar"].database.dialect.lock_for_migration(connection)
        db.metadata.create_all(connection)
    return app


def close_host(app):
    with app.app_context():
        app.db.engine.dispose()
    app.extensions["noticebar"].database.close()
