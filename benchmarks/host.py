"""An ordinary Flask host, which uses only Noticebar's public names.

Its page reads the session cookie, loads the user with one query and renders one template.
"""

from typing import Any

import sqlalchemy as sa
from flask import Flask, g, render_template, session
from flask_sqlalchemy import SQLAlchemy

from noticebar import Noticebar, Recipient

db, noticebar = SQLAlchemy(), Noticebar()


class User(db.Model):
    __tablename__ = "users"

    id = sa.Column(sa.String(24), primary_key=True)
    email = sa.Column(sa.Text, nullable=False)
    name = sa.Column(sa.Text, nullable=False)
    locale = sa.Column(sa.Text, nullable=False)
    organisation = sa.Column(sa.Text, nullable=False)
    plan = sa.Column(sa.Text, nullable=False)


class Export(db.Model):
    """What the host writes in a transaction of its own."""

    __tablename__ = "exports"

    id = sa.Column(sa.Integer, primary_key=True)
    name = sa.Column(sa.Text, nullable=False)


def current_user() -> User | None:
    if "user" not in g:
        g.user = db.session.get(User, session["user_id"]) if "user_id" in session else None
    return g.user


def _recipient(user: User | None) -> Recipient | None:
    if user is None:
        return None
    tags = [f"org:{user.organisation}", f"plan:{user.plan}"]
    return Recipient(user.id, email=user.email, name=user.name, locale=user.locale, tags=tags)


noticebar.current_recipient(lambda: _recipient(current_user()))
noticebar.find_recipient(lambda user_id: _recipient(db.session.get(User, user_id)))


@noticebar.channel("chat")
def to_chat(_recipient: Recipient, _message: object) -> None:
    """Only the planning of its deliveries is measured."""


def create_app(database_url: str, **config: Any) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(SECRET_KEY="bench", SQLALCHEMY_DATABASE_URI=database_url, **config)
    # One for each request in flight, so that the page without fragments is at its best.
    app.config["SQLALCHEMY_ENGINE_OPTIONS"] = {"pool_size": 32}
    db.init_app(app)
    with app.app_context():
        if db.engine.dialect.name == "sqlite":
            sa.event.listen(db.engine, "connect", _make_durable)
    noticebar.init_app(app, db)

    @app.get("/")
    def home() -> str:
        return render_template("home.html", user=current_user(), with_fragments=True)

    @app.get("/plain")
    def plain() -> str:
        return render_template("home.html", user=current_user(), with_fragments=False)

    return app


def _make_durable(connection: Any, _record: object) -> None:
    connection.execute("PRAGMA synchronous=FULL")
