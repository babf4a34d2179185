"""NOTICEBAR_CHANNELS, through Apprise's own plug-ins and a receiver on this machine."""

import json
import shlex
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from noticebar import Recipient, notify
from noticebar.core.runtime import runtime
from noticebar.core.settings import SetupError
from noticebar.deliveries.channel import channels
from noticebar.notices.history import history
from noticebar.preferences.columns import columns_for
from tests.support.apps import HELLO, rows
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.mail import SITE


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.path, body))
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.host = [], 200, f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def app(make_app, receiver, clock):
    urls = {
        "ntfy": f"ntfy://{receiver.host}/{{address}}?mode=private&image=no",
        "hook": f"json://{receiver.host}/to/{{address}}?method=post",
        "team": f"mmost://{receiver.host}/token?channels={{address}}",
    }
    return make_app(NOTICEBAR_CHANNELS=json.dumps(urls), NOTICEBAR_PUBLIC_URL=SITE)


def give_addresses(**addresses):
    runtime().hooks.find_recipient = lambda user_id: Recipient(user_id, addresses=addresses)


def reasons(channel):
    return [(row.outcome, row.reason) for row in rows(history) if row.channel == channel]


def test_a_notice_goes_to_the_stored_address_or_else_the_hosts(api, receiver, let_pass):
    give_addresses(ntfy="old", hook="ada")
    api.put("/users/ada", {"addresses": {"ntfy": "ada-7"}})
    for _ in range(2):
        data = HELLO | {"body": "It failed", "url": "/a", "level": "error"}
        notify("ada", "message", data, group_key="builds")
    let_pass(seconds=20)

    sent, text = dict(receiver.requests), f"It failed\n2 times\n{SITE}/a"
    assert sent["/"].items() >= {"topic": "ada-7", "title": "Hello", "message": text}.items()
    assert (sent["/to/ada"]["type"], len(sent)) == ("failure", 2)
    assert reasons("team") == [("not_sent", "the user has no Team address")]
    assert columns_for(Recipient("ada")) == {"hook": "Hook", "ntfy": "ntfy"}


@only_on("sqlite")
def test_an_address_cannot_change_the_urls_host_or_options(app, receiver, let_pass):
    for number, address in enumerate(["a?method=put", "a&b=c", "../a", "..", "a,b", "a b", "%2F"]):
        give_addresses(hook=address, team=address)
        notify(number, "message", HELLO), let_pass(seconds=20)
    assert receiver.requests == []
    assert set(reasons("hook")) == {("not_sent", "the user's address is not valid")}

    give_addresses(hook=f"a@{receiver.host}#b")
    notify("ada", "message", HELLO), let_pass(seconds=20)
    assert [unquote(path) for path, _ in receiver.requests] == [f"/to/a@{receiver.host}#b"]


@only_on("sqlite")
def test_text_mentions_nobody(app, receiver, let_pass):
    words = "@channel <!here> <@U1> a@everyone.org <at>Bo</at> ada@example.org"
    give_addresses(hook="ada", team="town")
    notify("ada", "message", {"title": words, "body": words, "url": "/@all"})
    let_pass(seconds=20)

    sent = dict(receiver.requests)
    hook, team = sent["/to/ada"], sent["/hooks/token"]["text"]
    for text in (hook["title"], hook["message"], team):
        assert not [m for m in ("@channel", "<!", "@U", "@every", "<at>", "@all") if m in text]
    assert hook["title"].replace("\N{ZERO WIDTH SPACE}", "") == words
    assert hook["message"].endswith(f"ada@example.org\n{SITE}/%40all")


@only_on("sqlite")
def test_a_failure_is_logged_in_the_services_words_and_tried_again(app, receiver, let_pass):
    give_addresses(hook="ada")
    receiver.status = 503
    notify("ada", "message", HELLO), let_pass(seconds=20)
    receiver.status = 200
    let_pass(minutes=1)

    deferred, sent = reasons("hook")
    assert ("503" in deferred[1], sent[0], len(receiver.requests)) == (True, "sent", 2)


@only_on("sqlite")
@pytest.mark.parametrize(
    "url",
    [
        "json://localhost/room",
        "json://{address}/room",
        "json://localhost{address}",
        "json://{address}@localhost/",
        "json://localhost/?{address}=1",
        "nosuch://localhost/{address}",
    ],
)
def test_a_url_that_cannot_work_safely_is_refused_at_start_up(make_app, url):
    with pytest.raises(SetupError, match=r"NOTICEBAR_CHANNELS.* chat") as raised:
        make_app(NOTICEBAR_CHANNELS={"chat": url})

    assert "localhost" not in str(raised.value)


@only_on("sqlite")
def test_the_manuals_urls_are_taken_and_a_dropped_address_is_not(make_app):
    (block,) = code_blocks("docs/channels.md", "sh")
    lines = [word for word in shlex.split(block) if word.startswith("NOTICEBAR_")]
    make_app(**dict(word.split("=", 1) for word in lines))

    # This only reads the URLs. With no valid number, Twilio's plug-in would text the sender.
    assert channels()["sms"].service_for("+15555550123") is not None
    assert channels()["sms"].service_for("nobody") is None
    assert channels()["slack"].service_for("@U024BE7LH") is not None
    assert channels()["telegram"].service_for("-100123456") is not None
