import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from noticebar import erase_user, notify, notify_many, resolve
from noticebar.core.runtime import runtime
from noticebar.core.settings import SetupError
from noticebar.db import privacy
from noticebar.deliveries.log import alarm
from noticebar.notices.follows import follow
from noticebar.notices.history import history
from noticebar.notices.history_readers import readers
from noticebar.operations import doctor
from noticebar.outbox import sending, store
from noticebar.outbox.models import outbox
from noticebar.webhooks import endpoint
from noticebar.webhooks.events import queue_webhooks
from tests.support.apps import HELLO, Person, recorded_statements, rows
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.mail import prefer
from tests.support.processes import free_port, wait_until
from tests.support.webhooks import SECRET, receiving


@pytest.fixture
def receiver(webhook_receiver):
    return webhook_receiver


@pytest.fixture
def app(clock, make_app, receiver):
    return make_app(**receiver.config())


def work():
    queue_webhooks()
    return sending.send_due(sending.registered()["webhooks"])


def lines():
    return [row for row in rows(history) if row.channel == "webhooks"]


def test_every_type_is_signed_and_tells_of_the_notice_as_it_then_was(ada, receiver, clock):
    thread = {"data": {"title": "Private"}, "group_key": "g"}
    first = notify("ada", "message", **thread, dedupe_key="e")
    for step in [
        lambda: notify("ada", "message", **thread),
        lambda: notify("ada", "message", **thread),
        lambda: follow("ada", first.id),
        lambda: ada.dismiss(first.id),
        lambda: notify("ada", "message", HELLO, key="ü"),
        lambda: notify("ada", "message", HELLO, key="ü"),
        lambda: notify("ada", "message", HELLO, key="ü", force=True),
        lambda: resolve("ü", user_id="ada"),
    ]:
        clock.advance(seconds=1)
        step()

    assert (work(), work()) == (9, 0)
    events = [each.event for each in receiver.taken]
    assert sorted((e["timestamp"][17:19], e["type"], e["data"]["count"]) for e in events) == [
        ("00", "notice.created", 1),
        ("01", "notice.collapsed", 2),
        ("02", "notice.collapsed", 3),
        ("03", "notice.followed", 3),
        ("03", "notice.read", 3),
        ("04", "notice.dismissed", 3),
        ("05", "notice.created", 1),
        ("07", "notice.replaced", 1),
        ("08", "notice.resolved", 1),
    ]
    keys = {"key": None, "group_key": "g", "dedupe_key": "e"}
    assert events[0] == {
        "type": "notice.created",
        "timestamp": "2031-03-04T12:00:00Z",
        "data": {"id": first.id, "user_id": "ada", "kind": "message", "count": 1} | keys,
    }
    assert events[-1]["data"]["key"] == "ü"
    assert [line.outcome for line in lines()] == ["sent"] * 9
    assert "Private" not in str(events)


def test_a_rolled_back_notice_has_none_and_preferences_hold_none_back(app, receiver):
    prefer("ada", email="off", quiet_hours={"start": 0, "end": 23})
    session = runtime().db.session
    session.execute(sa.text("CREATE TABLE orders (id INTEGER)")), session.commit()
    for end in (session.rollback, session.commit):
        session.execute(sa.text("INSERT INTO orders VALUES (1)"))
        notify("ada", "message", HELLO, key=end.__name__)
        end()

    assert (work(), receiver.taken[0].event["data"]["key"]) == (1, "commit")


def test_a_producer_needs_no_settings_and_no_backlog_is_sent(make_app, clock, receiver):
    producer = make_app()
    notify("ada", "message", HELLO, key="before")
    clock.advance(seconds=1)
    make_app(**receiver.config())
    with producer.app_context():
        notify("ada", "message", HELLO, key="after")

    assert (work(), receiver.taken[0].event["data"]["key"]) == (1, "after")


