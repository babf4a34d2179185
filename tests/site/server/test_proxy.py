from urllib.parse import unquote

import pytest
from flask import Flask, request, session, url_for

from noticebar.core.settings import Settings, SetupError
from noticebar.site.server.proxy import behind_proxy

FORWARDED = {
    "X-Forwarded-For": "198.51.100.1, 203.0.113.9, 10.0.0.2",
    "X-Forwarded-Proto": "https",
    "X-Forwarded-Host": "example.org",
    "X-Forwarded-Prefix": "/elsewhere",
}


def site(**settings):
    app = Flask("site")
    app.secret_key = "secret"
    behind_proxy(app, Settings(**settings))

    @app.route("/")
    @app.route("/notifications/preferences")
    def page():
        session["seen"] = True
        return {"url": request.url, "from": request.remote_addr, "rule": request.url_rule.rule}

    app.add_url_rule("/link", "link", lambda: url_for("link"))
    return app.test_client()


@pytest.mark.parametrize("trusted", ["", "10.0.0.0/8"])
def test_forwarded_headers_of_a_stranger_are_ignored(trusted):
    seen = site(trusted_proxies=trusted).get("/", headers=FORWARDED).json

    assert (seen["url"], seen["from"]) == ("http://localhost/", "127.0.0.1")


@pytest.mark.parametrize("peer", ["127.0.0.1", "::ffff:127.0.0.1"])
def test_the_client_is_the_last_hop_that_is_not_a_trusted_proxy(peer):
    client = site(trusted_proxies=" 127.0.0.1, 10.0.0.7/8 ")

    seen = client.get("/", headers=FORWARDED, environ_base={"REMOTE_ADDR": peer}).json

    assert (seen["url"], seen["from"]) == ("https://example.org/", "203.0.113.9")


def test_a_proxy_that_is_not_an_address_is_named():
    with pytest.raises(SetupError, match="NOTICEBAR_TRUSTED_PROXIES: 'nginx' is not an IP address"):
        site(trusted_proxies="nginx")


@pytest.mark.parametrize("root", ["/tools/notices", "/notifications", "/not", "/caf%C3%A9"])
@pytest.mark.parametrize("is_stripped", [True, False])
def test_the_site_is_under_its_path_whether_or_not_the_proxy_strips_it(root, is_stripped):
    client = site(public_url=f"http://localhost{root}/")
    sent = "" if is_stripped else root

    for path in ["/", "/notifications/preferences"]:
        assert client.get(sent + path).json["rule"] == path
    assert client.get(f"{sent}/link").text == unquote(f"{root}/link")
    assert f"Path={root}" in client.get(root).headers["Set-Cookie"]


def test_an_https_address_needs_no_forwarded_header():
    response = site(public_url="HTTPS://Example.org:443").get("http://127.0.0.1:8000/")

    assert response.json["url"] == "https://example.org/"
    assert "; Secure" in response.headers["Set-Cookie"]


def test_a_plain_site_answers_to_its_public_name_and_to_any_other():
    client = site(public_url="http://example.org:8080")
    through_a_proxy = {"Origin": "http://example.org:8080"}

    assert client.get("/", headers=through_a_proxy).json["url"] == "http://example.org:8080/"
    response = client.get("http://intranet/", headers={"Origin": "http://intranet"})
    assert response.json["url"] == "http://intranet/"
    assert "Secure" not in response.headers["Set-Cookie"]
