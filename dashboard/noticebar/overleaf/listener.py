"""The WSGI app for the port on which Noticebar stands in for Overleaf's notifications service."""

import logging
from collections.abc import Iterable
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, request
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from noticebar.core.fields import describe
from noticebar.core.routing import Router
from noticebar.core.runtime import EXTENSION_NAME, runtime
from noticebar.notices.outcomes import Status
from noticebar.overleaf import views
from noticebar.overleaf.guard import Guard, Network

log = logging.getLogger("noticebar")
_router = Router(
    views.bp, strict_slashes=False, object_id=views.ObjectIdConverter, key=views.KeyConverter
)


def overleaf_app(app: Flask, allowed_networks: Iterable[Network] = ()) -> WSGIApplication:
    """Serve this on a port of its own. Loopback is always allowed."""
    guard = Guard(allowed_networks, app.extensions[EXTENSION_NAME].settings.overleaf_hosts)

    def listener(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with app.request_context(environ):
            response = _answer(guard)
        response.headers["X-Content-Type-Options"] = "nosniff"
        # /status and /health_check say what the original says, so this tells the two apart.
        response.headers["X-Powered-By"] = "Noticebar"
        return response(environ, start_response)

    return listener


def _answer(guard: Guard) -> Response:
    try:
        guard.check(request.environ)
        view, arguments = _router.match(request.path[1:])
        if runtime().settings.enabled or view in views.EVEN_WHEN_OFF:
            answer = view(**arguments)
        else:
            answer = views.ANSWERS_WHEN_OFF.get(view, "OK")
        return views.as_response(answer)
    except (NotFound, MethodNotAllowed):
        return views.as_response("Not Found", 404)
    except ValidationError as error:
        return _refusal(HTTPStatus.BAD_REQUEST, describe(error))
    except HTTPException as error:
        return _refusal(HTTPStatus(error.code or 500), vars(error).get("description"))
    except Exception as error:
        if request.method == "POST":
            runtime().counts["outcomes", Status.FAILED] += 1
        log.exception("The Overleaf listener could not answer a %s", request.method)
        if isinstance(error, SQLAlchemyError):
            return Response("Service Unavailable", 503, {"Retry-After": "1"}, "text/plain")
        return views.as_response("Internal Server Error", 500)


def _refusal(status: HTTPStatus, reason: str | None) -> Response:
    """What the original refuses too has no reason, and keeps the original's bare answer."""
    text = f"{status.phrase}: {reason}" if reason else status.phrase
    # Overleaf's client drops a refusal without a word, so this line is all that an operator sees.
    log.warning("The Overleaf listener refused a %s: %s", request.method, text)
    return views.as_response(text, status)
