import pytest
import requests
from flask import session
from flask_login import LoginManager, UserMixin, current_user, logout_user

from noticebar import Recipient, disconnect, erase_user, notify
from noticebar.core.runtime import runtime
from noticebar.live import hub
from tests.support.apps import HELLO, connections_in_use
from tests.support.databases import only_on
from tests.support.live import session_cookie
from tests.support.processes import wait_until


@only_on("sqlite")
def test_a_page_of_another_origin_cannot_open_a_socket(live_site):
    others = ["https://evil.example", "null", "http://127.0.0.1:1", f"{live_site.url}.evil.example"]

    assert [live_site.refusal("ada", origin=origin) for origin in others] == [403] * 4


@only_on("sqlite")
def test_the_site_is_also_known_by_its_public_url_and_over_a_proxys_tls(make_app, serve_here):
    site = serve_here(make_app(NOTICEBAR_PUBLIC_URL="https://Notices.example:443/tools/"))

    for origin in ("https://notices.example", site.url.replace("http", "https"), None):
        assert site.socket("ada", origin=origin).resync.unread == 0


@only_on("sqlite")
def test_a_visitor_gets_the_bar_alone(live_site):
    assert live_site.socket().resync.regions == {"bar"}


@only_on("sqlite")
@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Connection": "Upgrade", "Upgrade": "websocket"},
        {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "7"},
    ],
)
def test_a_malformed_handshake_is_a_bad_request(live_site, headers):
    assert requests.get(f"{live_site.url}/live/socket", headers=headers).status_code == 400


@only_on("sqlite")
def test_with_noticebar_off_there_is_no_socket_and_no_poll(make_app, serve_here):
    site = serve_here(make_app(NOTICEBAR_ENABLED=False))

    assert site.refusal("ada") == requests.get(f"{site.url}/live").status_code == 404


@only_on("sqlite")
def test_a_hosts_own_socket_options_are_neither_changed_nor_felt(make_app, serve_here):
    options = {"ping_interval": 0.01, "max_message_size": 1}
    app = make_app(SOCK_SERVER_OPTIONS=dict(options))
    socket = serve_here(app).socket("ada")

    socket.connection.send("more than one byte")
    notify("ada", "message", HELLO)

    assert socket.next().unread == 1
    assert "Sec-WebSocket-Extensions" not in socket.connection.response.headers
    assert app.config["SOCK_SERVER_OPTIONS"] == options


def test_an_open_socket_holds_no_database_connection(app, serve_here):
    def look_up():
        app.db.session.query(app.Record).all()
        return Recipient(session["user"])

    runtime().hooks.current_recipient = look_up
    site = serve_here(app)

    sockets = [site.socket(f"user{number}") for number in range(20)]

    wait_until(lambda: connections_in_use() == 0)
    assert hub.open_sockets(runtime()) == len(sockets)


@pytest.mark.parametrize("end", [disconnect, erase_user])
def test_signing_out_or_losing_the_account_closes_that_users_sockets(live_site, end):
    ada, grace = live_site.socket("ada"), live_site.socket("grace")

    end("ada")

    assert ada.close_code() == 4001
    again = live_site.socket("ada")
    for user, socket in [("grace", grace), ("ada", again)]:
        notify(user, "message", HELLO)
        assert socket.until(lambda frame: frame.unread == 1)


@only_on("sqlite")
def test_flask_logins_logout_closes_the_sockets_unasked(app, serve_here):
    class User(UserMixin):
        id = "an id that is not the recipient's"

    LoginManager(app).request_loader(lambda _request: User() if "user" in session else None)
    runtime().hooks.current_recipient = lambda: Recipient("ada") if current_user.is_active else None
    app.add_url_rule("/logout", view_func=lambda: str(logout_user()))
    site = serve_here(app)
    socket = site.socket("ada")

    requests.get(f"{site.url}/logout", headers={"Cookie": session_cookie(app, "ada")})

    assert socket.close_code() == 4001


@only_on("sqlite")
def test_a_socket_must_show_its_cookie_again_within_an_hour(clock, live_site):
    socket = live_site.socket("ada")

    clock.advance(hours=1)

    assert socket.close_code() == 4000


@only_on("sqlite")
def test_closing_all_says_going_away_to_those_open_and_those_that_come(live_site):
    socket = live_site.socket("ada")

    hub.close_all(runtime())

    assert socket.close_code() == 1001
    socket.connection = live_site.connect("ada")
    assert socket.close_code() == 1001
    assert hub.open_sockets(runtime()) == 0
