"""Answers a signed-in tab's poll ahead of Flask when nothing has changed, as it mostly has not.

Anything else, a database error included, goes on to the poll's own view.
"""

from collections.abc import Iterable
from contextlib import suppress
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.http import parse_cookie

from noticebar.live import polling
from noticebar.site.accounts import sign_ins
from noticebar.site.cookies import Sessions


def answer_unchanged_polls(app: Flask, sessions: Sessions) -> None:
    wsgi = app.wsgi_app

    def is_unchanged(environ: WSGIEnvironment) -> bool:
        # Flask-Login's own name for the id that it keeps.
        token = sessions.contents_of(app, parse_cookie(environ)).get("_user_id")
        with app.app_context(), suppress(SQLAlchemyError):
            recipient = sign_ins.holder_of(token) if token else None
            return bool(recipient) and polling.is_current(environ, polling.written_for(recipient))
        return False

    def quick(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if (
            environ["PATH_INFO"] == polling.PATH
            and environ["REQUEST_METHOD"] == "GET"
            and "HTTP_IF_NONE_MATCH" in environ
            and "HTTP_X_NOTICEBAR_TOKEN" not in environ
            and is_unchanged(environ)
        ):
            etag = environ["HTTP_IF_NONE_MATCH"]
            start("304 Not Modified", [("ETag", etag), ("Cache-Control", "no-store")])
            return []
        return wsgi(environ, start)

    app.wsgi_app = quick  # type: ignore[method-assign, assignment]
