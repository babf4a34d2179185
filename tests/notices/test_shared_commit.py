import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from sqlalchemy.exc import DBAPIError

from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.notices import pending_rows
from noticebar.notices.commands import Notify
from noticebar.notices.history import history
from noticebar.notices.models import Priority, notices
from noticebar.notices.send import apply_now
from noticebar.notices.shared_commit import lane_of
from noticebar.preferences.muting import mute
from tests.support.apps import HELLO, recorded_statements, rows
from tests.support.databases import only_on
from tests.support.mail import prefer
from tests.support.processes import wait_until


def hello(user_id, **options):
    return Notify(**{"user_ids": [user_id], "kind": "message", "data": HELLO} | options)


def arrive_together(app, events):
    def send(event):
        with app.app_context():
            return apply_now(event)

    lanes, answers = set(map(lane_of, events)), []
    with ThreadPoolExecutor(len(events)) as threads, ExitStack() as turns:
        for lane in lanes:
            turns.enter_context(lane.turn)
        for event in events:
            answers.append(threads.submit(send, event))
            wait_until(lambda: sum(len(lane.waiting) for lane in lanes) == len(answers))
    return answers


def test_requests_that_arrive_together_share_a_commit_but_not_an_outcome(app):
    # A process's first write is followed by one that says which channels it has.
    apply_now(hello("grace"))
    with recorded_statements() as statements:
        answers = arrive_together(app, [hello("ada", key="k")] * 5)

    assert [each.result()["ada"].status for each in answers] == ["created", *["duplicate"] * 4]
    assert sum(statement.startswith("BEGIN") for statement, _ in statements) == 1


def test_events_that_are_alike_take_as_few_statements_as_one_and_keep_their_own_payloads(app):
    def event(number):
        data = {"title": f'"{number}" \0 \\ é 🙂', "level": "error" if number % 2 else "info"}
        return hello(f"user-{number}", data=data, dedupe_key=f"event-{number}")

    apply_now(hello("grace"))
    with recorded_statements() as for_one:
        apply_now(event(0))
    with recorded_statements() as for_many:
        arrive_together(app, [event(number) for number in range(1, 20)])

    assert len(for_many) == len(for_one)
    stored = {row.user_id: (row.data, row.priority) for row in rows(notices)}
    for number in range(20):
        priority = Priority.ERROR if number % 2 else Priority.ORDINARY
        assert stored[f"user-{number}"] == (event(number).data, priority)
        assert apply_now(event(number))[f"user-{number}"].status == "duplicate"


@pytest.mark.parametrize(
    "only", [{}, {"key": "k"}, {"key": "k", "force": True}, {"group_key": "g"}, None]
)
def test_sharing_changes_no_outcome_no_notice_and_no_line_of_the_log(app, clock, only):
    # Events that are not alike keep their order of arrival only in SQLite's one lane.
    is_mixed = only is None and runtime().database.dialect.writers_take_turns
    kinds = ["message", "notification_project_invite"] if is_mixed else ["message"]
    variants = [{}, {"key": "k"}, {"key": "k", "force": True}, {"group_key": "g"}]
    dedupe_keys = [None, None, "a", "b"] if is_mixed else [None] if only is None else "abcdefgh"

    def commands(team):
        chance = random.Random(7)
        users = [f"{team}-{number}" for number in range(6)]
        prefer(users[0], in_app=False, email="off")
        prefer(users[1], in_app=False, category="invitations")
        mute(users[2], "g", "general", "A group")
        for number in range(60):
            yield Notify(
                user_ids=[chance.choice(users)],
                kind=chance.choice(kinds),
                data={
                    "title": str(number),
                    "level": chance.choice(["info", "error"]),
                    "url": chance.choice(["/fine", "ftp://dropped"]),
                },
                dedupe_key=chance.choice(dedupe_keys),
                **(chance.choice(variants) if is_mixed else only or {}),
            )

    def told(answer):
        return [each.status for each in answer.values()]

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
    assert {row.outcome for row in rows(history)} >= {"created", "muted"}
    if is_mixed:
        assert {row.outcome for row in rows(history)} >= {"collapsed", "duplicate", "replaced"}


def test_if_the_shared_commit_fails_none_is_acknowledged(app):
    with runtime().database.write() as connection:
        connection.exec_driver_sql("DROP TABLE noticebar_history")

    for answer in arrive_together(app, [hello("ada"), hello("grace")]):
        with pytest.raises(DBAPIError):
            answer.result()
    assert rows(notices) == []


def test_an_event_does_not_pass_a_call_that_is_queued_for_its_user(app):
    with runtime().database.write() as connection:
        pending_rows.add(connection, hello("ada", key="k", data={"title": "First"}))

    answers = arrive_together(app, [hello("ada", key="k"), hello("grace", key="k")])

    assert answers[0].result()["ada"].status == "duplicate"
    assert answers[1].result()["grace"].status == "created"


@only_on("postgres")
def test_a_user_who_stays_locked_holds_up_nobody_in_the_same_commit(app):
    def send(user_id):
        with app.app_context():
            return apply_now(hello(user_id))[user_id].status

    lane = lane_of(hello("ada"))
    with ThreadPoolExecutor() as threads:
        with runtime().database.write() as holder:
            feed.lock_users(holder, ["ada"])
            with lane.turn:
                answers = {user_id: threads.submit(send, user_id) for user_id in ("ada", "grace")}
                wait_until(lambda: len(lane.waiting) == 2)
            assert answers["grace"].result() == "created"
            assert not answers["ada"].done()
        assert answers["ada"].result() == "created"

    assert sorted(row.user_id for row in rows(notices)) == ["ada", "grace"]
