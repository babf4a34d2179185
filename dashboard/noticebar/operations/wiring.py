"""What this package adds to an app."""

from flask import Flask, got_request_exception, request

from noticebar.core.runtime import Runtime, runtime
from noticebar.core.wiring import Wiring
from noticebar.operations import report, views, wal


def _count_failure(_app: Flask, **_details: object) -> None:
    runtime().counts["request_failures", request.endpoint or ""] += 1


def _set_up(current: Runtime) -> None:
    got_request_exception.connect(_count_failure, current.app)


WIRING = Wiring(blueprints=[views.bp], jobs=[report.JOB, wal.JOB], set_up=_set_up)
