import re
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from types import SimpleNamespace

import pytest
import requests

from noticebar import notify, resolve
from noticebar.channels.push import channel, devices, keys, local_service, payload
from noticebar.channels.push.models import KeyPairRow, ReceiptRow
from noticebar.channels.push.subscription import Subscription
from noticebar.notices.history import HistoryRow
from noticebar.notices.models import notices
from noticebar.outbox.models import outbox
from noticebar.testing import run_background_work
from tests.support.apps import HELLO, rows
from tests.support.databases import only_on
from tests.support.mail import prefer
from tests.support.push import HANG


@pytest.fixture
def laptop(app, clock, push_service):
    device = push_service.add_device("ada")
    run_background_work(app)
    return device


def log():
    lines = sorted(rows(HistoryRow.__table__), key=lambda line: line.serial)
    return [(line.outcome, line.reason) for line in lines if line.channel == "push"]


def outcomes():
    return [outcome for outcome, _ in log()]


def test_a_notice_reaches_the_device_signed_and_encrypted(laptop, push_service, wait):
    sent = notify("ada", "message", {"title": "Export ready", "body": "1 < 2", "url": "/exports/7"})
    wait()

    [push] = push_service.received
    expected = {"title": "Export ready", "body": "1 < 2", "url": "/exports/7", "tag": sent.id}
    assert expected.items() <= push.payload.items()
    assert (push.key, push.claims["aud"]) == (keys.key_pair().public_key, push_service.origin)
    assert push.claims["sub"] == "mailto:postmaster@app.example.org"
    assert push.headers["ttl"] == "86400"
    assert outcomes() == ["sent"]
    assert rows(outbox)[0].answer == "127.0.0.1 answered 201"


@only_on("sqlite")
def test_the_stand_in_refuses_what_is_not_signed_or_encrypted_rightly(laptop, push_service):
    body, headers = keys.sealed(keys.key_pair(), laptop, b"{}", "ops@example.org")
    token = headers["Authorization"].partition(",")[0]
    another_key = push_service.subscription("other")["keys"]["p256dh"]

    def post(body, **changes):
        sent = headers | {"TTL": "1"} | changes
        return requests.post(laptop.endpoint, body, headers=sent, timeout=30).status_code

    assert post(body) == 201
    assert post(body, Authorization=f"{token}, k={another_key}") == 403
    assert post(body[:-1] + bytes([body[-1] ^ 1])) == 400


def test_nothing_is_sent_or_kept_until_a_user_turns_push_on(push_service, wait):
    notify("ada", "message", {"title": "Before"})
    wait(minutes=5)
    assert (rows(outbox), rows(KeyPairRow.__table__), log()) == ([], [], [])

    push_service.add_device("ada")
    notify("ada", "message", {"title": "After"})
    notify("grace", "message", HELLO)
    wait(minutes=5)

    assert [push.payload["title"] for push in push_service.requests] == ["After"]


def test_what_is_read_or_resolved_in_time_is_not_pushed(ada, laptop, push_service, wait):
    first = notify("ada", "message", HELLO)
    notify("ada", "message", HELLO, key="quota")
    wait(seconds=5)
    ada.read(first.id)
    resolve("quota", user_id="ada")
    wait()

    assert push_service.requests == []


def test_news_has_the_topic_and_tag_of_what_it_replaces(laptop, push_service, wait, monkeypatch):
    # The token is renewed by the real clock.
    monkeypatch.setattr(keys, "time", SimpleNamespace(time=lambda: 0))
    for title, group in [("One", "a"), ("Two", "a"), ("Other", "b")]:
        notify("ada", "message", {"title": title}, group_key=group)
        wait(minutes=61)

    one, two, other = push_service.received
    assert (one.topic, one.payload["tag"]) == (two.topic, two.payload["tag"])
    assert [two.payload[name] for name in ("title", "body", "count")] == ["Two", "2 times", 2]
    assert other.topic != one.topic
    assert other.payload["tag"] != one.payload["tag"]
    assert len(one.topic) == 32
    assert one.headers["authorization"] == other.headers["authorization"]


@only_on("sqlite")
@pytest.mark.parametrize("character", ["a", '"', "語", "🇯🇵"])
def test_long_text_is_cut_to_fit_between_whole_characters(laptop, push_service, wait, character):
    link = "/" + "x" * 1000
    notify("ada", "message", {"title": character * 200, "body": character * 5000, "url": link})
    wait()

    [push] = push_service.received
    assert payload.MAX_BYTES <= push.size <= 2048
    assert push.payload["url"] == link
    assert push.payload["title"].startswith(character * 30)
    for text in (push.payload["title"], push.payload["body"]):
        assert text.replace(character, "") in ("", "…")


@pytest.mark.parametrize("status", [404, 410])
def test_a_subscription_that_is_gone_loses_its_device(laptop, push_service, wait, status):
    phone = push_service.add_device("ada", "phone")
    push_service.answers["laptop"].append(status)
    notify("ada", "message", HELLO)
    wait()
    wait(hours=2)

    assert [device.id for device in devices.of_user("ada")] == [phone.id]
    assert len(push_service.requests) == 2
    assert outcomes() == ["sent"]
    assert f"answered {status}, so the device was removed" in rows(outbox)[0].answer