@pytest.mark.parametrize(("days", "sent"), [(7, 1), (9, 0)])
def test_a_restart_loses_nothing_but_a_long_absence_sends_no_backlog(
    days, sent, app, make_app, clock, receiver
):
    notify("ada", "message", HELLO)
    clock.advance(days=days)
    make_app(**receiver.config())

    assert work() == sent


def test_they_cost_nothing_while_unset(make_app):
    make_app()
    notify("ada", "message", HELLO)
    with recorded_statements() as statements:
        queue_webhooks()

    assert (statements, rows(outbox), rows(readers)) == ([], [], [])
    assert "webhooks" not in sending.registered()


@pytest.mark.parametrize("answer", [307, 400, 500, "drop", "hang"])
def test_a_failure_is_tried_again_with_the_same_id(answer, app, receiver, clock, monkeypatch):
    with receiving() as elsewhere, monkeypatch.context() as patch:
        if answer == "hang":
            patch.setattr(endpoint, "TIMEOUT_SECONDS", 2)
        receiver.answer, receiver.headers = answer, {"Location": elsewhere.url}
        notify("ada", "message", HELLO)
        assert (work(), work(), elsewhere.offered) == (0, 0, [])

    receiver.answer = 204
    clock.advance(minutes=1)
    assert work() == 1
    first, second = receiver.offered
    assert (first.id, first.event) == (second.id, second.event)
    assert [line.outcome for line in lines()] == ["send_deferred", "sent"]


@only_on("sqlite")
def test_retry_after_is_heeded(app, receiver, clock):
    receiver.answer, receiver.headers = 429, {"Retry-After": "600"}
    notify("ada", "message", HELLO)
    work()
    receiver.answer = 200

    assert [(clock.advance(minutes=5), work())[1] for _ in range(2)] == [0, 1]


def test_a_receiver_that_is_down_for_a_week_loses_nothing(make_app, clock):
    port = free_port()
    url = f"http://ada:p%40ss@127.0.0.1:{port}/private"
    app = make_app(NOTICEBAR_WEBHOOK_URL=f" {url} ", NOTICEBAR_WEBHOOK_SECRET=f"{SECRET}\n")
    notify_many(["ada", "grace"], "message", HELLO)
    for _ in range(7):
        work(), clock.advance(days=1)
    alarm.update()

    page = Person(app, "admin").page("/admin/log")
    assert f"127.0.0.1:{port} cannot be reached" in page.select_one(".nb-alert").text
    assert "Nothing is sent by Webhooks" in Person(app, "admin").page().text
    assert ("private" in page.text, "p%40ss" in page.text) == (False, False)
    with receiving(port) as receiver:
        assert work() == 2
    assert receiver.taken[0].headers["authorization"] == "Basic YWRhOnBAc3M="


@only_on("sqlite")
def test_a_receiver_that_is_gone_pauses_them_and_doctor_and_metrics_say_so(api, receiver):
    receiver.answer = 410
    notify("ada", "message", HELLO)
    work()

    findings = {each.subject: each for each in doctor.check_database(runtime().database, [], None)}
    verdict, _, text = findings["Channel webhooks"]
    assert (verdict, text.startswith("Waiting: 1."), "HTTP 410" in text) == ("FAIL", True, True)
    metrics = api.client.get("/metrics", headers={"Authorization": f"Bearer {api.key}"}).text
    assert 'noticebar_channel_blocked{channel="webhooks"} 1.0' in metrics
    assert 'noticebar_channel_waiting{channel="webhooks"} 1.0' in metrics


@only_on("sqlite")
def test_one_that_was_given_up_on_can_be_retried(admin, receiver, clock, monkeypatch):
    monkeypatch.setattr(sending, "MAX_ATTEMPTS", 1)
    receiver.answer = 500
    notify("ada", "message", HELLO)
    work()
    receiver.answer = 200

    page = admin.page("/admin/log")
    assert "(notice.created): HTTP 500." in page.select_one("[data-outcome=send_failed]").text
    retry = page.select_one("#nb-channel-webhooks [data-mail-state=failed] form")["action"]
    assert "1 message is back" in admin.client.post(retry, follow_redirects=True).text
    assert work() == 1


