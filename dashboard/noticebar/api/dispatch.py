"""The one view of the API: it finds the route, checks the key and turns every error into a problem.

Flask routes on the decoded path, where a slash in a user id looks like any other, and it gives a
404 or 405 to the host's error handlers. So everything under /api/v1 comes here.
"""

import logging
import re
import sqlite3
from http import HTTPMethod
from typing import Any

from flask import Blueprint, Request, Response, request
from flask.blueprints import BlueprintSetupState
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.routing import BaseConverter

from noticebar.api import keys, problems, rate, reading
from noticebar.api.problems import Problem
from noticebar.api.routes import Route, answer
from noticebar.api.table import find_route
from noticebar.core.fields import describe, user_id_text
from noticebar.core.ids import IdConverter
from noticebar.core.runtime import Runtime, runtime
from noticebar.db.failures import named_reason_of
from noticebar.notices.outcomes import Status

log = logging.getLogger("noticebar")
bp = Blueprint("api", __name__, url_prefix="/api/v1")
_METHODS = [*(method.value for method in HTTPMethod), "QUERY"]


class _RestConverter(BaseConverter):
    regex = r"[\s\S]*"
    part_isolating = False


@bp.record
def _add_converter(state: BlueprintSetupState) -> None:
    state.app.url_map.converters["noticebar_rest"] = _RestConverter


@bp.route("", methods=_METHODS)
@bp.route("/<noticebar_rest:rest>", methods=_METHODS, merge_slashes=False)
def dispatch(rest: str = "") -> Response:
    return respond(request, rest)


def respond(request: Request, rest: str) -> Response:
    """`rest` is the path after the API's own."""
    try:
        route, ids = find_route(request.method, reading.segments(request.environ, rest))
        response = _serve(runtime(), request, route, ids)
    except Problem as problem:
        response = problem.response
    except Exception:
        log.exception("An API request failed")
        response = Problem(500, "Something went wrong. The server's log has the cause.").response
    response.headers.add("Cache-Control", "no-store")
    return response


def _serve(current: Runtime, request: Request, route: Route, ids: dict[str, str]) -> Response:
    try:
        if route.scope:
            rate.count_request(current, keys.authenticate(request, route.scope).id)
        if not (current.settings.enabled or route.even_when_off):
            raise Problem(503, "Noticebar is switched off here: NOTICEBAR_ENABLED is false.")
        result = route.handler(**_checked(ids), **_input(route, request))
    except ValidationError as error:
        raise problems.invalid(error) from None
    except (SQLAlchemyError, sqlite3.Error) as error:
        raise _unavailable(current, route, error) from None
    return result if isinstance(result, Response) else answer(result, next(iter(route.answers)))


def _checked(ids: dict[str, str]) -> dict[str, str]:
    for name, value in ids.items():
        if name == "user_id":
            try:
                user_id_text(value)
            except ValidationError as error:
                raise problems.wrong_field(name, describe(error)) from None
        elif not re.fullmatch(IdConverter.regex, value):
            raise Problem(404, f"There is nothing with that {name}: one is 24 hex digits.")
    return ids


def _input(route: Route, request: Request) -> dict[str, Any]:
    given = {}
    if route.query:
        given["query"] = route.query.model_validate(reading.query_of(request))
    elif request.query_string and request.args:
        # A filter that is ignored without a word would widen a DELETE.
        raise problems.wrong_field(next(iter(request.args)), "this route takes no query")
    if route.body and ((body := reading.bytes_of(request)) or not route.body_is_optional):
        given["body"] = route.body.model_validate(reading.json_object(request, body))
    return given


def _unavailable(current: Runtime, route: Route, error: Exception) -> Problem:
    if route.scope == "send":
        current.counts["outcomes", Status.FAILED] += 1
    reason = named_reason_of(error)
    log.error("%s /api/v1%s failed: %s", route.method, route.path, reason)
    return Problem(503, "The database is not available. Try again.", headers={"Retry-After": "1"})