@pytest.mark.parametrize("status", [403, 413])
def test_a_refusal_is_final_and_the_device_stays(laptop, push_service, wait, status):
    push_service.answers["laptop"].append(status)
    notify("ada", "message", HELLO)
    wait()
    wait(hours=2)

    assert len(push_service.requests) == 1
    assert outcomes() == ["send_refused"]
    assert f"answered {status}" in log()[0][1]
    assert len(devices.of_user("ada")) == 1


@pytest.mark.parametrize("status", [429, 406])
def test_a_device_is_left_alone_for_as_long_as_its_service_asks(laptop, push_service, wait, status):
    push_service.answers["laptop"].append((status, {"Retry-After": "600"}))
    notify("ada", "message", {"title": "One"})
    wait()
    notify("ada", "message", {"title": "Two"})
    wait(seconds=599)
    assert len(push_service.requests) == 1

    wait(minutes=2)
    assert sorted(push_service.titles()) == ["One", "Two"]


@only_on("sqlite")
@pytest.mark.parametrize("answer", [503, 429, (429, {"Retry-After": "soon"}), HANG])
def test_a_fault_or_a_hang_is_tried_again(laptop, push_service, wait, monkeypatch, answer):
    push_service.answers["laptop"].append(answer)
    notify("ada", "message", HELLO)
    with monkeypatch.context() as patch:
        patch.setattr(channel, "SECONDS_FOR_A_DEVICE", 2 if answer is HANG else 60)
        wait()
    assert outcomes() == ["send_deferred"]

    wait(minutes=2)
    assert push_service.titles() == ["Hello"]
    assert outcomes() == ["send_deferred", "sent"]


def test_a_retry_passes_over_the_devices_that_have_the_message(laptop, push_service, wait):
    for name in ("phone", "tablet"):
        push_service.add_device("ada", name)
    push_service.answers["phone"].extend([503, 503])
    notify("ada", "message", HELLO)
    for _ in range(3):
        wait(minutes=5)

    assert sorted(push.device for push in push_service.received) == ["laptop", "phone", "tablet"]
    assert outcomes()[-1] == "sent"
    wait(days=7)
    assert rows(ReceiptRow.__table__) == []


@only_on("sqlite")
def test_no_redirect_is_followed(laptop, push_service, wait):
    push_service.answers["laptop"].append((307, {"Location": f"{push_service.origin}/laptop"}))
    notify("ada", "message", HELLO)
    wait()

    assert len(push_service.requests) == 1
    assert outcomes() == ["send_refused"]


@only_on("sqlite")
def test_an_origin_that_is_no_longer_allowed_gets_no_connection(make_app, clock):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        make_app(NOTICEBAR_PUSH_ORIGINS=origin)
        subscription = local_service.subscription(origin, "laptop")
        devices.add("ada", Subscription.model_validate(subscription), site="localhost")
        stricter = make_app()
        run_background_work(stricter)
        notify("ada", "message", HELLO)
        for _ in range(2):
            run_background_work(stricter)
            clock.advance(minutes=1)

        assert select.select([listener], [], [], 0)[0] == []
    assert outcomes() == ["send_refused"]
    assert "NOTICEBAR_PUSH_ORIGINS" in log()[0][1]


def test_nodes_that_start_together_agree_on_one_key_pair(make_app, monkeypatch):
    nodes, together, generate = [make_app() for _ in range(3)], Barrier(3), keys.VAPID.generate_keys

    def generate_together():
        together.wait(60)
        return generate()

    def key_of(node):
        with node.app_context():
            return keys.key_pair()

    monkeypatch.setattr(keys.VAPID, "generate_keys", generate_together)
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(key_of, nodes)) == {keys.key_pair()}


def test_a_click_marks_the_notice_read_with_no_cookie(app, ada, laptop, push_service, wait):
    notify("ada", "message", HELLO)
    wait()
    token = push_service.received[0].payload["followed"]
    phone = push_service.add_device("ada", "phone")

    def click(body):
        return app.test_client().post("/push/followed", data=body).status_code

    for wrong in (token[:-4], token.replace(laptop.id, phone.id), "", b"\xff\x00."):
        assert click(wrong) == 404
    assert ada.unread_count() == 1
    assert (click(token), click(token)) == (204, 204)
    assert ada.unread_count() == 0
    assert [line.outcome for line in rows(HistoryRow.__table__)].count("followed") == 1
    devices.remove("ada", laptop.id)
    assert click(token) == 404


def test_a_click_spares_news_that_the_notification_did_not_show(ada, laptop, push_service, wait):
    notify("ada", "message", HELLO, group_key="a")
    wait()
    notify("ada", "message", HELLO, group_key="a")
    ada.client.post("/push/followed", data=push_service.received[0].payload["followed"])

    assert ada.unread_count() == 1


@only_on("sqlite")
def test_a_round_keeps_its_connection_to_a_service(laptop, push_service, wait, caplog):
    for _ in range(3):
        notify("ada", "message", HELLO)
    with caplog.at_level("DEBUG", "urllib3"):
        wait()

    assert len(push_service.received) == 3
    assert len(re.findall("Starting new|Resetting dropped", caplog.text)) == 1


def test_a_click_reads_a_notice_that_the_app_does_not_show(ada, laptop, push_service, wait):
    prefer("ada", categories={"general": {"in_app": False, "channels": {"push": True}}})
    notify("ada", "message", HELLO)
    wait()
    ada.client.post("/push/followed", data=push_service.received[0].payload["followed"])

    assert [notice.state for notice in rows(notices)] == ["read"]
