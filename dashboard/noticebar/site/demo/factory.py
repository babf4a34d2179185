"""The standalone app, with the demo's pages added."""

from urllib.parse import urlsplit

from flask import Blueprint, Flask, abort, request

from noticebar.core.folders import TEMPLATES
from noticebar.core.runtime import runtime
from noticebar.site.demo import channels, mail_views, panel, sign_in
from noticebar.site.factory import build_app


def create_demo_app() -> Flask:
    app = build_app(IS_DEMO=True)
    with app.app_context():
        own = urlsplit(runtime().settings.public_url or "")
    # Cookies ignore the port, and a real site or another demo may be on the next one.
    app.config["SESSION_COOKIE_NAME"] = f"noticebar_demo_{own.port}"

    @app.before_request
    def refuse_other_names() -> None:
        # Any web page can point a name of its own at loopback, and would then get in as the admin.
        if urlsplit(request.host_url).hostname not in (own.hostname, "localhost", "127.0.0.1"):
            abort(400, f"The demo answers only at {own.geturl()}/ and at localhost.")

    app.register_blueprint(Blueprint("demo_kinds", __name__, template_folder=TEMPLATES / "demo"))
    channels.add_chat(app)
    for pages in (sign_in, panel, mail_views, channels):
        app.register_blueprint(pages.bp)
    return app
