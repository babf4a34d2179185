import socket
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
import requests
from websockets.exceptions import ConnectionClosed

from noticebar import notify
from noticebar.core.runtime import runtime
from noticebar.live import hub
from noticebar.live.tab import text_frame
from tests.support.apps import HELLO
from tests.support.databases import only_on
from tests.support.live import PATIENCE
from tests.support.processes import wait_until

pytestmark = only_on("sqlite")


def open_sockets():
    return hub.open_sockets(runtime())


@pytest.fixture
def stalled(live_site):
    """A client that stops reading after one frame, and a way to send to it as the hub does."""
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", urlsplit(live_site.url).port))
    client = live_site.socket("slow", sock=narrow, max_queue=1, close_timeout=0)
    sockets = runtime().service(hub.Hub).sockets
    (tab,) = sockets.tabs
    return client, tab, lambda text: sockets.send([tab], text_frame(text))


def test_a_slow_client_gets_every_frame_whole_and_in_order(stalled):
    client, tab, send = stalled
    texts = []
    while len(tab.backlog) < 100_000:
        texts.append(f"{len(texts)}é" * 10_000)
        send(texts[-1])

    assert [client.connection.recv(PATIENCE) for _ in texts] == texts


def test_a_client_that_falls_far_behind_is_dropped_and_delays_nobody(live_site, stalled):
    _, _, send = stalled
    other = live_site.socket("ada")

    for _ in range(50):
        send("x" * 50_000)
    notify("ada", "message", HELLO)

    assert other.next().unread == 1
    assert open_sockets() == 1


def test_a_client_that_is_still_behind_a_heartbeat_later_is_dropped(clock, live_site, stalled):
    _, tab, send = stalled
    other = live_site.socket("ada")
    while len(tab.backlog) < 200_000:
        send("x" * 10_000)

    for still_open in (2, 1):
        clock.advance(seconds=25)
        assert other.connection.recv(PATIENCE) == "{}"
        assert open_sockets() == still_open


@pytest.mark.parametrize(
    "message",
    ["x" * 4097, b"x" * 4097, "é" * 2049, ["x" * 1025] * 4, "x" * 50_000],
    ids=["text", "binary", "accents", "fragments", "long"],
)
def test_a_message_over_4_kib_closes_the_socket(live_site, message):
    client = live_site.socket("ada")

    # The close can overtake the frame that ends a fragmented message.
    with suppress(ConnectionClosed):
        client.connection.send(message)

    assert client.close_code() == 1009
    assert "4 KiB" in client.connection.close_reason


def test_messages_within_the_limit_are_ignored_and_pings_answered(live_site):
    client = live_site.socket("ada")

    client.connection.send("x" * 4096)
    client.connection.send("x" * 4096)

    assert client.connection.ping().wait(PATIENCE)
    assert open_sockets() == 1


@pytest.mark.parametrize(
    ("data", "code"),
    [(b"\x81\x80\0\0\0\0" * 100, 1008), (b"\x81\x01x", 1002), (b"\x81\x81\0\0\0\0\xff", 1007)],
    ids=["flood", "unmasked", "not UTF-8"],
)
def test_a_flood_or_a_broken_frame_closes_the_socket(live_site, data, code):
    client = live_site.socket("ada")

    client.connection.socket.sendall(data)

    assert client.close_code() == code


def test_past_a_cap_a_socket_is_refused_and_pages_and_polls_are_served(make_app, serve_here):
    site = serve_here(make_app(NOTICEBAR_SOCKETS_PER_USER=2, NOTICEBAR_SOCKETS_PER_WORKER=3))
    first, _ = site.socket("ada"), site.socket("ada")
    assert site.refusal("ada") == 429
    site.socket("grace")
    assert site.refusal("alan") == 429
    assert requests.get(site.url).ok
    assert requests.get(f"{site.url}/live").ok

    first.connection.close()

    wait_until(lambda: open_sockets() == 2)
    assert site.socket("ada").resync.unread == 0


def test_visitors_cannot_take_every_place(make_app, serve_here):
    site = serve_here(make_app(NOTICEBAR_SOCKETS_PER_WORKER=4))
    site.socket(), site.socket()

    assert site.refusal() == 429
    assert site.socket("ada").resync.unread == 0
