"""However a sign-out and a handshake overlap, the socket ends with the session."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from flask import g, request, session
from flask.sessions import SecureCookieSessionInterface
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from noticebar import Recipient, disconnect, erase_user, notify
from noticebar.live import state
from noticebar.live.handshake import SHORT_LIFETIME_SECONDS
from noticebar.site.accounts import sign_ins
from tests.support.apps import HELLO
from tests.support.databases import only_on
from tests.support.live import PATIENCE, publish
from tests.support.site import PASSWORD


class Pause:
    """Holds the server at one step until the test lets it go on."""

    def __init__(self):
        self.reached, self.over = threading.Event(), threading.Event()

    def __call__(self, result=None):
        self.reached.set()
        assert self.over.wait(PATIENCE)
        return result

    def meanwhile(self, *steps):
        assert self.reached.wait(PATIENCE)
        for step in steps:
            step()
        self.over.set()


def assert_closed_with_no_frame(connection):
    with pytest.raises(ConnectionClosed, match="received 4001"):
        connection.recv(PATIENCE)


def in_the_hook(app, pause):
    hooks = app.extensions["noticebar"].hooks
    hooks.current_recipient = lambda: pause(Recipient(session["user"]))


def before_the_request(app, pause):
    app.before_request(lambda: setattr(g, "user", pause(Recipient(session["user"]))))
    app.extensions["noticebar"].hooks.current_recipient = lambda: g.user


def as_the_session_opens(app, pause):
    class Slow(SecureCookieSessionInterface):
        def open_session(self, app, request):
            return pause(super().open_session(app, request))

    app.session_interface = Slow()


@pytest.mark.parametrize("read_session", [in_the_hook, before_the_request, as_the_session_opens])
@pytest.mark.parametrize("end", [disconnect, erase_user])
def test_a_sign_out_on_another_node_closes_a_socket_whose_session_was_already_read(
    app, make_app, serve_here, read_session, end
):
    disconnect("ada")
    read_session(app, pause := Pause())
    site = serve_here(app)
    make_app()

    with ThreadPoolExecutor() as pool:
        opening = pool.submit(site.connect, "ada")
        pause.meanwhile(lambda: end("ada"))

        assert_closed_with_no_frame(opening.result())


NEW = "a new and longer password"


@pytest.mark.parametrize("path", ["/logout", "/account/password"])
def test_the_standalone_apps_sign_out_and_change_of_password_win_the_race_too(
    site_app, join, serve_here, monkeypatch, path
):
    ada, pause, holder_of = join("ada"), Pause(), sign_ins.holder_of
    address = serve_here(site_app).url.replace("http", "ws") + "/live/socket"
    cookie = ada.client.get_cookie(site_app.config["SESSION_COOKIE_NAME"])
    headers = {"Cookie": f"{cookie.key}={cookie.value}"}

    def slow_for_the_socket(token):
        holder = holder_of(token)
        return pause(holder) if request.path == "/live/socket" else holder

    monkeypatch.setattr(sign_ins, "holder_of", slow_for_the_socket)
    with ThreadPoolExecutor() as pool:
        opening = pool.submit(
            connect, address, additional_headers=headers, open_timeout=PATIENCE, proxy=None
        )
        pause.meanwhile(lambda: ada.post(path, current_password=PASSWORD, password=NEW))

        with opening.result() as connection:
            assert_closed_with_no_frame(connection)


def test_a_sign_out_on_a_node_that_is_switched_off_closes_the_socket(live_site, make_app):
    socket = live_site.socket("ada")
    make_app(NOTICEBAR_ENABLED=False)

    disconnect("ada")

    assert socket.close_code() == 4001


@only_on("sqlite")
@pytest.mark.parametrize("seconds", [-30, 0, 30])
def test_a_cookie_that_arrives_around_its_sign_out_must_soon_be_shown_again(
    clock, live_site, seconds
):
    disconnect("ada")
    clock.advance(seconds=seconds)
    connection = live_site.connect("ada")

    clock.advance(seconds=SHORT_LIFETIME_SECONDS)

    with pytest.raises(ConnectionClosed, match=r"received 400[01]"):
        list(iter(lambda: connection.recv(PATIENCE), None))


@only_on("sqlite")
@pytest.mark.parametrize("days", [-365, 1])
def test_a_sign_out_far_from_now_shortens_no_socket_and_hides_no_later_one(clock, live_site, days):
    disconnect("ada")
    clock.advance(days=days)
    socket = live_site.socket("ada")

    clock.advance(minutes=5)
    notify("ada", "message", HELLO)
    assert socket.next().unread == 1

    disconnect("ada")
    assert socket.close_code() == 4001


@pytest.mark.parametrize("is_open", [False, True], ids=["first frame", "push"])
def test_a_notice_sent_after_the_sign_out_is_not_in_a_frame_that_was_under_way(
    live_site, monkeypatch, is_open
):
    socket = live_site.socket("ada") if is_open else None
    render, pause = state.own_regions, Pause()
    monkeypatch.setattr(state, "own_regions", lambda recipient: render(pause(recipient)))
    notify("ada", "message", HELLO)
    connection = socket.connection if is_open else live_site.connect("ada")

    pause.meanwhile(lambda: disconnect("ada"), lambda: notify("ada", "message", HELLO))

    assert_closed_with_no_frame(connection)


def test_a_bar_that_was_rendered_during_the_sign_out_is_not_sent(live_site, monkeypatch):
    ada, grace = live_site.socket("ada"), live_site.socket("grace")
    render, pause = state.bar_regions, Pause()
    monkeypatch.setattr(state, "bar_regions", lambda lineup: pause(render(lineup)))
    publish("News")

    pause.meanwhile(lambda: disconnect("ada"))

    assert_closed_with_no_frame(ada.connection)
    assert grace.next().broadcasts == ["News"]


def test_a_change_that_comes_while_its_frame_is_rendered_is_pushed_too(live_site, monkeypatch):
    socket = live_site.socket("ada")
    render, pause = state.bar_regions, Pause()
    monkeypatch.setattr(state, "bar_regions", lambda lineup: pause(render(lineup)))
    publish("First")

    pause.meanwhile(lambda: publish("Second"))

    assert socket.until(lambda frame: "Second" in frame.broadcasts)
