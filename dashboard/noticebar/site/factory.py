"""Builds the standalone app: accounts and projects, with the extension mounted on them."""

from typing import Any

from flask import Flask

from noticebar import Noticebar
from noticebar.core import htmx
from noticebar.core.rendering import with_plain_globals
from noticebar.core.settings import load_settings
from noticebar.preferences.destinations import expect_users_without_accounts
from noticebar.preferences.languages import let_users_choose
from noticebar.site import cookies, database, errors, fields, headers, languages, storage
from noticebar.site.accounts import link_views, people, people_views, session, views
from noticebar.site.projects import invite_views
from noticebar.site.projects import views as project_views
from noticebar.site.server.logs import set_up_logging
from noticebar.site.server.proxy import behind_proxy


def create_app(**config: Any) -> Flask:
    """The app, on a database that is up to date. `config` wins over the environment."""
    app = build_app(**config)
    with app.app_context():
        database.upgrade()
    return app


def build_app(**config: Any) -> Flask:
    """The app, without a connection to its database."""
    app = Flask("noticebar", static_folder=None, template_folder=None)
    app.config.update(cookies.CONFIG, NOTICEBAR_BASE_TEMPLATE="noticebar/site/base.html")
    app.config.update(config)
    settings = load_settings(app.config)
    set_up_logging(settings)
    database.connect(app, settings)
    app.secret_key = storage.secret_key(settings)
    app.session_interface = cookies.Sessions()
    session.manage_sign_ins(app)

    noticebar = Noticebar(app, database.db, url_prefix="", offer_every_kind=True)
    noticebar.current_recipient(session.signed_in_recipient)
    noticebar.find_recipient(people.find_recipient)
    noticebar.user_id_for(people.user_id_for)
    let_users_choose(app.extensions["noticebar"])
    expect_users_without_accounts(app.extensions["noticebar"])

    for pages in (views, link_views, people_views, project_views, invite_views, languages):
        app.register_blueprint(pages.bp)
    app.after_request(headers.secure)
    app.after_request(htmx.redirect_in_browser)
    app.add_template_filter(fields.initials)
    with_plain_globals(app.jinja_env)
    errors.register_error_pages(app)
    behind_proxy(app, settings)
    return app
