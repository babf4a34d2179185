import sqlite3
import time
from contextlib import ExitStack, closing, suppress

import psutil
import pytest

from noticebar.site.factory import create_app
from noticebar.site.projects import views
from tests.support.apps import html
from tests.support.databases import only_on
from tests.support.site import add_user, close_site, csrf_token_in
from tests.support.site_visitors import Visitor

pytestmark = only_on("sqlite")


def signed_in(app, name="admin"):
    with app.app_context():
        add_user(name, admin=name == "admin")
    visitor = Visitor(app)
    visitor.sign_in(name)
    return visitor


def test_no_form_of_the_site_works_without_its_token(site_app, join):
    admin = join("admin")
    project_id = admin.create_project().rpartition("/")[2]
    values = {"project_id": project_id, "invite_id": "0" * 24, "token": "nb_0", "user": "admin"}
    urls = site_app.url_map.bind("localhost")
    posts = [
        urls.build(rule.endpoint, values, method="POST")
        for rule in site_app.url_map.iter_rules()
        if rule.endpoint.startswith("site_")
        and "POST" in rule.methods
        and "links" not in rule.endpoint
    ]
    posts.append(html(admin.post("/admin/people/link?user=admin")).select_one(".nb-copy").text)

    assert len(posts) > 12
    assert {url: admin.post(url, csrf_token="").status_code for url in posts} == dict.fromkeys(
        posts, 400
    )


def test_a_token_outlasts_a_week(join, monkeypatch):
    ada = join("ada")
    token, then = csrf_token_in(ada.get("/projects/new").text), time.time() + 7 * 86_400
    monkeypatch.setattr("itsdangerous.TimestampSigner.get_timestamp", lambda _: int(then))

    ada.post("/projects/new", name="Thesis", csrf_token=token)

    assert ada.projects() == ["Thesis"]


def test_a_stale_form_comes_back_filled_in_and_then_works(join):
    ada = join("ada")
    answer = ada.post("/projects/new", name="Thesis", csrf_token="stale")
    assert html(answer).select_one("#name")["value"] == "Thesis"
    assert ada.projects() == []

    ada.post("/projects/new", name="Thesis", csrf_token=csrf_token_in(answer.text))
    assert ada.projects() == ["Thesis"]


def test_a_form_sent_after_signing_out_shows_what_was_typed_but_no_password(site_app):
    answer = Visitor(site_app).post("/projects/new", name="<b>Thesis", current_password="hidden")

    assert answer.status_code == 401
    assert [each.text for each in html(answer).select("dd")] == ["<b>Thesis"]


def test_what_was_typed_leaves_out_what_the_page_filled_in_itself(site_app):
    hidden = {"nonce": "5f3a", "original": "{}", "action": "publish", "phase": "upcoming"}
    answer = Visitor(site_app).post("/admin/broadcasts", title="Upgrade", **hidden)

    assert [each.text for each in html(answer).select("dt, dd")] == ["Title", "Upgrade"]


def test_only_the_sign_in_label_is_spelt_email(site_app, join):
    visitor = Visitor(site_app)
    refused = html(visitor.post("/admin/people", email="ada@example.org"))

    assert visitor.page("/login").select_one("[for=email]").text == "Email"
    assert join("admin").page("/admin/people").select_one("[for=email]").text == "E-mail"
    assert refused.dt.text == "E-mail"


def test_a_post_from_another_site_is_not_shown_and_replaces_no_cookie(site_app):
    headers = {"Sec-Fetch-Site": "cross-site"}
    answer = site_app.test_client().post("/login", data={"email": "Call us"}, headers=headers)

    assert answer.status_code == 400
    assert "Call us" not in answer.text
    assert "Set-Cookie" not in answer.headers


def test_errors_are_designed_pages_and_plain_text_for_htmx(make_site_app, monkeypatch):
    ada = signed_in(make_site_app(TESTING=False), "ada")
    answers = {
        400: ada.post("/logout", csrf_token=""),
        403: ada.get("/admin/broadcasts"),
        404: ada.get("/nowhere"),
        405: ada.get("/logout"),
        413: ada.post("/projects/new", name="x" * 2_000_000),
    }
    monkeypatch.setattr(views, "overview_for", lambda *_: 1 / 0)
    answers[500] = ada.get("/")

    for status, answer in answers.items():
        assert (answer.status_code, f"Error {status}" in answer.text) == (status, True)
    assert "POST" in answers[405].allow
    partial = ada.get("/", headers={"HX-Request": "true"})
    assert (partial.status_code, partial.mimetype) == (500, "text/plain")
    assert ada.get("/api/v1/nowhere").mimetype == "application/problem+json"


