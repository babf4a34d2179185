import json
import logging
import threading

import pydantic
import pytest
import sqlalchemy as sa
from flask import Flask

from noticebar.core.runtime import runtime
from noticebar.core.settings import Settings
from noticebar.site.server.logs import set_up_logging

log = logging.getLogger("noticebar")
# Not written where it is used, since a traceback quotes the source.
PRIVATE = "for-ada-alone"


@pytest.fixture
def logged(capsys):
    """logged(format, action) gives what the action wrote to the log."""
    root = logging.getLogger()

    def handler():
        return next(each for each in root.handlers if each.name == "noticebar")

    def run(log_format, action):
        set_up_logging(Settings(log_format=log_format))
        # An earlier test's threads may still be logging.
        handler().addFilter(lambda record: record.thread == threading.get_ident())
        action()
        return capsys.readouterr().err

    yield run
    root.removeHandler(handler())
    logging.captureWarnings(False)


def test_a_json_record_is_one_line_however_often_logging_is_set_up(logged):
    set_up_logging(Settings())

    [line] = logged("json", lambda: log.warning("two\n%s", "lines")).splitlines()

    record = json.loads(line)
    assert record.keys() == {"time", "level", "logger", "process", "message"}
    assert (record["level"], record["message"]) == ("warning", "two\nlines")


def test_quoted_text_cannot_pass_for_a_line_of_the_text_log(logged):
    text = logged("text", lambda: log.warning("Bad key %s", "x\r\n2031-01-01 error forged"))

    assert text.splitlines()[1:] == ["  2031-01-01 error forged"]


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_a_failed_request_is_logged_by_its_route_not_its_token(logged, log_format):
    app = Flask("site")
    app.add_url_rule("/reset/<token>", "reset", lambda token: 1 / 0)

    text = logged(log_format, lambda: app.test_client().get(f"/reset/{PRIVATE}?t={PRIVATE}"))

    assert "GET /reset/<token> failed" in text
    assert "ZeroDivisionError: division by zero" in text
    assert PRIVATE not in text


def test_an_error_s_cause_is_logged_without_the_data_that_it_quotes(app, logged):
    def fail():
        try:
            with runtime().database.write() as connection:
                insert = "INSERT INTO noticebar_queue (command) VALUES (:private)"
                connection.execute(sa.text(insert), {"private": PRIVATE})
        except sa.exc.IntegrityError as cause:
            try:
                pydantic.TypeAdapter(int).validate_python(PRIVATE)
            except ValueError as error:
                error.__cause__ = cause
                log.exception("It failed")

    text = logged("text", fail)

    assert "IntegrityError" in text
    assert "1 validation error" in text
    assert PRIVATE not in text
