"""Errors, as RFC 9457 problem details."""

import json
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import NotRequired

from flask import Response
from pydantic import ValidationError
from pydantic_core import ErrorDetails
from typing_extensions import TypedDict
from werkzeug.exceptions import HTTPException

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


def invalid(error: ValidationError) -> Problem:
    """Name the wrong fields, but not their values, which may be private."""
    found = error.errors(include_url=False, include_input=False, include_context=False)
    return _unprocessable([_fault(each) for each in found[:_FAULTS_NAMED]])


def _fault(error: ErrorDetails) -> Fault:
    detail = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        detail = "there is no such field"
    return Fault(field=".".join(map(str, error["loc"]))[:_LONGEST_FIELD], detail=detail)


def _unprocessable(faults: Sequence[Fault]) -> Problem:
    sentences = (": ".join(filter(None, (each["field"], each["detail"]))) for each in faults)
    return Problem(422, "; ".join(sentences), faults=faults)
