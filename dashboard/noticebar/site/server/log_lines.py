"""The log's two formats. gunicorn's master runs this file too, so it imports nothing of ours."""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime
from typing import TextIO

_HANDLER_NAME = "noticebar"
# gunicorn ends these with what the client sent, which may hold a token.
_QUOTING_THE_REQUEST = ("Error handling request", "Invalid request")


def log_to_stderr(log_format: str) -> logging.Handler:
    """Send every logger's records to standard error, in place of an earlier call's handler."""
    root = logging.getLogger()
    for earlier in [each for each in root.handlers if each.name == _HANDLER_NAME]:
        root.removeHandler(earlier)
    handler = _Stderr()
    handler.name = _HANDLER_NAME
    handler.setFormatter(_Json() if log_format == "json" else _Text())
    root.addHandler(handler)
    logging.getLogger("noticebar").setLevel(logging.INFO)
    logging.captureWarnings(True)
    return handler


class _Stderr(logging.StreamHandler[TextIO]):
    def emit(self, record: logging.LogRecord) -> None:
        self.stream = sys.stderr
        super().emit(record)


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_fields(record))


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _fields(record)
        line = "{time} {level} [{process}] {message}".format_map(fields)
        # Whatever a message quotes cannot pass for a line of its own.
        return "\n  ".join(f"{line}\n{fields.get('exception', '')}".splitlines())


def _fields(record: logging.LogRecord) -> dict[str, object]:
    message = record.getMessage()
    if record.name == "gunicorn.error":
        message = next(filter(message.startswith, _QUOTING_THE_REQUEST), message)
    fields: dict[str, object] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "process": record.process,
        "message": message,
    }
    if record.exc_info and (error := record.exc_info[1]):
        fields["exception"] = _describe(traceback.TracebackException.from_exception(error))
    return fields


def _describe(error: traceback.TracebackException) -> str:
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    # PostgreSQL and pydantic say what is wrong in the first line, and quote the data below it.
    headline = next(error.format_exception_only()).partition("\n")[0]
    own = "".join(["Traceback (most recent call last):\n", *error.stack.format(), headline])
    return f"{_describe(cause)}\nwhich led to:\n{own}" if cause else own
