import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from flask import abort, request, session

from noticebar.core import csrf
from noticebar.core.runtime import runtime
from noticebar.db import once
from tests.support.databases import only_on


class Shop:
    """A form whose every order makes a secret."""

    def __init__(self, app):
        self.app, self.orders, self.failures = app, [], []
        self.started, self.may_finish = threading.Event(), threading.Event()
        self.may_finish.set()
        app.add_url_rule("/order", "order", once.once(self.order), methods=["GET", "POST"])

    def order(self):
        if request.method == "GET":
            return csrf.field() + once.field()
        csrf.check()
        if self.failures:
            return self.failures.pop()()
        self.orders.append(request.form["item"])
        self.started.set()
        assert self.may_finish.wait(60)
        session["ordered"] = len(self.orders)
        return f"secret-{len(self.orders)}", 201

    def send(self, client, form):
        # In a thread, since the test's own app context would share `g` among the requests.
        with ThreadPoolExecutor() as pool:
            return pool.submit(client.open, "/order", method="POST", data=form).result()

    def open_form(self):
        client = self.app.test_client()
        with ThreadPoolExecutor() as pool:
            page = pool.submit(client.get, "/order").result().text
        return client, dict(re.findall(r'name="(\w+)" value="([^"]+)"', page)) | {"item": "tea"}

    def twin_of(self, client):
        """The same browser, as it is if it never takes the next answer's cookie."""
        twin = self.app.test_client()
        twin.set_cookie("session", client.get_cookie("session").value)
        return twin


@pytest.fixture
def shop(make_app):
    return Shop(make_app(WTF_CSRF_ENABLED=True))


def test_a_form_sent_many_times_at_once_acts_once_and_every_answer_is_the_same(shop):
    client, form = shop.open_form()
    twins = [shop.twin_of(client) for _ in range(4)]
    shop.may_finish.clear()

    with ThreadPoolExecutor() as pool:
        sent = [pool.submit(shop.send, twin, form) for twin in twins]
        assert shop.started.wait(60)
        shop.may_finish.set()

    assert shop.orders == ["tea"]
    assert {(each.result().status_code, each.result().text) for each in sent} == {(201, "secret-1")}
    for twin in twins:
        with twin.session_transaction() as theirs:
            assert theirs["ordered"] == 1


def test_the_database_holds_neither_the_answer_nor_its_key(shop):
    client, form = shop.open_form()
    shop.send(client, form)

    with runtime().database.read() as connection:
        stored = str(connection.execute(sa.select(once.SentForm)).one())
    assert "secret-1" not in stored
    assert form["once"] not in stored


@only_on("sqlite")
def test_a_changed_form_and_a_fresh_one_act_again(shop):
    client, form = shop.open_form()
    shop.send(client, form)
    shop.send(client, form | {"item": "cake"})
    shop.send(*shop.open_form())

    assert shop.orders == ["tea", "cake", "tea"]


@only_on("sqlite")
@pytest.mark.parametrize("failure", [lambda: ("No", 422), lambda: abort(503)])
def test_a_form_that_failed_can_be_sent_again(shop, failure):
    client, form = shop.open_form()
    shop.failures.append(failure)

    assert shop.send(client, form).status_code >= 400
    assert shop.send(client, form).text == "secret-1"


@only_on("sqlite")
def test_another_browser_never_gets_the_answer(shop):
    client, form = shop.open_form()
    shop.send(client, form)

    for other in (shop.open_form()[0], shop.app.test_client()):
        assert shop.send(other, form).status_code == 400


@only_on("sqlite")
def test_a_repeat_that_cannot_wait_any_longer_says_so_and_does_not_act(shop, monkeypatch):
    monkeypatch.setattr(once, "SECONDS_TO_WAIT", 0.2)
    client, form = shop.open_form()
    shop.may_finish.clear()

    with ThreadPoolExecutor() as pool:
        pool.submit(shop.send, shop.twin_of(client), form)
        assert shop.started.wait(60)
        assert shop.send(client, form).status_code == 409
        shop.may_finish.set()
    assert shop.orders == ["tea"]


def test_old_answers_are_deleted(shop, clock):
    shop.send(*shop.open_form())
    clock.now += once.REMEMBERED_FOR
    shop.send(*shop.open_form())

    with runtime().database.read() as connection:
        assert connection.scalar(sa.select(sa.func.count(once.SentForm.id))) == 1
