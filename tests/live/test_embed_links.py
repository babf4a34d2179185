"""Where mail leads a user who has no account in the standalone app, and the signed link."""

from urllib.parse import urlsplit

import pytest

from noticebar import erase_user, notify
from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import runtime
from noticebar.core.settings import SetupError
from noticebar.preferences import muting, store
from noticebar.preferences.destinations import destinations_of
from noticebar.preferences.languages import choose_locale
from tests.support.apps import html
from tests.support.databases import only_on
from tests.support.mail import save_profile
from tests.support.site import add_user

HERE, SHOP, BLOG = "https://notices.example.org", "https://shop.example", "https://blog.example"
MAIL = {
    "NOTICEBAR_SMTP_URL": "smtp://127.0.0.1:25",
    "NOTICEBAR_MAIL_FROM": "notices@example.org",
    "NOTICEBAR_PUBLIC_URL": HERE,
}


def destinations(app, user_id):
    with app.app_context(), rendering(runtime(), RenderContext(HERE)):
        to = destinations_of(user_id)
        return to.site, to.centre, to.preferences()


@pytest.fixture
def link(site_app, clock):
    """Lin's, who has no account."""
    with site_app.app_context():
        save_profile("lin", email="lin@example.org")
    return urlsplit(destinations(site_app, "lin")[2])._replace(scheme="", netloc="").geturl()


@only_on("sqlite")
@pytest.mark.parametrize(
    ("settings", "site"),
    [
        ({"NOTICEBAR_EMBED_ORIGINS": f"{SHOP} {SHOP}:443/"} | MAIL, SHOP),
        ({"NOTICEBAR_EMBED_ORIGINS": f"{SHOP} {BLOG}", "NOTICEBAR_APP_URL": BLOG} | MAIL, BLOG),
        ({"NOTICEBAR_EMBED_ORIGINS": f"{SHOP} {BLOG}"}, SHOP),
    ],
)
def test_only_those_with_no_account_are_led_to_the_app(make_site_app, settings, site):
    app = make_site_app(**settings)
    with app.app_context():
        add_user("ada")

    assert destinations(app, "lin")[:2] == (site, site)
    assert destinations(app, "ada") == (
        f"{HERE}/",
        f"{HERE}/notifications",
        f"{HERE}/notifications/preferences",
    )


@only_on("sqlite")
def test_with_several_origins_and_mail_start_up_asks_for_the_app(make_site_app):
    with pytest.raises(SetupError, match="also set NOTICEBAR_APP_URL"):
        make_site_app(NOTICEBAR_EMBED_ORIGINS=f"{SHOP} {BLOG}", **MAIL)


@only_on("sqlite")
def test_a_hosts_users_stay_on_the_host_though_it_is_embedded(make_app):
    app = make_app(NOTICEBAR_EMBED_ORIGINS=SHOP)

    assert destinations(app, "unknown")[1] == f"{HERE}/notifications"


def test_the_link_saves_its_own_users_preferences_whoever_is_signed_in(site_app, join, link):
    ada = join("ada")
    form = ada.page(link).select_one("form[data-nb-preferences]")
    fields = {"shown": form.select_one("[name=shown]")["value"], "timezone": "Asia/Tokyo"}

    saved = ada.client.post(form["action"], data=fields, follow_redirects=True)

    assert "Your preferences are saved." in saved.text
    with site_app.app_context():
        assert store.preferences_of("lin").timezone == "Asia/Tokyo"
        assert store.preferences_of("ada").timezone != "Asia/Tokyo"


def test_the_link_shows_no_notice_and_no_device(site_app, link):
    with site_app.app_context():
        notify("lin", "message", {"title": "Secret result"})
        muting.mute("lin", "results", "general", "Secret result")
    client = site_app.test_client()

    page, refused = client.get(link), client.post(link)

    assert html(page).select_one("button[aria-label^=Unmute]")
    assert page.headers["Referrer-Policy"] == "same-origin"
    assert refused.status_code == 400
    for text in (page.text, refused.text):
        for private in ("Secret", "lin@", "data-unread-count", "push/", "devices"):
            assert private not in text


def test_the_links_page_is_in_the_language_of_the_mail(site_app, link):
    with site_app.app_context(), runtime().database.write() as connection:
        choose_locale(connection, "lin", "ar")

    assert html(site_app.test_client().get(link)).html["dir"] == "rtl"


@pytest.mark.parametrize("end", ["thirty days", "another address", "erasure"])
def test_the_link_ends(site_app, link, clock, end):
    client = site_app.test_client()
    clock.advance(days=30, seconds=-1)
    assert client.get(link).status_code == 200

    with site_app.app_context():
        {
            "thirty days": lambda: clock.advance(seconds=1),
            "another address": lambda: save_profile("lin", email="new@example.org"),
            "erasure": lambda: erase_user("lin"),
        }[end]()

    for answer in (client.get(link), client.post(link)):
        assert (answer.status_code, "expired" in answer.text) == (410, True)


@only_on("sqlite")
def test_a_broken_link_opens_nothing_even_beside_a_good_cookie(join, link):
    ada = join("ada")

    for broken in (link[:-3], link.partition("=")[0] + "=", link.replace("=W", "=X")):
        assert ada.get(broken).status_code == ada.client.post(broken).status_code == 404
