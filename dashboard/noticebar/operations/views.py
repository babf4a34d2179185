"""/healthz and /metrics."""

import json

from flask import Blueprint, Response, request
from sqlalchemy.exc import SQLAlchemyError

from noticebar.api import keys
from noticebar.core.runtime import runtime
from noticebar.core.web import keep_private
from noticebar.operations import health, metrics

bp = Blueprint("operations", __name__)
bp.after_request(keep_private)
_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"


@bp.get("/healthz")
def healthz() -> Response:
    problems = health.problems(runtime())
    verdict = {"status": "failing", "problems": problems} if problems else {"status": "ok"}
    # Not jsonify(): a host's JSON provider may wrap or rename what it is given.
    return Response(json.dumps(verdict), 503 if problems else 200, mimetype="application/json")


@bp.get("/metrics")
def scrape() -> Response:
    try:
        keys.authenticate(request)
        return Response(metrics.as_text(runtime()), content_type=_PROMETHEUS_TEXT)
    except SQLAlchemyError:
        return Response("The database does not answer.\n", 503, mimetype="text/plain")
