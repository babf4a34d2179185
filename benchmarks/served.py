"""The apps that are served, each with a route of a bare Flask app in the same worker."""

import json
import os
import sys
from typing import Any

from flask import Blueprint, Flask, Response, request

from noticebar.core import clock, jobs
from noticebar.notices import purge
from noticebar.overleaf.store import select_unread


def host() -> Flask:
    from benchmarks.host import create_app

    return _with_empty_route(create_app(os.environ["NOTICEBAR_DATABASE_URL"]))


def standalone() -> Flask:
    from noticebar.site.factory import build_app

    app = build_app()
    return _with_empty_route(app, _floor(app))


def _floor(app: Flask) -> Blueprint:
    """The least that Overleaf's list could do in Flask: its query, and the rows as JSON."""
    database, bp = app.extensions["noticebar"].database, Blueprint("floor", __name__)

    @bp.get("/floor")
    def floor() -> Response:
        with database.read() as connection:
            rows = select_unread(connection, user_id=request.query_string.decode(), now=clock.now())
        return Response(json.dumps(rows), mimetype="application/json")

    return bp


def _with_empty_route(app: Flask, *more: Blueprint) -> Flask:
    bare, real = Flask("bare"), app.wsgi_app
    bare.add_url_rule("/empty", "empty", lambda: "")
    for blueprint in more:
        bare.register_blueprint(blueprint)

    @bare.post("/purge")
    def purge_now() -> str:
        """As the job does, which comes only every 20 seconds."""
        assert jobs.run_once(app.extensions["noticebar"], jobs.Job("purge-now", 0, purge.purge))
        return ""

    def dispatch(environ: Any, start: Any) -> Any:
        is_bare = environ["PATH_INFO"] in ("/empty", "/floor", "/purge")
        return (bare.wsgi_app if is_bare else real)(environ, start)

    app.wsgi_app = dispatch  # type: ignore[method-assign,assignment]
    return app


if __name__ == "__main__":
    # As `noticebar serve` does.
    from noticebar.core.settings import load_settings
    from noticebar.site.server import listeners
    from noticebar.site.server.launch import run_server

    site, overleaf = map(listeners.bind, sys.argv[1:])
    run_server(site, load_settings({}), factory="benchmarks.served:standalone", overleaf=overleaf)