@only_on("sqlite")
def test_an_admin_can_send_a_test(admin, api, receiver):
    admin.client.post("/admin/log/test", data={"channel": "webhooks"})

    assert (work(), receiver.types()) == (1, ["test"])
    assert admin.page("/admin/log").select_one("#nb-channel-webhooks code").text == "HTTP 200"
    metrics = api.client.get("/metrics", headers={"Authorization": f"Bearer {api.key}"}).text
    assert 'noticebar_channel_messages_total{channel="webhooks",result="sent"} 1.0' in metrics


def test_they_go_with_an_erased_user(app, receiver):
    notify_many(["ada", "grace"], "message", HELLO), queue_webhooks()
    notify("ada", "message", HELLO), erase_user("ada")

    assert (work(), receiver.taken[0].event["data"]["user_id"]) == (1, "grace")


@only_on("postgres")
@pytest.mark.parametrize(("end", "left"), [("commit", 0), ("rollback", 1)])
def test_an_erasure_under_way_gets_none_unless_it_is_rolled_back(end, left, app):
    notify("ada", "message", HELLO), notify("grace", "message", HELLO)
    with runtime().database.engine.connect() as eraser:
        eraser.exec_driver_sql("BEGIN")
        eraser.execute(history.delete().where(history.c.user_id == "ada"))
        queue_webhooks()
        eraser.exec_driver_sql(end)
    queue_webhooks()

    assert sorted(row.user_id for row in rows(outbox)) == ["ada"] * left + ["grace"]


@only_on("postgres")
def test_an_erasure_waits_for_the_webhooks_that_are_being_queued(app, monkeypatch):
    database, queue = runtime().database, store.queue
    waiting = sa.text("SELECT count(*) FROM pg_locks WHERE NOT granted")

    def erase():
        with app.app_context(), database.write(wait=60) as connection:
            privacy.erase(connection, "ada", 1_000, {})

    def queue_during_an_erasure(connection, *arguments, **options):
        pool.submit(erase)
        wait_until(lambda: connection.scalar(waiting), "the erasure to wait")
        queue(connection, *arguments, **options)

    notify("ada", "message", HELLO)
    monkeypatch.setattr(store, "queue", queue_during_an_erasure)
    with ThreadPoolExecutor(1) as pool:
        queue_webhooks()

    assert (rows(outbox), rows(history)) == ([], [])


@only_on("sqlite")
@pytest.mark.parametrize(
    ("url", "secret", "named"),
    [
        ("http://127.0.0.1/h", None, "also set NOTICEBAR_WEBHOOK_SECRET"),
        ("http://127.0.0.1/h", "whsec_c2hvcnQ=", "at least 24 bytes"),
        ("http://127.0.0.1/h", "a pass phrase that is long but is not base64", "in base64"),
        ("127.0.0.1/h", SECRET, "NOTICEBAR_WEBHOOK_URL must be"),
        ("http://127.0.0.1:port/h", SECRET, "NOTICEBAR_WEBHOOK_URL must be"),
    ],
)
def test_a_wrong_setting_stops_the_start(url, secret, named, make_app):
    with pytest.raises(SetupError, match=named):
        make_app(NOTICEBAR_WEBHOOK_URL=url, NOTICEBAR_WEBHOOK_SECRET=secret)


@only_on("sqlite")
def test_the_manuals_examples_are_true(app, receiver):
    notify("ada", "message", HELLO, group_key="thread-7")
    notice = notify("ada", "message", HELLO, group_key="thread-7", dedupe_key="comment-91")
    work()
    (sent,) = [each for each in receiver.taken if each.event["type"] == "notice.collapsed"]

    shown, example = json.loads(code_blocks("docs/webhooks.md", "json")[0]), {}
    shown["data"]["id"] = notice.id
    exec(code_blocks("docs/webhooks.md", "python")[0], example)
    assert sent.event == shown
    assert example["receive"](SECRET, sent.body, sent.headers) == (
        sent.id,
        "notice.collapsed",
        "ada",
    )
