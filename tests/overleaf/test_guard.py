"""Who the listener answers. Peers and hosts here are only words in a request's environment."""

import pytest

from noticebar.notices.models import notices
from tests.support.apps import rows
from tests.support.databases import only_on
from tests.support.overleaf import MIRA, Overleaf

pytestmark = only_on("sqlite")
BODY = '{"key": "k", "templateKey": "message"}'


def statuses(overleaf, header, values):
    return {value: overleaf.get("/status", headers={header: value}).status_code for value in values}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://pages.example"},
        {"Origin": "http://localhost"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_what_a_web_page_sends_is_refused(overleaf, headers):
    path = f"/user/{MIRA}"
    posted = overleaf.post(path, data=BODY, content_type="application/json", headers=headers)

    assert (posted.status_code, overleaf.get(path, headers=headers).status_code) == (403, 403)
    assert rows(notices) == []


def test_a_form_cannot_post_even_from_a_browser_that_sends_no_origin(overleaf):
    assert overleaf.post(f"/user/{MIRA}", data=BODY, content_type="text/plain").status_code == 415


def test_nodes_own_fetch_and_a_typed_address_are_not_taken_for_a_web_page(overleaf):
    assert statuses(overleaf, "Sec-Fetch-Mode", ["cors"]) == {"cors": 200}
    assert statuses(overleaf, "Sec-Fetch-Site", ["none"]) == {"none": 200}


def test_the_host_must_be_an_address_a_single_label_or_a_configured_name(make_app):
    overleaf = Overleaf(make_app(NOTICEBAR_OVERLEAF_HOSTS="Notes.Example.org:3042, b.example"))
    good = ["192.0.2.7:3042", "[::1]:3042", "notice_bar", "LOCALHOST:1", "notes.example.org."]
    bad = ["pages.example", "127.0.0.1.example", "x.b.example", "b.example@a", "a b", "[a.b]", ""]

    assert statuses(overleaf, "Host", good) == dict.fromkeys(good, 200)
    assert statuses(overleaf, "Host", bad) == dict.fromkeys(bad, 403)


def test_only_loopback_and_the_allowed_networks_are_answered(app):
    def status(peer):
        overleaf = Overleaf(app, ["192.0.2.0/28", "2001:db8::/64"], peer)
        return overleaf.get("/status", headers={"X-Forwarded-For": "127.0.0.1"}).status_code

    good = ["127.0.0.1", "::1", "192.0.2.7", "::ffff:192.0.2.7", "2001:db8::7"]
    assert [status(peer) for peer in good] == [200] * 5
    assert [status(peer) for peer in ["192.0.2.16", "2001:db8:1::7", ""]] == [403] * 3
