"""Routing and JSON bodies for the API and Overleaf's listener, whose ids may hold a slash.

WSGI decodes a path before Flask sees it, so `team%2F7` looks like two segments. These blueprints
therefore stay out of the app's URL map, and are matched against the path as it was sent.
"""

import json
import math
import sys
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote, unquote_to_bytes

from flask import Blueprint, Flask, abort, request
from werkzeug.exceptions import ClientDisconnected, RequestEntityTooLarge
from werkzeug.routing import BaseConverter
from werkzeug.wsgi import get_input_stream

from noticebar.core.web import MAX_BODY_BYTES

View = Callable[..., Any]


class _Segment(BaseConverter):
    """`<name>` in a rule. The view gets it even if it is empty or not UTF-8, and can say so."""

    regex = "[^/]*"

    def to_python(self, value: str) -> str:
        return unquote(value, errors="surrogateescape")


class Router:
    def __init__(
        self, *blueprints: Blueprint, strict_slashes: bool = True, **converters: type[BaseConverter]
    ) -> None:
        # This app never serves. It turns the blueprints into a URL map.
        app = Flask(__name__, static_folder=None)
        app.url_map.merge_slashes, app.url_map.strict_slashes = False, strict_slashes
        app.url_map.converters.update(converters, default=_Segment)
        for blueprint in blueprints:
            app.register_blueprint(blueprint)
        for rule in app.url_map.iter_rules():
            rule.methods = set(rule.methods or ()) - {"OPTIONS"}
        self.url_map, self.views = app.url_map, app.view_functions
        self._adapter = app.url_map.bind("")

    def match(self, rest: str) -> tuple[View, dict[str, Any]]:
        """The view for `rest`, the end of the request's path, and its arguments. Or 404 or 405."""
        # Werkzeug would pass over an empty first segment.
        if rest.startswith("/"):
            abort(404)
        endpoint, arguments = self._adapter.match(_as_sent(rest), request.method)
        return self.views[endpoint], dict(arguments)


def _as_sent(rest: str) -> str:
    environ = request.environ
    sent = (environ.get("RAW_URI") or environ.get("REQUEST_URI") or "").partition("?")[0]
    if "%" not in sent:
        return quote(f"/{rest}")
    # From the end, since a proxy or middleware may have changed the start.
    segments, path, slashes = sent.split("/"), "", rest.count("/") + 1
    while slashes > 0 and segments:
        segment = unquote_to_bytes(segments.pop().encode("latin-1"))
        path = f"/{quote(segment, safe='')}{path}"
        slashes -= segment.count(b"/") + 1
    return path


def body() -> bytes:
    """Within Noticebar's limit, whatever the host's MAX_CONTENT_LENGTH."""
    try:
        if "stream" not in vars(request):
            # Werkzeug cuts a chunked body off at its limit without a word, so one more is let in.
            limit = MAX_BODY_BYTES + 1
            request.stream = get_input_stream(request.environ, max_content_length=limit)
        if len(sent := request.get_data()) <= MAX_BODY_BYTES:
            return sent
    except ClientDisconnected:
        abort(400, "The request body was cut short.")
    except RequestEntityTooLarge:
        pass
    abort(413, "The request body is over the limit of 1 MiB.")


def json_body(max_depth: int) -> Any:
    """Not `request.json`, which goes through the host's JSON provider."""
    sent = body()
    # A web page cannot send this type to another site without asking first.
    if not request.is_json:
        abort(415, "Send the body as JSON, with Content-Type: application/json.")
    try:
        return json.loads(sent, parse_int=_integer)
    except RecursionError:
        abort(400, f"The body is nested more than {max_depth} deep.")
    except ValueError as error:
        abort(400, f"The body is not JSON: {error}.")


def _integer(digits: str) -> int | float:
    # Python refuses to read a longer one. As infinity it is refused too, but by its field's name.
    return int(digits) if len(digits) <= sys.int_info.default_max_str_digits else math.inf
