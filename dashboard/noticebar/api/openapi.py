"""The OpenAPI description, made from the routes and their models."""

import inspect
import re
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from noticebar.api import problems
from noticebar.api.routes import Route
from noticebar.core.fields import Name
from noticebar.core.ids import IdConverter

Json = dict[str, Any]
Schemas = dict[tuple[Any, JsonSchemaMode], Json]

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


def describe(routes: Sequence[Route]) -> Json:
    schemas, definitions = _schemas(routes)
    paths: Json = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, schemas)
    problem = {problems.MEDIA_TYPE: {"schema": schemas[problems.ProblemDetails, "serialization"]}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Noticebar", "version": "1"},
        "paths": paths,
        "components": {
            "schemas": definitions,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "responses": {
                str(status): {"description": text, "content": problem}
                for status, text in _PROBLEMS.items()
            },
        },
    }


def _schemas(routes: Sequence[Route]) -> tuple[Schemas, Json]:
    answers = [each for route in routes for each in route.answers.values() if each]
    wanted: list[tuple[Any, JsonSchemaMode]] = [
        *((route.body, "validation") for route in routes if route.body),
        *((each, "serialization") for each in (*answers, problems.ProblemDetails)),
    ]
    schemas, shared = TypeAdapter.json_schemas(
        [(type_, mode, TypeAdapter(type_)) for type_, mode in dict.fromkeys(wanted)],
        ref_template="#/components/schemas/{model}",
    )
    return schemas, shared["$defs"]


def _operation(route: Route, schemas: Schemas) -> Json:
    summary, _, more = (inspect.getdoc(route.handler) or "").partition("\n\n")
    operation: Json = {
        "operationId": route.handler.__name__,
        "tags": [route.tag],
        "summary": summary.removesuffix("."),
        "security": [{"key": [route.scope]}] if route.scope else [],
        "parameters": _path_parameters(route) + _query_parameters(route),
        "responses": _responses(route, schemas),
    }
    if more:
        operation["description"] = more
    if route.body:
        operation["requestBody"] = {
            "required": not route.body_is_optional,
            "content": {"application/json": {"schema": schemas[route.body, "validation"]}},
        }
    return operation


def _path_parameters(route: Route) -> list[Json]:
    return [
        {
            "name": name,
            "in": "path",
            "required": True,
            "schema": _USER_ID if name == "user_id" else _PUBLIC_ID,
        }
        for name in re.findall(r"\{(\w+)\}", route.path)
    ]


def _query_parameters(route: Route) -> list[Json]:
    model = route.query.model_json_schema() if route.query else {"properties": {}}
    required = model.get("required", ())
    return [
        {"name": name, "in": "query", "required": name in required, "schema": _not_null(schema)}
        for name, schema in model["properties"].items()
    ]


def _not_null(schema: Json) -> Json:
    """A query has no way to write null: the parameter is left out."""
    if "anyOf" not in schema:
        return schema
    return {name: schema[name] for name in schema.keys() & {"description"}} | dict(
        schema["anyOf"][0]
    )


def _responses(route: Route, schemas: Schemas) -> Json:
    responses: Json = {}
    for status, type_ in route.answers.items():
        responses[str(status)] = {"description": HTTPStatus(status).phrase}
        if type_:
            content = {"application/json": {"schema": schemas[type_, "serialization"]}}
            responses[str(status)]["content"] = content
    possible = {
        (422,): True,
        (401, 429, 503): route.scope,
        (403,): route.scope == "full",
        (404,): "{" in route.path,
        (400, 413, 415): route.body,
        (409,): route.body and "version" in route.body.model_fields,
    }
    statuses = sorted(status for some, applies in possible.items() if applies for status in some)
    return responses | {str(each): {"$ref": f"#/components/responses/{each}"} for each in statuses}
