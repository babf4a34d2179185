"""`noticebar serve`, plus a route of a bare Flask app in the same worker to compare with."""

import sys
from typing import Any

from flask import Flask

from noticebar.core.settings import load_settings
from noticebar.site.factory import build_app
from noticebar.site.server import listeners
from noticebar.site.server.launch import run_server


def with_empty_route() -> Flask:
    app, bare = build_app(), Flask("bare")
    bare.add_url_rule("/empty", "empty", lambda: "")
    real = app.wsgi_app

    def dispatch(environ: Any, start: Any) -> Any:
        return (bare.wsgi_app if environ["PATH_INFO"] == "/empty" else real)(environ, start)

    app.wsgi_app = dispatch  # type: ignore[method-assign,assignment]
    return app


if __name__ == "__main__":
    site, overleaf = map(listeners.bind, sys.argv[1:])
    factory = "benchmarks.served:with_empty_route"
    run_server(site, load_settings({}), factory=factory, overleaf=overleaf)