def test_a_bad_host_header_is_no_fault_of_the_server(site_app):
    answer = site_app.test_client().get("/login", environ_overrides={"HTTP_HOST": "a b..c"})

    assert answer.status_code < 500


def test_a_locked_database_is_a_503_that_loses_nothing(make_site_app, tmp_path):
    ada = signed_in(make_site_app(NOTICEBAR_DATABASE_WAIT_SECONDS=0.05), "ada")

    with closing(sqlite3.connect(tmp_path / "noticebar.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        answer = ada.post("/projects/new", name="Thesis")
        assert ada.is_signed_in

    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "5")
    assert html(answer).select_one("dd").text == "Thesis"


def test_a_database_that_is_gone_is_a_503_until_it_is_back(database_url, own_postgres, tmp_path):
    url = own_postgres.create_database().replace("postgresql+psycopg", "postgres")
    app = create_app(NOTICEBAR_DATA_DIR=tmp_path, NOTICEBAR_DATABASE_URL=url)
    ada = signed_in(app, "ada")

    own_postgres.stop()
    assert "Error 503" in ada.get("/").text
    own_postgres.start()
    assert ada.is_signed_in
    close_site(app)


def test_a_database_that_has_gone_silent_is_a_503_too(database_url, own_postgres, tmp_path):
    config = {"NOTICEBAR_DATA_DIR": tmp_path, "NOTICEBAR_DATABASE_WAIT_SECONDS": 0.5}
    app = create_app(NOTICEBAR_DATABASE_URL=own_postgres.create_database(), **config)
    ada = signed_in(app, "ada")
    server = psutil.Process(
        int((own_postgres.folder / "data/postmaster.pid").read_text().split()[0])
    )

    with ExitStack() as frozen:
        for process in [server, *server.children()]:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
                frozen.callback(process.resume)
        assert ada.get("/").status_code == 503
    assert ada.is_signed_in
    close_site(app)


def test_a_page_has_a_strict_policy_and_leaves_the_cookie_alone(join):
    ada = join("ada")
    ada.page()
    page = ada.get("/")
    asset = ada.get(html(page).select_one("link[rel=icon]")["href"])

    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert (page.headers["Cache-Control"], page.headers.get("Set-Cookie")) == ("no-store", None)
    assert (asset.mimetype, "Cookie" in asset.vary) == ("image/svg+xml", False)


@pytest.mark.parametrize(
    ("public_url", "secure", "path"),
    [("http://localhost", False, "/"), ("https://localhost/tools/notices", True, "/tools/notices")],
)
def test_the_cookie_is_for_this_site_alone(make_site_app, public_url, secure, path):
    client = make_site_app(NOTICEBAR_PUBLIC_URL=public_url).test_client()
    client.get(f"{public_url}/login")

    cookie = client.get_cookie("noticebar_session", path=path)
    assert (cookie.http_only, cookie.same_site, cookie.secure) == (True, "Lax", secure)


def test_with_noticebar_off_invitations_work_and_no_link_is_dead(make_site_app):
    app = make_site_app(NOTICEBAR_ENABLED=False)
    admin, ada = signed_in(app), signed_in(app, "ada")
    admin.post(admin.create_project(), email="ada@example.org")
    assert not ada.page().select("[data-notice], [data-unread-count], script")

    ada.press("Accept")

    assert ada.projects() == ["Thesis"]
    links = {link["href"] for link in admin.page("/admin/people").select("[href^='/']")}
    assert any(link.endswith("/noticebar.css") for link in links)
    assert {link: admin.get(link).status_code for link in links} == dict.fromkeys(links, 200)


def test_only_the_demo_has_one_click_sign_in(site_app):
    assert [rule for rule in site_app.url_map.iter_rules() if "demo" in rule.rule] == []


def test_a_confirmation_shows_once(join):
    ada = join("ada")
    ada.post(ada.create_project() + "/delete")

    assert [len(ada.page().select(".nb-confirmation")) for _ in range(2)] == [1, 0]
