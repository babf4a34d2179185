"""Reads a request's path, query and body, within the limits."""

import json
import math
import sys
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote_to_bytes

from flask import Request
from werkzeug.exceptions import ClientDisconnected, RequestEntityTooLarge

from noticebar.api.problems import Problem, wrong_field
from noticebar.core.web import MAX_BODY_BYTES
from noticebar.notices.payload import MAX_DEPTH

# No route has nearly so many, and pydantic would describe each unknown one.
_MOST_FIELDS = 200


def segments(environ: Mapping[str, Any], path: str) -> list[str]:
    """Split the decoded end of the request's path where the client put a slash, and not at %2F."""
    sent = (environ.get("RAW_URI") or environ.get("REQUEST_URI") or "").partition("?")[0]
    if "%" not in sent:
        return path.split("/")
    # From the end, since a proxy or middleware may have changed the start.
    found: list[str] = []
    left = path.count("/") + 1
    for segment in reversed(sent.split("/")):
        if left <= 0:
            break
        found.append(unquote_to_bytes(segment.encode("latin-1")).decode(errors="surrogateescape"))
        left -= found[-1].count("/") + 1
    return found[::-1]


def query_of(request: Request) -> dict[str, str]:
    for name, values in request.args.lists():
        if len(values) > 1:
            raise wrong_field(name, "is given more than once")
    return request.args.to_dict()


def bytes_of(request: Request) -> bytes:
    # Werkzeug cuts a chunked body off at its limit without a word, so one more byte is let in.
    request.max_content_length = MAX_BODY_BYTES + 1
    try:
        body = request.get_data()
    except RequestEntityTooLarge:
        raise _too_large() from None
    except ClientDisconnected:
        raise Problem(400, "The request body was cut short.") from None
    if len(body) > MAX_BODY_BYTES:
        raise _too_large()
    return body


def json_object(request: Request, body: bytes) -> dict[str, Any]:
    if not request.is_json:
        raise Problem(415, "Send the body as JSON, with Content-Type: application/json.")
    try:
        value = json.loads(body, parse_int=_integer)
    except RecursionError:
        raise Problem(
            400, f"The body is nested too deeply: data may be at most {MAX_DEPTH} deep."
        ) from None
    except ValueError as error:
        raise Problem(400, f"The body is not JSON: {error}.") from None
    if not isinstance(value, dict):
        raise Problem(422, "The body must be a JSON object.")
    if len(value) > _MOST_FIELDS:
        raise Problem(422, f"The body has {len(value):,} fields. Put your own under `data`.")
    return value


def _integer(digits: str) -> int | float:
    # Python refuses to read a longer one. As infinity it is refused too, but by its field's name.
    return int(digits) if len(digits) <= sys.int_info.default_max_str_digits else math.inf


def _too_large() -> Problem:
    return Problem(413, "The request body is over the limit of 1 MiB.")
