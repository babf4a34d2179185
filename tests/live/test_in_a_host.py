"""The script beside a host's own htmx, under its CSP, and below its sub-path."""

import pytest
from flask import render_template_string, request
from flask_wtf import CSRFProtect
from itsdangerous import TimestampSigner
from playwright.sync_api import expect
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from noticebar import notify
from noticebar.core.folders import STATIC
from noticebar.core.runtime import runtime
from noticebar.live import hub
from tests.support.apps import HELLO
from tests.support.browser import open_tab, wait_until_live
from tests.support.databases import only_on

pytestmark = only_on("sqlite")
BOOSTED = """<!DOCTYPE html><html lang="en"><head><title>{{ name }}</title>
<meta name="htmx-config" content='{"extensions": "theirs", "morphSkip": ".nb", "mode": "cors"}'>
<script type="module" src="/htmx.js" nonce="n"></script>{{ noticebar.head(nonce="n") }}</head>
<body hx-boost:inherited="true" hx-headers:inherited='{"X-Theirs": "1"}'
hx-target:inherited="body" hx-swap:inherited="outerSync">
{{ noticebar.bell() }}<main><div hx-confirm:inherited="Sure?" hx-target:inherited="main">
{{ noticebar.banner() }}</div><a href="/boosted/Next">Next</a></main>
</body></html>"""


@pytest.fixture
def guarded_app(guarded_app):
    @guarded_app.get("/htmx.js")
    def their_htmx():
        (source,) = STATIC.glob("vendor/htmx-*/htmx.esm.min.js")
        return source.read_text(), {"Content-Type": "text/javascript"}

    @guarded_app.get("/boosted/<name>")
    def boosted(name):
        policy = {"Content-Security-Policy": "script-src 'nonce-n'; style-src 'nonce-n'"}
        return render_template_string(BOOSTED, name=name), policy

    @guarded_app.before_request
    def record_posts():
        if request.method == "POST":
            guarded_app.posts.append(request.headers.get("X-Theirs"))

    guarded_app.posts = []
    return guarded_app


def test_a_hosts_htmx_and_noticebars_leave_each_other_alone(guarded_app, open_as):
    notify("ada", "message", {"title": "Drawn"})
    tab = open_as("ada", "/boosted/First")
    assert tab.evaluate("htmx.config.morphSkip") == ".nb"
    tab.evaluate("""() => { window.events = [];
        for (const name of ["htmx:config:request", "htmx:after:request", "htmx:after:swap"])
            document.addEventListener(name, () => events.push(name)); }""")

    tab.get_by_role("button", name="Dismiss: Drawn").click()
    expect(tab).to_have_title("First")
    assert (tab.evaluate("events"), guarded_app.posts) == ([], [None])

    tab.get_by_role("link", name="Next").click()
    expect(tab).to_have_title("Next")
    notify("ada", "message", HELLO)
    expect(tab).to_have_title("(1) Next")
    expect(tab.locator("[data-notice]")).to_contain_text("Hello")
    expect(tab.locator(".nb-announcer")).to_contain_text("Hello")
    assert tab.evaluate("events.length") > 0
    assert hub.open_sockets(runtime()) == 1


def test_pushes_and_their_actions_work_under_a_sub_path(guarded_app, serve_here, new_device):
    mounts = {"/tools/notices": guarded_app.wsgi_app}
    guarded_app.wsgi_app = DispatcherMiddleware(NotFound(), mounts)
    tab = open_tab(new_device(), f"{serve_here(guarded_app).url}/tools/notices/as/ada")
    wait_until_live(tab)

    notify("ada", "message", HELLO)
    tab.get_by_role("button", name="Dismiss: Hello").click()

    expect(tab.locator("[data-unread-count='0']")).to_be_visible()


def test_a_pushed_button_that_posts_to_the_host_carries_a_good_token_even_a_day_later(
    make_app, serve_here, new_device, tmp_path, monkeypatch
):
    kind = tmp_path / "noticebar" / "kinds" / "ask.html"
    kind.parent.mkdir(parents=True)
    kind.write_text('{% set actions = [{"label": "Yes", "url": "/yes", "method": "post"}] %}Sure?')
    app = make_app(WTF_CSRF_ENABLED=True, NOTICEBAR_TEMPLATES_DIR=tmp_path)
    CSRFProtect(app)
    app.add_url_rule("/yes", view_func=lambda: "Accepted", methods=["POST"])
    tab = open_tab(new_device(), f"{serve_here(app).url}/as/ada")
    wait_until_live(tab)

    notify("ada", "ask", {})
    tomorrow = TimestampSigner("").get_timestamp() + 86_400
    monkeypatch.setattr(TimestampSigner, "get_timestamp", lambda _: tomorrow)
    tab.get_by_role("button", name="Yes").click()

    expect(tab.locator("body")).to_have_text("Accepted")
