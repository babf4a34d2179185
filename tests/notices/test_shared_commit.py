import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy.exc import OperationalError

from noticebar.core.runtime import runtime
from noticebar.notices.commands import Notify
from noticebar.notices.history import history
from noticebar.notices.key_commands import Resolve
from noticebar.notices.models import notices
from noticebar.notices.send import apply_now
from noticebar.notices.shared_commit import SharedCommit
from noticebar.preferences.muting import mute
from tests.support.apps import HELLO, recorded_statements, rows
from tests.support.databases import only_on
from tests.support.mail import prefer
from tests.support.processes import wait_until

pytestmark = only_on("sqlite")


def hello(user_id, **options):
    return Notify(**{"user_ids": [user_id], "kind": "message", "data": HELLO} | options)


def arrive_together(app, commands):
    def send(command):
        with app.app_context():
            return apply_now(command)

    shared, answers = runtime().service(SharedCommit), []
    with ThreadPoolExecutor(len(commands)) as threads, shared._turn:
        for command in commands:
            answers.append(threads.submit(send, command))
            wait_until(lambda: len(shared._waiting) == len(answers))
    return answers


def test_requests_that_arrive_together_share_a_commit_but_not_an_outcome(app):
    # A process's first write is followed by one that says which channels it has.
    apply_now(hello("grace"))
    with recorded_statements() as statements:
        answers = arrive_together(app, [hello("ada", key="k")] * 5)

    assert [each.result()["ada"].status for each in answers] == ["created", *["duplicate"] * 4]
    assert [statement for statement, _ in statements].count("BEGIN IMMEDIATE") == 1


def test_sharing_changes_no_outcome_no_notice_and_no_line_of_the_log(app, clock):
    def commands(team):
        chance = random.Random(7)
        users = [f"{team}-{number}" for number in range(6)]
        prefer(users[0], in_app=False, email="off")
        prefer(users[1], in_app=False, category="invitations")
        mute(users[2], "g", "general", "A group")
        variants = [{}, {"key": "k"}, {"key": "k", "force": True}, {"group_key": "g"}]
        for number in range(100):
            if number % 9 == 8:
                yield Resolve(key="k", user_id=chance.choice(users))
                continue
            yield Notify(
                user_ids=chance.choices(users, k=chance.choice([1, 1, 1, 3])),
                kind=chance.choice(["message", "notification_project_invite"]),
                data={"title": str(number), "level": chance.choice(["info", "error"])},
                dedupe_key=chance.choice([None, None, "a", "b"]),
                **chance.choice(variants),
            )

    def told(answer):
        return answer if isinstance(answer, int) else [each.status for each in answer.values()]

    def stored(team, table):
        theirs = [row._asdict() for row in rows(table) if row.user_id.startswith(team)]
        theirs.sort(key=lambda row: (row["user_id"], row["serial"]))
        return [
            row | {"user_id": row["user_id"][-1], "serial": 0, "id": 0, "notice_id": 0}
            for row in theirs
        ]

    alone = [apply_now(command) for command in commands("alone")]
    together = [each.result() for each in arrive_together(app, list(commands("together")))]

    assert list(map(told, together)) == list(map(told, alone))
    for table in (notices, history):
        assert stored("together", table) == stored("alone", table)
    assert {row.outcome for row in rows(history)} >= {"collapsed", "duplicate", "muted", "replaced"}


def test_if_the_shared_commit_fails_none_is_acknowledged(app):
    with runtime().database.write() as connection:
        connection.exec_driver_sql("DROP TABLE noticebar_history")

    for answer in arrive_together(app, [hello("ada"), hello("grace")]):
        with pytest.raises(OperationalError):
            answer.result()
    assert rows(notices) == []
