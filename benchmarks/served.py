"""The apps that are served, each with a route of a bare Flask app in the same worker."""

import os
import sys
from typing import Any

from flask import Flask


def host() -> Flask:
    from benchmarks.host import create_app

    return _with_empty_route(create_app(os.environ["NOTICEBAR_DATABASE_URL"]))


def standalone() -> Flask:
    from noticebar.site.factory import build_app

    return _with_empty_route(build_app())


def _with_empty_route(app: Flask) -> Flask:
    bare, real = Flask("bare"), app.wsgi_app
    bare.add_url_rule("/empty", "empty", lambda: "")

    def dispatch(environ: Any, start: Any) -> Any:
        return (bare.wsgi_app if environ["PATH_INFO"] == "/empty" else real)(environ, start)

    app.wsgi_app = dispatch  # type: ignore[method-assign,assignment]
    return app


if __name__ == "__main__":
    # As `noticebar serve` does.
    from noticebar.core.settings import load_settings
    from noticebar.site.server import listeners
    from noticebar.site.server.launch import run_server

    site, overleaf = map(listeners.bind, sys.argv[1:])
    run_server(site, load_settings({}), factory="benchmarks.served:standalone", overleaf=overleaf)
