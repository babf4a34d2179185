"""Noticebar's look inside other people's pages."""

from importlib.resources import files

import pytest

from noticebar import notify
from tests.support.browser import wait_until_live
from tests.support.databases import only_on

pytestmark = only_on("sqlite")

BOOTSTRAP = files("flask_bootstrap") / "static/bootstrap5/css/bootstrap.min.css"
BARE_ELEMENTS = """section { padding: 3em } ul li { margin: 1em } a { text-transform: uppercase }
form { border: 1px solid } main button { width: 100%; margin-top: 1em } svg { width: 100% }"""
HOST_MARKUP = """<div id="theirs"><h2>Title</h2><p>Text <a href="/">link</a> <code>code</code></p>
<ul><li>item</li></ul><form><input><button>Go</button></form><table><tr><td>cell</table>
<details><summary>More</summary></details><time>now</time><i class="htmx-indicator">…</i></div>"""
COMPUTED = """selector => [...document.querySelectorAll(selector)].map(element => {
    const style = getComputedStyle(element);
    return Object.fromEntries([...style].map(name => [name, style.getPropertyValue(name)]));
})"""
BOXES = """() => [...document.querySelectorAll("[data-notice-banner] *")].map(element => {
    const {width, height} = element.getBoundingClientRect();
    const {color} = getComputedStyle(element);
    return [element.className, Math.round(width), Math.round(height), color];
})"""


@pytest.fixture
def tab(serve_host, new_device):
    notify("ada", "message", {"title": "Export ready", "body": "Kept for a week", "url": "/"})
    notify("ada", "message", {"title": "Sync failed", "level": "error"})
    page = new_device().new_page()
    page.goto(f"{serve_host().url}/as/ada")
    wait_until_live(page)
    page.emulate_media(reduced_motion="reduce")
    page.add_style_tag(content="html body { margin: 0 }")
    return page


@pytest.mark.parametrize("theirs", [BOOTSTRAP.read_text(), BARE_ELEMENTS], ids=["Bootstrap", "own"])
def test_it_looks_the_same_among_a_hosts_styles_as_in_an_unstyled_page(tab, theirs):
    unstyled = tab.evaluate(BOXES)
    tab.add_style_tag(content=theirs)

    assert len(unstyled) > 20
    assert tab.evaluate(BOXES) == unstyled


def test_it_does_not_touch_the_hosts_own_elements(tab):
    tab.evaluate(
        "html => { document.documentElement.className = ''; document.body.innerHTML = html }",
        HOST_MARKUP,
    )
    with_noticebar = tab.evaluate(COMPUTED, "#theirs, #theirs *")
    tab.evaluate("document.querySelector('link[href*=noticebar]').remove()")

    assert tab.evaluate(COMPUTED, "#theirs, #theirs *") == with_noticebar


def test_a_custom_property_on_the_root_themes_it(tab):
    tab.add_style_tag(content=":root { --nb-surface: rgb(250, 240, 230) }")

    (banner,) = tab.evaluate(COMPUTED, "[data-notice-banner]")
    assert banner["background-color"] == "rgb(250, 240, 230)"
