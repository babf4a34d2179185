"""Noticebar's look inside other people's pages."""

from importlib.resources import files

import pytest

from dashboard import notify
from tests.support.databases import only_on

pytestmark = only_on("sqlite")

BOOTSTRAP = files("flask_bootstrap") / "static/bootstrap5/css/bootstrap.min.css"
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
    page.emulate_media(reduced_motion="reduce")
    page.add_style_tag(content="html body { margin: 0 }")
    return page


def test_it_looks_the_same_inside_bootstrap_as_in_an_unstyled_page(tab):
    unstyled = tab.evaluate(BOXES)
    tab.add_style_tag(content=BOOTSTRAP.read_text())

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
