"""`@noticebar.channel`, and what a function that fails or hangs can and cannot do."""

import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from flask import Flask, url_for
from flask_sqlalchemy import SQLAlchemy

from noticebar import Noticebar, Undeliverable, notify, notify_many, testing
from noticebar.core.runtime import runtime
from noticebar.core.settings import SetupError
from noticebar.deliveries.channel import channels
from noticebar.deliveries.planning import queue_digests
from noticebar.notices.history import history
from noticebar.outbox import flights, store
from noticebar.outbox.channel import Deferred, Fault
from noticebar.outbox.models import outbox
from noticebar.outbox.sending import send_due
from tests.support.apps import HELLO, rows
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.host import close_host
from tests.support.mail import SITE
from tests.support.processes import ROOT, clean_environment, wait_until


@pytest.fixture
def app(mailing_app):
    return mailing_app


@pytest.fixture
def answer():
    """What a hanging send waits for."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def make_host(tmp_path):
    apps = []

    def make(noticebar, url=f"sqlite:///{tmp_path}/db", **config):
        app = Flask("host")
        app.config.update(SECRET_KEY="host", SQLALCHEMY_DATABASE_URI=url)
        app.config.update(NOTICEBAR_PUBLIC_URL=SITE, NOTICEBAR_CHANNEL_DELAY_SECONDS=0)
        app.config.update(config)
        app.db = SQLAlchemy(app)
        noticebar.init_app(app, app.db)
        testing.create_tables(app)
        apps.append(app)
        return app

    yield make
    for app in apps:
        close_host(app)


def raising(error):
    def fail():
        raise error

    return fail


def outcomes():
    return [row.outcome for row in rows(history) if row.channel == "pager"]


def test_it_may_be_registered_before_or_after_init_app_and_with_a_database_in_memory(make_host):
    noticebar, got = Noticebar(), []
    noticebar.channel("early")(lambda recipient, message: got.append(recipient.id))
    app = make_host(noticebar, "sqlite://")
    noticebar.channel("late")(lambda *_: got.append(url_for("static", filename="a", _external=1)))

    @noticebar.channel("awaited")
    async def awaited(recipient, message):
        got.append(message.title)

    with app.app_context():
        notify(7, "message", HELLO)
    # Playwright keeps an event loop running in this thread, once a test has used a browser.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(testing.run_background_work, app).result()

    assert got == ["7", f"{SITE}/static/a", "Hello"]


def test_the_manuals_channel_posts_and_gives_up(make_host):
    noticebar, posted = Noticebar(), []
    names = {"noticebar": noticebar, "slack_id_of": {"7": "U7"}.get}
    exec(
        code_blocks("docs/channels.md", "python")[0], names | {"post": lambda *a: posted.append(a)}
    )
    app = make_host(noticebar)
    with app.app_context():
        notify_many([7, 8], "message", HELLO | {"url": "/a"})
        testing.run_background_work(app)

        assert posted == [("U7", f"Hello {SITE}/a")]
        assert {row.user_id: row.state for row in rows(outbox)} == {"7": "sent", "8": "refused"}


def test_a_name_that_is_taken_or_malformed_is_refused(make_host):
    noticebar = Noticebar()
    for name in ("email", "in_app", "push", "Slack", "", print):
        with pytest.raises(SetupError, match="name"):
            noticebar.channel(name)
    make_host(noticebar), noticebar.channel("slack")(print)
    with pytest.raises(SetupError, match="two channels"):
        noticebar.channel("slack")(print)


def test_start_up_names_a_missing_public_url_in_either_order(make_host):
    early, late = Noticebar(), Noticebar()
    early.channel("slack")(print)
    make_host(late, NOTICEBAR_PUBLIC_URL=None)

    with pytest.raises(SetupError, match=r"'slack'.*NOTICEBAR_PUBLIC_URL"):
        make_host(early, NOTICEBAR_PUBLIC_URL=None)
    with pytest.raises(SetupError, match=r"'slack'.*NOTICEBAR_PUBLIC_URL"):
        late.channel("slack")(print)


@pytest.mark.parametrize("config", [{"TESTING": True}, {"NOTICEBAR_ENABLED": False}])
def test_it_needs_no_public_url_in_tests_or_when_switched_off(make_host, config):
    noticebar = Noticebar()
    noticebar.channel("slack")(print)

    with make_host(noticebar, NOTICEBAR_PUBLIC_URL=None, **config).app_context():
        assert "slack" in channels()


def test_an_exception_means_try_again_with_the_same_id(pager, let_pass):
    pager.first["ada"] = raising(OSError("down"))
    notify("ada", "message", HELLO), let_pass(seconds=20), let_pass(minutes=1)
    pager.first.clear(), let_pass(minutes=2), let_pass(hours=2)

    assert [message.id for message in pager.attempts] == [pager.received[0].id] * 3
    assert outcomes() == ["send_deferred", "sent"]


def test_a_retry_is_dropped_once_the_notice_is_read(pager, let_pass, ada):
    pager.first["ada"] = raising(OSError("down"))
    sent = notify("ada", "message", HELLO)
    let_pass(seconds=20), ada.read(sent.id), let_pass(minutes=1)

    assert (len(pager.attempts), outcomes()) == (1, ["send_deferred", "not_sent"])


@only_on("sqlite")
def test_a_service_may_say_how_long_to_wait(pager, let_pass, clock):
    wait = clock.after(minutes=10) - clock.now
    pager.first["ada"] = raising(Deferred("slow down", Fault.MESSAGE, retry_after=wait))
    notify("ada", "message", HELLO), let_pass(seconds=20), pager.first.clear()
    let_pass(minutes=9)
    assert pager.received == []

    let_pass(minutes=1)
    assert pager.titles() == ["Hello"]


def test_undeliverable_is_final_until_an_admin_retries_and_pauses_nobody(pager, let_pass):
    pager.first["*"] = raising(Undeliverable("left\0 the team"))
    notify_many(list("abcde"), "message", HELLO), let_pass(seconds=20), let_pass(hours=2)
    assert (len(pager.attempts), outcomes()) == (5, ["send_refused"] * 5)
    assert {row.answer for row in rows(outbox)} == {"left the team"}

    pager.first.clear()
    with runtime().database.write() as connection:
        store.retry(connection)
    let_pass(), let_pass(hours=2)
    assert pager.users() == list("abcde")


def test_a_channel_that_always_raises_loses_nothing_and_holds_up_no_mail(
    pager, let_pass, mail_server
):
    pager.first["*"] = raising(OSError("down"))
    users = [f"user{number:02}" for number in range(12)]
    notify_many(users, "message", HELLO)
    for _ in range(5):
        let_pass(days=1)
    assert len(mail_server.mails()) == 12

    pager.first.clear(), let_pass(minutes=5), let_pass(hours=1)
    assert pager.users() == users


def test_sends_run_at_once_but_one_at_a_time_for_a_user(pager, let_pass):
    together = threading.Barrier(8, timeout=60)
    pager.first["*"] = together.wait
    for title in ("First", "Second"):
        notify_many(list("abcdefgh"), "message", {"title": title})
    let_pass(seconds=20)

    assert [message.title for message in pager.attempts] == ["First"] * 8 + ["Second"] * 8
    assert len(pager.received) == 16


def test_a_send_that_hangs_holds_up_no_other_user(pager, clock, app, answer):
    def work():
        with app.app_context():
            return send_due(pager.channel)

    def make_due(user_id, count):
        for _ in range(count):
            notify(user_id, "message", HELLO)
        queue_digests(), clock.advance(seconds=20), queue_digests()

    pager.first["ada"] = answer.wait
    make_due("ada", 10)
    with ThreadPoolExecutor() as pool:
        this_round = pool.submit(work)
        try:
            wait_until(lambda: pager.attempts, "the hang")
            make_due("grace", 1)
            wait_until(lambda: outcomes() == ["sent"], "the other user's message")
        finally:
            answer.set()

    assert (this_round.result(), pager.users()) == (11, ["ada"] * 10 + ["grace"])


def test_a_send_that_was_given_up_and_then_arrived_is_not_repeated(pager, let_pass, answer):
    pager.channel.timeout_seconds, pager.first["ada"] = 0.01, answer.wait
    notify("ada", "message", HELLO), let_pass(seconds=20)
    assert [row.answer for row in rows(outbox)] == ["no answer came in 0.01 seconds"]

    (hung,) = runtime().service(flights._left_behind)["pager"]
    answer.set(), hung.answer.result(60), let_pass(minutes=1)
    assert (len(pager.attempts), outcomes()) == (1, ["send_deferred", "sent"])


@only_on("sqlite")
def test_a_send_that_hangs_for_ever_is_tried_again_with_a_bounded_number_of_threads(
    pager, let_pass, answer, monkeypatch
):
    monkeypatch.setattr(flights, "MAX_HUNG_FOR_A_USER", 2)
    pager.channel.timeout_seconds, pager.first["ada"] = 0.2, answer.wait
    notify("ada", "message", HELLO)
    for _ in range(4):
        let_pass(minutes=10)

    wait_until(lambda: len(pager.attempts) >= 2, "both threads to run")
    assert len(pager.attempts) == 2
    assert [(row.state, row.attempts) for row in rows(outbox)] == [("waiting", 4)]


def test_a_host_that_cannot_find_one_user_holds_up_no_other(pager, let_pass):
    find = runtime().hooks.find_recipient
    runtime().hooks.find_recipient = lambda user_id: 1 / 0 if user_id == "ada" else find(user_id)
    notify_many(["ada", "grace"], "message", HELLO), let_pass(seconds=20)
    assert pager.users() == ["grace"]

    runtime().hooks.find_recipient = find
    let_pass(minutes=1)
    assert pager.users() == ["ada", "grace"]


def test_racing_processes_send_each_message_once_and_ten_to_a_user(
    make_host, database_url, tmp_path
):
    noticebar, record = Noticebar(), tmp_path / "sent"
    noticebar.channel("pager")(print)
    app = make_host(noticebar, database_url)
    with app.app_context():
        for _ in range(12):
            notify_many(list("abcdef"), "message", HELLO)
    env = clean_environment(database_url=database_url, channel_delay_seconds="0")
    workers = [
        subprocess.Popen([sys.executable, "-c", WORKER, record, tmp_path], env=env, cwd=ROOT)
        for _ in range(3)
    ]
    assert [worker.wait(120) for worker in workers] == [0] * 3

    sent = [line.split() for line in record.read_text().splitlines()]
    assert Counter(user_id for user_id, _ in sent) == dict.fromkeys("abcdef", 10)
    assert len({notice_id for _, notice_id in sent}) == 60


WORKER = """
import os, pathlib, sys
from noticebar import testing
from noticebar.channels.own import OwnChannel
from noticebar.deliveries.channel import register
from tests.support.host import create_host
from tests.support.processes import wait_until

def send(recipient, message):
    with open(sys.argv[1], "a") as file:
        file.write(f"{recipient.id} {message.notice_id}\\n")

app, folder = create_host(), pathlib.Path(sys.argv[2])
register(app.extensions["noticebar"], OwnChannel("pager", None, send))
(folder / f"ready-{os.getpid()}").touch()
wait_until(lambda: len(list(folder.glob("ready-*"))) == 3)
testing.run_background_work(app)
"""
