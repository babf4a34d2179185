"""A route is one function. Its signature says what it takes, for validation and for OpenAPI."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from flask import Response
from pydantic import BaseModel
from pydantic_core import to_json

from noticebar.api.keys import Scope

Handler = TypeVar("Handler", bound=Callable[..., Any])
Shape = TypeVar("Shape")


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    handler: Callable[..., Any]
    tag: str
    #: None needs no key.
    scope: Scope | None
    #: The type of each successful status's body. The first is the status of a plain return.
    answers: Mapping[int, Any]
    body: type[BaseModel] | None
    body_is_optional: bool
    query: type[BaseModel] | None
    #: Whether it is served while NOTICEBAR_ENABLED is false.
    even_when_off: bool


class Routes(list[Route]):
    """The routes of one topic. A handler takes its path's `{names}`, a `body` and a `query`."""

    def __init__(self, tag: str) -> None:
        self.tag = tag

    def add(
        self,
        request_line: str,
        answers: Mapping[int, Any],
        *,
        scope: Scope | None = "full",
        even_when_off: bool = False,
    ) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            method, path = request_line.split()
            takes = inspect.signature(handler).parameters
            body, query = takes.get("body"), takes.get("query")
            route = Route(
                method,
                path,
                handler,
                self.tag,
                scope,
                answers,
                body=body.annotation if body else None,
                body_is_optional=body is None or body.default is not body.empty,
                query=query.annotation if query else None,
                even_when_off=even_when_off,
            )
            self.append(route)
            return handler

        return register


def fields_of(source: object, shape: type[Shape]) -> Shape:
    """The attributes that an answer's TypedDict names, and no others."""
    return shape(**{name: getattr(source, name) for name in shape.__annotations__})


def answer(value: object, status: int) -> Response:
    # Not the app's JSON provider, which is the host's and may sort a payload's keys.
    if value is None:
        return Response(status=status, content_type="application/json")
    return Response(to_json(value), status, content_type="application/json")
