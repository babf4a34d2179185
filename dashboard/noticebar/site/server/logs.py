"""The standalone app's log: text or JSON on standard error, with no token and no payload."""

import logging

from flask import has_request_context, request

from noticebar.core.settings import Settings
from noticebar.site.server.log_lines import log_to_stderr


def set_up_logging(settings: Settings) -> None:
    log_to_stderr(settings.log_format).addFilter(_name_the_route)


def _name_the_route(record: logging.LogRecord) -> bool:
    # Flask names the path of a request that failed, and an unsubscribe link's path is its token.
    if record.funcName == "log_exception" and has_request_context():
        record.msg, record.args = "%s %s failed", (request.method, request.url_rule)
    return True
