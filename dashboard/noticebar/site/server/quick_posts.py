"""Takes a producer's notice straight to the API: it needs no session, routing or page hooks."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask

from noticebar.api import dispatch
from noticebar.site.headers import secure

_ROUTE = "notices"
_PATH = f"{dispatch.bp.url_prefix}/{_ROUTE}"


def take_notices_directly(app: Flask) -> None:
    wsgi = app.wsgi_app

    def quick(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] != _PATH or environ["REQUEST_METHOD"] != "POST":
            return wsgi(environ, start)
        with app.app_context():
            response = dispatch.respond(app.request_class(environ, populate_request=False), _ROUTE)
        return secure(response)(environ, start)

    app.wsgi_app = quick  # type: ignore[method-assign, assignment]
