from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy.exc import OperationalError

from dashboard.core.runtime import runtime
from dashboard.notices.commands import Notify
from dashboard.notices.models import notices
from dashboard.notices.producer import apply_now
from dashboard.notices.shared_commit import SharedCommit
from tests.support.apps import HELLO, recorded_statements, rows
from tests.support.databases import only_on
from tests.support.processes import wait_until

pytestmark = only_on("sqlite")


def arrive_together(app, count):
    def send():
        with app.app_context():
            return apply_now(Notify(user_ids=["ada"], kind="message", data=HELLO, key="k"))["ada"]

    shared = runtime().service(SharedCommit)
    with ThreadPoolExecutor(count) as threads, shared._turn:
        answers = [threads.submit(send) for _ in range(count)]
        wait_until(lambda: len(shared._waiting) == count)
    return answers


def test_requests_that_arrive_together_share_a_commit_but_not_an_outcome(app):
    with recorded_statements() as statements:
        answers = arrive_together(app, 5)

    assert sorted(answer.result().status for answer in answers) == ["created", *["duplicate"] * 4]
    assert [statement for statement, _ in statements].count("BEGIN IMMEDIATE") == 1


def test_if_the_shared_commit_fails_none_is_acknowledged(app):
    with runtime().database.write() as connection:
        connection.exec_driver_sql("DROP TABLE noticebar_history")

    for answer in arrive_together(app, 3):
        with pytest.raises(OperationalError):
            answer.result()
    assert rows(notices) == []
