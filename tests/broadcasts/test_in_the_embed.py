import jwt
import pytest
from playwright.sync_api import expect
from werkzeug import Response

from noticebar.broadcasts import user_tags
from noticebar.broadcasts.bar import MAX_IN_A_PAGE
from tests.support.broadcasts import publish
from tests.support.browser import open_tab, wait_until_live
from tests.support.databases import only_on
from tests.support.live import served_in_threads

pytestmark = only_on("sqlite")
SECRET = "s" * 32
PAGE = """<!DOCTYPE html><html lang="en"><title>Shop</title><noticebar-bar></noticebar-bar>
<script src="{}/embed.js" data-token="{}"></script>"""


@pytest.fixture
def open_shop(make_app, serve_here, new_device):
    """open_shop(user) gives a live tab on another origin."""
    page = Response(mimetype="text/html")

    def open_as(user):
        token = jwt.encode({"sub": user, "exp": 2**32}, SECRET) if user else ""
        page.data = PAGE.format(site.url, token)
        tab = open_tab(new_device(), origin)
        wait_until_live(tab)
        return tab

    with served_in_threads(page) as port:
        origin = f"http://localhost:{port}"
        site = serve_here(make_app(NOTICEBAR_TOKEN_SECRET=SECRET, NOTICEBAR_EMBED_ORIGINS=origin))
        yield open_as


def test_it_follows_the_embedding_pages_path_and_the_users_tags(open_shop):
    publish("Offer", paths=["/billing"], tags=["plan:free"])
    user_tags.save("ada", ["plan:free"])
    tab = open_shop("ada")
    shown = tab.locator(".nb-broadcast__title")
    expect(shown).to_have_count(0)

    tab.evaluate("history.pushState(null, '', '/billing')")
    expect(shown).to_have_text(["Offer"])
    user_tags.save("ada", ["plan:pro"])
    expect(shown).to_have_count(0)


@pytest.mark.parametrize(("user", "audience"), [("ada", "users"), (None, "everyone")])
def test_the_bar_itself_holds_all_that_are_live(open_shop, user, audience):
    for number in range(MAX_IN_A_PAGE + 2):
        publish(f"News {number}", audience=audience)
    tab = open_shop(user)
    rows = tab.locator("[data-broadcast]")

    expect(rows).to_have_count(MAX_IN_A_PAGE + 2)
    expect(tab.locator("noticebar-bar a")).to_have_count(0)
    rows.first.get_by_role("button").click()
    expect(rows).to_have_count(MAX_IN_A_PAGE + 1)
    tab.reload()
    expect(rows).to_have_count(MAX_IN_A_PAGE + 1)
    expect(rows.last).to_contain_text("News 0")
