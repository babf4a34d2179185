"""The OpenAPI description, from the views' signatures. Pydantic writes the schemas."""

import inspect
import re
from functools import cache
from http import HTTPStatus
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from noticebar.api import problems
from noticebar.api.access import Access
from noticebar.core.fields import Name
from noticebar.core.ids import IdConverter
from noticebar.core.routing import Router, View

Json = dict[str, Any]
_PROBLEMS = {
    400: "The body is not JSON.",
    401: "The key is missing, unknown or revoked.",
    403: "The key can only send.",
    404: "There is no such thing.",
    409: "It was changed by somebody else meanwhile.",
    413: "The body is over 1 MiB.",
    415: "The Content-Type is not application/json.",
    422: "A field is unknown, missing or wrong. `errors` names each.",
    429: "The key is over its rate limit. Wait for `Retry-After` seconds.",
    503: "With `Retry-After`, the database is not available. Without, Noticebar is switched off.",
}
_USER_ID = TypeAdapter[str](Name).json_schema()
_PUBLIC_ID = {"type": "string", "pattern": f"^{IdConverter.regex}$"}


class Route(NamedTuple):
    method: str
    path: str
    tag: str
    view: View
    body: Any
    query: Any


def routes_of(router: Router) -> tuple[Route, ...]:
    routes = []
    for rule in router.url_map.iter_rules():
        (method,) = set(rule.methods or ()) - {"HEAD"}
        view, path = router.views[rule.endpoint], re.sub(r"<(\w+)>", r"{\1}", rule.rule)
        models = map(view.__annotations__.get, ("body", "query"))
        routes.append(Route(method, path, rule.endpoint.partition(".")[0], view, *models))
    return tuple(routes)


@cache
def describe(routes: tuple[Route, ...]) -> Json:
    paths: Json = {}
    schemas: Json = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, schemas)
    problem = _content(problems.ProblemDetails, "serialization", schemas, problems.MEDIA_TYPE)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Noticebar", "version": "1"},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "responses": {
                str(status): {"description": text} | problem for status, text in _PROBLEMS.items()
            },
        },
    }


def _content(
    type_: Any, mode: JsonSchemaMode, schemas: Json, media_type: str = "application/json"
) -> Json:
    """Refers to the type, and adds the models in it to `schemas`."""
    found, shared = TypeAdapter.json_schemas(
        [(0, mode, TypeAdapter(type_))], ref_template="#/components/schemas/{model}"
    )
    schemas.update(shared.get("$defs", {}))
    return {"content": {media_type: {"schema": found[0, mode]}}}


def _operation(route: Route, schemas: Json) -> Json:
    summary, _, more = (inspect.getdoc(route.view) or "").partition("\n\n")
    scope = Access.of(route.view).scope
    refusals = {
        (422,): True,
        (401, 429, 503): scope,
        (403,): scope == "full",
        (404,): "{" in route.path,
        (400, 413, 415): route.body,
        (409,): route.body and "version" in route.body.model_fields,
    }
    statuses = sorted(status for some, applies in refusals.items() if applies for status in some)
    operation: Json = {
        "operationId": route.view.__name__,
        "tags": [route.tag],
        "summary": summary.removesuffix("."),
        "security": [{"key": [scope]}] if scope else [],
        "parameters": _parameters(route),
        "responses": _successes(route.view.__annotations__["return"], schemas)
        | {str(each): {"$ref": f"#/components/responses/{each}"} for each in statuses},
    }
    if more:
        operation["description"] = more
    if route.body:
        required = {"required": not route.view.__defaults__}
        operation["requestBody"] = required | _content(route.body, "validation", schemas)
    return operation


def _successes(returned: Any, schemas: Json) -> Json:
    """A view returns `Shape`, `tuple[Shape, Literal[status]]` or `Annotated[…, Shape]`."""
    shape, statuses = returned, (200,)
    if get_origin(returned) is tuple:
        shape, statuses = get_args(returned)[0], get_args(get_args(returned)[1])
    elif get_origin(returned) is Annotated:
        shape = get_args(returned)[1]
    content = _content(shape, "serialization", schemas)
    return {
        str(each): {"description": HTTPStatus(each).phrase} | (content if each != 204 else {})
        for each in statuses
    }


def _parameters(route: Route) -> list[Json]:
    found = [
        (name, "path", True, _USER_ID if name == "user_id" else _PUBLIC_ID)
        for name in re.findall(r"\{(\w+)\}", route.path)
    ]
    query = route.query.model_json_schema() if route.query else {"properties": {}}
    for name, schema in query["properties"].items():
        # A query has no way to write null: the parameter is left out.
        given = schema.pop("anyOf", [{}])[0] | {k: v for k, v in schema.items() if v is not None}
        found.append((name, "query", name in query.get("required", ()), given))
    return [dict(zip(("name", "in", "required", "schema"), each, strict=True)) for each in found]
