import pytest
from flask import render_template_string
from playwright.sync_api import expect

from noticebar.broadcasts import paths
from noticebar.broadcasts.bar import MAX_IN_A_PAGE
from tests.support.apps import html
from tests.support.broadcasts import publish
from tests.support.browser import open_tab, wait_until_live
from tests.support.databases import only_on
from tests.support.host import PAGE
from tests.support.processes import ROOT

CASES = [
    ("/billing", "/billing", True),
    ("/billing", "/billing/", True),
    ("/billing/", "/billing", True),
    ("/billing", "/billing/plans", False),
    ("/billing", "/my/billing", False),
    ("/projects/*", "/projects/7/settings", True),
    ("/projects/*", "/projects", False),
    ("/*/settings", "/7/settings", True),
    ("/a*b*b", "/ab", False),
    ("/a*b*b", "/abb", True),
    ("/a.[b]", "/a.[b]", True),
    ("/a.c", "/abc", False),
    ("/caf%C3%A9", "/café", True),
    ("/*", "/", True),
    ("/", "/billing", False),
]
BOOSTED = PAGE.replace("</head>", '<script src="/htmx.js"></script></head>').replace(
    "<body>", '<body hx-boost="true"><a href="/shop/billing">Billing</a> <a href="/shop/a">Away</a>'
)


@pytest.fixture
def shop(app):
    htmx = (ROOT / "tests/extension/data/htmx-2.0.11.min.js").read_text()
    app.add_url_rule("/htmx.js", "htmx", lambda: (htmx, {"Content-Type": "text/javascript"}))
    app.add_url_rule("/shop/<path:rest>", "shop", lambda rest: render_template_string(BOOSTED))
    return app


def titles(response):
    return [each.text for each in html(response).select(".nb-broadcast__title")]


@pytest.mark.parametrize(("pattern", "path", "expected"), CASES)
def test_a_star_stands_for_any_text(pattern, path, expected):
    assert paths.matches_any([paths.parsed(pattern)], path) is expected


@only_on("sqlite")
def test_the_first_response_has_only_that_pages_broadcasts(shop, ada):
    publish("Offer", paths=["/shop/billing"])
    publish("Tools", paths=["/tools/shop/*"])

    assert titles(ada.client.get("/shop/billing?plan=pro")) == ["Offer"]
    assert titles(ada.client.get("/shop/billing", base_url="http://localhost/tools")) == ["Tools"]
    assert "Offer" not in ada.client.get("/?next=/shop/billing").text
    assert "Offer" not in ada.client.get("/notifications").text
    assert titles(ada.client.get("/broadcasts/live")) == ["Tools", "Offer"]


@only_on("sqlite")
def test_other_pages_broadcasts_do_not_crowd_one_out_of_a_frame(live_site):
    publish("All")
    for _ in range(MAX_IN_A_PAGE + 5):
        publish("Offer", paths=["/billing"])

    assert live_site.socket("ada").resync.broadcasts == ["Offer"] * MAX_IN_A_PAGE + ["All"]


@only_on("sqlite")
@pytest.mark.parametrize("has_navigation_api", [True, False])
def test_it_follows_push_state_boosts_and_back(shop, serve_here, new_device, has_navigation_api):
    publish("Offer", paths=["/shop/billing"])
    site, device = serve_here(shop), new_device()
    if not has_navigation_api:
        device.add_init_script("window.navigation = undefined")
    device.request.get(f"{site.url}/as/ada")
    tab = open_tab(device, f"{site.url}/shop/a")
    wait_until_live(tab)
    shown = tab.locator(".nb-broadcast__title")
    expect(tab.locator(".nb-bar")).to_be_hidden()

    tab.evaluate("history.pushState(null, '', '/shop/billing?x=1')")
    expect(shown).to_have_text(["Offer"])
    expect(shown).to_be_visible()
    tab.evaluate("history.back()")
    expect(shown).to_have_count(0)

    tab.get_by_role("link", name="Billing").click()
    expect(shown).to_have_text(["Offer"])
    tab.get_by_role("link", name="Away").click()
    publish("All")
    expect(shown).to_have_text(["All"])
    # Until the script has found a form that the host swapped in, it would load a whole page.
    tab.locator("[data-htmx-powered]").get_by_role("button", name="Dismiss: All").click()
    expect(shown).to_have_count(0)
    tab.evaluate("history.replaceState(null, '', '/shop/billing')")
    expect(shown).to_have_text(["Offer"])


@only_on("sqlite")
def test_it_returns_after_a_moment_on_another_path(live_site, new_device):
    publish("Offer", paths=["/"], audience="everyone")
    device = new_device()
    # With no Navigation API the path is polled, and here the test says when.
    device.add_init_script(
        "window.navigation = undefined; window.polls = []; setInterval = (poll) => polls.push(poll)"
    )
    tab = open_tab(device, live_site.url)
    wait_until_live(tab)
    shown = tab.locator(".nb-broadcast__title")

    tab.evaluate("history.pushState(null, '', '/away')")
    publish("All", audience="everyone")
    expect(shown).to_have_text(["All"])
    tab.evaluate("history.pushState(null, '', '/'); polls.forEach((poll) => poll())")

    expect(shown).to_have_count(2)


@only_on("sqlite")
def test_the_script_matches_as_the_server_does(live_site, new_device):
    patterns = {pattern for pattern, _, _ in CASES}
    for pattern in patterns:
        publish(pattern, paths=[pattern], audience="everyone")
    tab = open_tab(new_device(), live_site.url)
    wait_until_live(tab)

    for path in {path for _, path, _ in CASES}:
        tab.evaluate("path => history.pushState(null, '', path)", path)
        expected = {each for each in patterns if paths.matches_any([paths.parsed(each)], path)}
        assert set(tab.locator(".nb-broadcast__title").all_text_contents()) == expected
