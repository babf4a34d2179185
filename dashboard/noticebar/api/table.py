"""Every route of the API, and which one a request is for."""

from collections import defaultdict
from functools import cache
from typing import Any

from flask import url_for

from noticebar.api import broadcasts, delivery_log, inbox, openapi, sending, users
from noticebar.api.problems import Problem
from noticebar.api.routes import Route, Routes

_about = Routes("About")


@_about.add("GET /openapi.json", {200: dict[str, Any]}, scope=None, even_when_off=True)
def get_openapi() -> dict[str, Any]:
    """Get this description."""
    return _description() | {"servers": [{"url": url_for("noticebar.api.dispatch")}]}


ROUTES = [
    *sending.routes,
    *inbox.routes,
    *users.routes,
    *broadcasts.routes,
    *delivery_log.routes,
    *_about,
]


@cache
def _description() -> dict[str, Any]:
    return openapi.describe(ROUTES)


@cache
def _by_path() -> dict[tuple[str, ...], dict[str, Route]]:
    paths: dict[tuple[str, ...], dict[str, Route]] = defaultdict(dict)
    # A word sorts before "{", so /notices/read-all is tried before /notices/{notice_id}.
    for route in sorted(ROUTES, key=lambda route: route.path):
        paths[tuple(route.path.split("/")[1:])][route.method] = route
    return dict(paths)


def find_route(method: str, segments: list[str]) -> tuple[Route, dict[str, str]]:
    """The route, and what stands in the place of each `{name}` in its path."""
    for parts, methods in _by_path().items():
        if len(parts) == len(segments) and (ids := _match(parts, segments)) is not None:
            if route := methods.get("GET" if method == "HEAD" else method):
                return route, ids
            allowed = ", ".join(sorted(methods))
            raise Problem(405, f"This route takes only {allowed}.", headers={"Allow": allowed})
    hint = "Write a slash in a user id as %2F. " if segments[0] == "users" else ""
    raise Problem(404, f"There is no such route. {hint}openapi.json lists them all.")


def _match(parts: tuple[str, ...], segments: list[str]) -> dict[str, str] | None:
    ids = {}
    for part, segment in zip(parts, segments, strict=True):
        if part[0] == "{":
            ids[part[1:-1]] = segment
        elif part != segment:
            return None
    return ids
