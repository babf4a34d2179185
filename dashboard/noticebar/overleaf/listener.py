"""The WSGI app for the port on which Noticebar stands in for Overleaf's notifications service."""

import logging
from collections.abc import Iterable
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException, NotFound

from noticebar.core.fields import describe
from noticebar.core.runtime import EXTENSION_NAME, runtime
from noticebar.notices.outcomes import Status
from noticebar.overleaf.guard import Guard, Network
from noticebar.overleaf.routes import ROUTES, Answer

log = logging.getLogger("noticebar")
_STATUS_LINES = {status: f"{status.value} {status.phrase}" for status in HTTPStatus}


def overleaf_app(app: Flask, allowed_networks: Iterable[Network] = ()) -> WSGIApplication:
    """Serve this on a port of its own. Loopback is always allowed."""
    guard = Guard(allowed_networks, app.extensions[EXTENSION_NAME].settings.overleaf_hosts)

    def listener(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with app.app_context():
            status, answer = _answer(guard, environ)
        body = answer.body.encode()
        headers = [
            ("Content-Type", answer.content_type),
            ("Content-Length", str(len(body))),
            ("X-Content-Type-Options", "nosniff"),
        ]
        if status is HTTPStatus.SERVICE_UNAVAILABLE:
            headers.append(("Retry-After", "1"))
        start_response(_STATUS_LINES[status], headers)
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]

    return listener


def _answer(guard: Guard, environ: WSGIEnvironment) -> tuple[HTTPStatus, Answer]:
    try:
        guard.check(environ)
        return HTTPStatus.OK, _dispatch(environ)
    except ValidationError as error:
        return _refusal(environ, HTTPStatus.BAD_REQUEST, describe(error))
    except HTTPException as error:
        return _refusal(environ, HTTPStatus(error.code or 500), vars(error).get("description"))
    except Exception as error:
        if environ["REQUEST_METHOD"] == "POST":
            runtime().counts["outcomes", Status.FAILED] += 1
        log.exception("The Overleaf listener could not answer a %s", environ["REQUEST_METHOD"])
        is_database = isinstance(error, SQLAlchemyError)
        status = HTTPStatus.SERVICE_UNAVAILABLE if is_database else HTTPStatus.INTERNAL_SERVER_ERROR
        return status, Answer(status.phrase)


def _dispatch(environ: WSGIEnvironment) -> Answer:
    method = environ["REQUEST_METHOD"].replace("HEAD", "GET")
    path = (environ.get("RAW_URI") or environ["REQUEST_URI"]).partition("?")[0]
    for route_method, pattern, view in ROUTES:
        if method == route_method and (parts := pattern.fullmatch(path)):
            return view(environ, *parts.groups())
    raise NotFound


def _refusal(
    environ: WSGIEnvironment, status: HTTPStatus, reason: str | None
) -> tuple[HTTPStatus, Answer]:
    """What the original refuses too has no reason, and keeps the original's bare answer."""
    text = f"{status.phrase}: {reason}" if reason else status.phrase
    # Overleaf's client drops a refusal without a word, so this line is all that an operator sees.
    if status is not HTTPStatus.NOT_FOUND:
        log.warning("The Overleaf listener refused a %s: %s", environ["REQUEST_METHOD"], text)
    return status, Answer(text)
