import threading
from concurrent.futures import Future, ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from noticebar.db import shared_read as module
from noticebar.db.shared_read import shared_read
from tests.support.databases import only_on

pytestmark = only_on("sqlite")


@pytest.fixture
def ask(app):
    """ask(query, **values) reads in another thread, and gives a future."""

    def in_context(query, values):
        with app.app_context():
            return shared_read(query, **values)

    with ThreadPoolExecutor(3) as pool:
        yield lambda query, **values: pool.submit(in_context, query, values)


@pytest.fixture
def together(monkeypatch):
    """No query starts until a second reader is waiting for one."""
    joined = threading.Event()

    class Watched(Future):
        def result(self):
            joined.set()
            return super().result()

    monkeypatch.setattr(module, "Future", Watched)
    monkeypatch.setattr(module, "time", SimpleNamespace(sleep=lambda _: joined.wait(60)))


def test_those_who_ask_the_same_together_share_a_query(ask, together):
    asked = []

    def query(_connection, name):
        asked.append(name)
        return [name]

    answers = [ask(query, name=name) for name in ("ada", "grace", "ada")]

    assert [each.result() for each in answers] == [["ada"], ["grace"], ["ada"]]
    assert sorted(asked) == ["ada", "grace"]


def test_they_share_its_failure_and_the_next_one_asks_again(ask, together):
    failures = [OSError("gone")]

    def query(_connection):
        if failures:
            raise failures.pop()
        return ["back"]

    assert [str(each.exception()) for each in [ask(query), ask(query)]] == ["gone", "gone"]
    assert ask(query).result() == ["back"]


def test_nobody_gets_what_was_read_before_they_asked(ask):
    stored, has_read, may_answer = ["active"], threading.Event(), threading.Event()

    def query(_connection):
        found = list(stored)
        if not has_read.is_set():
            has_read.set()
            may_answer.wait(60)
        return found

    slow = ask(query)
    assert has_read.wait(60)
    stored[:] = ["revoked"]

    assert ask(query).result() == ["revoked"]
    may_answer.set()
    assert slow.result() == ["active"]
