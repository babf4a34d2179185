"""The API's one endpoint in the host: it finds the view, checks the key and validates the input.

Hosts let `noticebar.api.dispatch` past their sign-in hooks, and none of their error handlers sees
an error from here. A view takes its path's ids, and a `body` or `query` as its annotated model.
"""

import logging
import re
from http import HTTPMethod
from typing import Any

from flask import Blueprint, Response, request, url_for
from flask.blueprints import BlueprintSetupState
from pydantic import ValidationError
from pydantic_core import to_json
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.routing import BaseConverter

from noticebar.api import (
    broadcasts,
    delivery_log,
    inbox,
    openapi,
    problems,
    push,
    sending,
    stats,
    users,
)
from noticebar.api.access import Access
from noticebar.api.problems import Problem, wrong_field
from noticebar.core import routing
from noticebar.core.fields import describe, user_id_text
from noticebar.core.ids import IdConverter
from noticebar.core.routing import Router, View
from noticebar.core.runtime import runtime
from noticebar.db.failures import named_reason_of
from noticebar.notices.outcomes import Status
from noticebar.notices.payload import MAX_DEPTH
from noticebar.notices.send import catch_up

log = logging.getLogger("noticebar")
bp = Blueprint("api", __name__, url_prefix="/api/v1")
_about = Blueprint("About", __name__)
_METHODS = [*(method.value for method in HTTPMethod), "QUERY"]
# No view has nearly so many, and pydantic would describe each unknown one.
_MOST_FIELDS = 200


@_about.get("/openapi.json")
@Access(scope=None, even_when_off=True)
def get_openapi() -> dict[str, Any]:
    """Get this description."""
    return openapi.describe(ROUTES) | {"servers": [{"url": url_for("noticebar.api.dispatch")}]}


_router = Router(
    sending.bp, inbox.bp, users.bp, push.bp, broadcasts.bp, delivery_log.bp, stats.bp, _about
)
ROUTES = openapi.routes_of(_router)


class _RestConverter(BaseConverter):
    regex = r"[\s\S]*"
    part_isolating = False


@bp.record
def _add_converter(state: BlueprintSetupState) -> None:
    state.app.url_map.converters["noticebar_rest"] = _RestConverter


@bp.route("", methods=_METHODS)
@bp.route("/<noticebar_rest:rest>", methods=_METHODS, merge_slashes=False)
def dispatch(rest: str = "") -> Response:
    try:
        response = _as_response(_call(*_router.match(rest)))
    except Exception as error:
        response = problems.from_error(error).response
    response.headers["Cache-Control"] = "no-store"
    return response


def _call(view: View, ids: dict[str, str]) -> Any:
    current, access = runtime(), Access.of(view)
    try:
        access.check_key()
        arguments = _checked(ids) | _query_for(view) | _body_for(view)
        if current.settings.enabled or access.even_when_off:
            if request.method != "GET" and "user_id" in ids:
                catch_up(ids["user_id"])
            return view(**arguments)
    except SQLAlchemyError as error:
        if access.scope == "send":
            current.counts["outcomes", Status.FAILED] += 1
        log.error("The API's %s failed: %s", view.__name__, named_reason_of(error))
        detail = "The database is not available. Try again."
        raise Problem(503, detail, headers={"Retry-After": "1"}) from None
    if access.answer_when_off is None:
        raise Problem(503, "Noticebar is switched off here: NOTICEBAR_ENABLED is false.")
    return access.answer_when_off


def _checked(ids: dict[str, str]) -> dict[str, Any]:
    for name, value in ids.items():
        if name == "user_id":
            try:
                user_id_text(value)
            except ValidationError as error:
                raise wrong_field(name, describe(error)) from None
        elif not re.fullmatch(IdConverter.regex, value):
            raise Problem(404, f"There is nothing with that {name}: one is 24 hex digits.")
    return ids


def _query_for(view: View) -> dict[str, Any]:
    model = view.__annotations__.get("query")
    for name, values in request.args.lists():
        # A filter that is ignored without a word would widen a DELETE.
        if model is None:
            raise wrong_field(name, "this route takes no query")
        if len(values) > 1:
            raise wrong_field(name, "is given more than once")
    return {"query": model.model_validate(request.args.to_dict())} if model else {}


def _body_for(view: View) -> dict[str, Any]:
    model = view.__annotations__.get("body")
    if model is None or (view.__defaults__ and not routing.body()):
        return {}
    fields = routing.json_body(MAX_DEPTH)
    if not isinstance(fields, dict):
        raise Problem(422, "The body must be a JSON object.")
    if len(fields) > _MOST_FIELDS:
        raise Problem(422, f"The body has {len(fields):,} fields. Put your own under `data`.")
    return {"body": model.model_validate(fields)}


def _as_response(result: Any) -> Response:
    if isinstance(result, Response):
        return result
    value, status = result if isinstance(result, tuple) else (result, 200)
    # Not the app's JSON provider, which is the host's and may sort a payload's keys.
    return Response(
        b"" if status == 204 else to_json(value), status, content_type="application/json"
    )
