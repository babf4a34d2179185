"""The Flask extension."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from flask import Blueprint, Flask
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import URL, Engine

from noticebar.channels.own import OwnChannels, Sender
from noticebar.core import assets, csrf, translation
from noticebar.core.folders import TEMPLATES
from noticebar.core.ids import IdConverter
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import EXTENSION_NAME, Hooks, Runtime
from noticebar.core.settings import SetupError, load_settings
from noticebar.db import caller, location
from noticebar.db.database import Database
from noticebar.extension import background, cli, host_migrations
from noticebar.extension.widgets import Widgets
from noticebar.extension.wirings import WIRINGS
from noticebar.notices.kinds import categories
from noticebar.notices.used_kinds import offered_categories

Asker = TypeVar("Asker", bound=Callable[[], Recipient | None])
Finder = TypeVar("Finder", bound=Callable[[str], Recipient | None])
Namer = TypeVar("Namer", bound=Callable[[str], str])


class Noticebar:
    """Notices, broadcasts and their pages, in an app that has its own users.

    noticebar = Noticebar(app, db)
    noticebar = Noticebar(app, database_url="sqlite:///noticebar.db")
    """

    def __init__(
        self,
        app: Flask | None = None,
        db: SQLAlchemy | None = None,
        *,
        url_prefix: str = "/noticebar",
        database_url: str | URL | None = None,
        offer_every_kind: bool = False,
    ) -> None:
        self._db, self._url_prefix, self._hooks = db, url_prefix, Hooks()
        self._database_url, self._offers_every_kind = database_url, offer_every_kind
        self._channels = OwnChannels()
        if app is not None:
            self.init_app(app)

    def init_app(
        self,
        app: Flask,
        db: SQLAlchemy | None = None,
        *,
        url_prefix: str | None = None,
        database_url: str | URL | None = None,
    ) -> None:
        current = self._runtime_for(app, db or self._db, database_url or self._database_url)
        app.extensions[EXTENSION_NAME] = current
        if current.db:
            caller.watch(current.db)
        _mount(current, self._url_prefix if url_prefix is None else url_prefix)
        app.jinja_env.globals["noticebar"] = Widgets(current)
        app.jinja_env.globals.update(translation.TEMPLATE_GLOBALS)
        app.cli.add_command(cli.group)
        host_migrations.hide_our_tables()
        background.start_with_first_request(current)
        for each in WIRINGS:
            each.set_up(current)
        self._channels.add_app(current)

    def current_recipient(self, asker: Asker) -> Asker:
        """Register the function that says who is looking: a Recipient, or None for a visitor."""
        self._hooks.current_recipient = asker
        return asker

    def find_recipient(self, finder: Finder) -> Finder:
        """Register the function that looks up a user id's Recipient, for mail and channels."""
        self._hooks.find_recipient = finder
        return finder

    def user_id_for(self, namer: Namer) -> Namer:
        """Register the function that turns what an admin typed, such as an address, into an id.

        It raises LookupError, with a message, if there is no such user.
        """
        self._hooks.user_id_for = namer
        return namer

    def channel(self, name: str, *, label: str | None = None) -> Callable[[Sender], Sender]:
        """Register a function of (recipient, message) that reaches people who are not looking.

        An exception means "try again". `Undeliverable` is final.
        """
        return self._channels.decorator(name, label)

    def _runtime_for(
        self, app: Flask, db: SQLAlchemy | None, database_url: str | URL | None
    ) -> Runtime:
        if EXTENSION_NAME in app.extensions:
            raise SetupError("This app already has Noticebar")
        settings = load_settings(app.config)
        wait = settings.database_wait_seconds
        engine = _own_engine(app, database_url, wait) if database_url else _hosts_engine(app, db)
        database = Database(engine, wait)
        return Runtime(
            app,
            db,
            settings,
            database,
            self._hooks,
            categories,
            offered_categories,
            offers_every_kind=self._offers_every_kind,
            has_own_database=bool(database_url),
        )


def _hosts_engine(app: Flask, db: SQLAlchemy | None) -> Engine:
    if db is None or "sqlalchemy" not in app.extensions:
        raise SetupError(
            "Noticebar needs the app's SQLAlchemy object, after db.init_app(app), "
            "or a database_url for a database of its own"
        )
    with app.app_context():
        if None not in db.engines:
            raise SetupError("Noticebar uses the default database: set SQLALCHEMY_DATABASE_URI")
        return db.engine


def _own_engine(app: Flask, typed: str | URL, wait: float) -> Engine:
    # A relative file is in the instance folder, as with Flask-SQLAlchemy.
    url = location.url_of(typed, "database_url", Path(app.instance_path))
    try:
        location.create_file(url)
    except OSError as error:
        raise SetupError(f"database_url: cannot use {url.database}: {error.strerror}") from None
    return location.engine_at(url, wait)


def _mount(current: Runtime, url_prefix: str) -> None:
    app = current.app
    app.url_map.converters["noticebar_id"] = IdConverter
    # Flask searches the app's templates first, then each blueprint's in this order.
    if overrides := current.settings.templates_dir:
        folder = overrides.resolve()
        app.register_blueprint(Blueprint("noticebar_templates", __name__, template_folder=folder))
    parent = Blueprint("noticebar", __name__, template_folder=TEMPLATES, cli_group=None)
    csrf.exempt_from_the_hosts_check(parent)
    for blueprint in [assets.bp, *(blueprint for each in WIRINGS for blueprint in each.blueprints)]:
        parent.register_blueprint(blueprint)
    app.register_blueprint(parent, url_prefix=url_prefix.rstrip("/"))
