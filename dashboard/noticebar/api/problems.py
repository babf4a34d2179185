"""Errors, as RFC 9457 problem details."""

import json
import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import NotRequired

from flask import Response
from pydantic import ValidationError
from pydantic_core import ErrorDetails
from typing_extensions import TypedDict
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from noticebar.broadcasts import store as broadcasts
from noticebar.notices.inbox import NoSuchNotice

log = logging.getLogger("noticebar")
MEDIA_TYPE = "application/problem+json"
_FAULTS_NAMED = 10
_LONGEST_FIELD = 100


class Fault(TypedDict):
    """What is wrong with one field, such as `user_ids.3`. The field is empty for a mix of them."""

    field: str
    detail: str


class ProblemDetails(TypedDict):
    """An error, as in RFC 9457."""

    type: str
    title: str
    status: int
    detail: str
    errors: NotRequired[list[Fault]]


class Problem(HTTPException):
    """It carries its answer and has no `code`, so Flask passes it to no error handler."""

    response: Response

    def __init__(
        self,
        status: int,
        detail: str,
        *,
        faults: Sequence[Fault] = (),
        headers: Mapping[str, str] | None = None,
    ) -> None:
        body = ProblemDetails(
            type="about:blank", title=HTTPStatus(status).phrase, status=status, detail=detail
        )
        if faults:
            body["errors"] = list(faults)
        super().__init__(detail, Response(json.dumps(body), status, headers, mimetype=MEDIA_TYPE))


def wrong_field(field: str, detail: str) -> Problem:
    return _unprocessable([Fault(field=field, detail=detail)])


def from_error(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case ValidationError():
            # The wrong fields are named, but not their values, which may be private.
            found = error.errors(include_url=False, include_input=False, include_context=False)
            return _unprocessable([_fault(each) for each in found[:_FAULTS_NAMED]])
        case broadcasts.InvalidBroadcast():
            return wrong_field(error.field, str(error))
        case broadcasts.NoSuchBroadcast():
            return Problem(404, "There is no broadcast with that broadcast_id.")
        case broadcasts.Conflict():
            return Problem(409, str(error))
        case NoSuchNotice():
            return Problem(404, "This user has no notice with that notice_id. It may have expired.")
        case NotFound():
            return Problem(404, "openapi.json lists no such route. In an id, write / as %2F.")
        case MethodNotAllowed():
            allowed = ", ".join(sorted(set(error.valid_methods or ()) - {"HEAD"}))
            return Problem(405, f"This route takes only {allowed}.", headers={"Allow": allowed})
        case HTTPException(code=int(status), description=str(detail)):
            return Problem(status, detail)
    log.error("An API request failed", exc_info=error)
    return Problem(500, "Something went wrong. The server's log has the cause.")


def _fault(error: ErrorDetails) -> Fault:
    detail = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        detail = "there is no such field"
    return Fault(field=".".join(map(str, error["loc"]))[:_LONGEST_FIELD], detail=detail)


def _unprocessable(faults: Sequence[Fault]) -> Problem:
    sentences = (": ".join(filter(None, (each["field"], each["detail"]))) for each in faults)
    return Problem(422, "; ".join(sentences), faults=faults)
