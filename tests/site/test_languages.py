from tests.support.apps import html
from tests.support.site_visitors import Visitor


def language_of(response):
    return html(response).html["lang"], html(response).html["dir"]


def test_a_visitor_gets_the_browsers_language_until_they_pick_one(site_app):
    visitor, german = Visitor(site_app), {"Accept-Language": "de-AT, en;q=0.5"}
    assert language_of(visitor.get("/login", headers=german)) == ("de", "ltr")
    visitor.post("/language", locale="ar")

    assert language_of(visitor.get("/login", headers=german)) == ("ar", "rtl")
    assert language_of(visitor.get("/no-such-page")) == ("ar", "rtl")
    assert visitor.post("/language", locale="../x").status_code == 400


def test_a_users_pick_follows_them_to_another_browser(site_app, join):
    join("ada").post("/language", locale="ja")
    elsewhere = Visitor(site_app)
    elsewhere.sign_in("ada")

    assert language_of(elsewhere.get("/", headers={"Accept-Language": "de"})) == ("ja", "ltr")
