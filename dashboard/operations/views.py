"""/healthz and /metrics."""

from flask import Blueprint, Response, jsonify, request
from sqlalchemy.exc import SQLAlchemyError

from dashboard.api import keys
from dashboard.core.runtime import runtime
from dashboard.operations import health, metrics

bp = Blueprint("operations", __name__)
_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"


@bp.get("/healthz")
def healthz() -> tuple[Response, int]:
    if problems := health.problems(runtime()):
        return jsonify(status="failing", problems=problems), 503
    return jsonify(status="ok"), 200


@bp.get("/metrics")
def scrape() -> Response:
    try:
        keys.authenticate(request)
        return Response(metrics.as_text(runtime()), content_type=_PROMETHEUS_TEXT)
    except SQLAlchemyError:
        return Response("The database does not answer.\n", 503, mimetype="text/plain")


@bp.after_request
def keep_fresh(response: Response) -> Response:
    response.headers["Cache-Control"] = "no-store"
    return response
