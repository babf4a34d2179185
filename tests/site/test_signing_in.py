import pytest

from noticebar.site.accounts import attempts, sign_ins
from noticebar.site.database import db
from noticebar.site.models import User
from tests.support.apps import html
from tests.support.databases import only_on
from tests.support.site import PASSWORD, csrf_token_in
from tests.support.site_visitors import Visitor

COOKIE = "noticebar_session"


def copy_of(visitor):
    thief = Visitor(visitor.app)
    thief.client.set_cookie(COOKIE, visitor.client.get_cookie(COOKIE).value)
    assert thief.is_signed_in
    return thief


def guess(visitor, name, times):
    token = csrf_token_in(visitor.get("/login").text)
    form = {"email": f"{name}@example.org", "password": "a guess", "csrf_token": token}
    return [visitor.post("/login", **form).status_code for _ in range(times)]


@only_on("sqlite")
def test_an_address_may_be_typed_in_any_case_with_stray_spaces(site_app, join):
    join("ada")

    for typed in [
        "ADA@Example.ORG",
        " ada@example.org\t",
        "\ufeffada@example.org",
        "Ada <ada@example.org>",
    ]:
        visitor = Visitor(site_app)
        visitor.post("/login", email=typed, password=PASSWORD)
        assert visitor.is_signed_in, typed


def test_a_wrong_password_and_an_unknown_address_get_one_answer(site_app, join):
    join("ada")
    visitor = Visitor(site_app)

    answers = [visitor.sign_in("ada", "not hers"), visitor.sign_in("nobody")]

    assert len({(each.status, html(each).select_one("[role=alert]").text) for each in answers}) == 1
    assert html(answers[0]).select_one("#email")["value"] == "ada@example.org"
    assert "not hers" not in answers[0].text
    assert not visitor.is_signed_in


def test_unstorable_or_missing_input_is_refused_plainly(site_app, join):
    join("ada")
    visitor = Visitor(site_app)

    assert visitor.post("/login").status_code == 422
    assert visitor.post("/login", email="a\0@example.org", password="x").status_code == 422
    assert visitor.post("/login", email="a" * 400_000, password="x").status_code == 422
    assert visitor.sign_in("ada", "\0" * 2000).status_code == 401
    assert visitor.get("/reset?token=%00").status_code == 404


@only_on("sqlite")
def test_a_password_is_stored_hashed_and_matches_however_its_accents_are_spelt(site_app, join):
    join("ada").post("/account/password", current_password=PASSWORD, password="caf\u00e9 au lait")

    with site_app.app_context():
        assert db.session.get(User, "ada").password_hash.startswith("scrypt:")
    assert Visitor(site_app).sign_in("ada", "cafe\u0301 au lait").status_code == 303


@only_on("sqlite")
def test_signing_in_leads_on_to_the_page_that_was_asked_for_and_never_to_another_site(
    site_app, join
):
    join("ada")

    def onward(login):
        return Visitor(site_app).post(login, email="ada@example.org", password=PASSWORD).location

    asked = "/notifications?category=a%26b"
    assert onward(Visitor(site_app).get(asked).location) == asked
    for elsewhere in [
        "https://example.com",
        "//example.com",
        "/%5Cexample.com",
        "/%09/example.com",
    ]:
        assert onward(f"/login?next={elsewhere}") == "/"


def test_signing_out_ends_every_copy_of_that_cookie_and_no_other_device(site_app, join):
    ada, phone = join("ada"), Visitor(site_app)
    phone.sign_in("ada")
    thief = copy_of(ada)

    ada.press("Sign out")

    assert [each.is_signed_in for each in (ada, thief, phone)] == [False, False, True]


def test_changing_the_password_signs_out_everywhere_else(site_app, join):
    ada, phone = join("ada"), Visitor(site_app)
    phone.sign_in("ada")
    thief = copy_of(ada)

    ada.post("/account/password", current_password=PASSWORD, password="a newer password")

    assert [each.is_signed_in for each in (ada, thief, phone)] == [True, False, False]
    assert phone.sign_in("ada").status_code == 401
    assert phone.sign_in("ada", "a newer password").status_code == 303


@only_on("sqlite")
@pytest.mark.parametrize(
    ("current", "new", "field"),
    [("a guess", "a newer password", "current_password"), (PASSWORD, "short", "password")],
)
def test_a_new_password_needs_the_old_one_and_eight_characters(site_app, join, current, new, field):
    answer = join("ada").post("/account/password", current_password=current, password=new)

    assert html(answer).select_one("[aria-invalid]")["name"] == field
    assert Visitor(site_app).sign_in("ada").status_code == 303


@only_on("sqlite")
def test_a_sign_in_ends_after_thirty_days(clock, join):
    ada = join("ada")
    clock.now += sign_ins.LIFETIME
    clock.advance(seconds=-1)
    assert ada.is_signed_in

    clock.advance(seconds=1)
    assert not ada.is_signed_in


@only_on("sqlite")
def test_a_cookie_that_was_tampered_with_signs_nobody_in(join):
    thief = copy_of(join("ada"))
    contents, _, _signature = thief.client.get_cookie(COOKIE).value.rpartition(".")
    thief.client.set_cookie(COOKIE, f"{contents}.{'A' * 27}")

    assert not thief.is_signed_in


def test_failed_sign_ins_are_limited_across_nodes_for_five_minutes(
    clock, make_site_app, site_app, join
):
    join("ada")
    assert guess(Visitor(site_app), "ada", 11) == [401] * 10 + [429]
    at_another_node = Visitor(make_site_app())

    clock.advance(minutes=3)
    assert "Try again in 2 minutes" in at_another_node.sign_in("ada").text
    clock.advance(minutes=2)
    assert at_another_node.sign_in("ada").status_code == 303


@only_on("sqlite")
def test_the_limit_is_the_same_for_an_address_with_no_account(site_app):
    assert guess(Visitor(site_app), "nobody", 11) == [401] * 10 + [429]


@only_on("sqlite")
def test_one_strangers_guesses_lock_out_that_stranger_alone(site_app, join):
    join("ada")
    guess(Visitor(site_app, "192.0.2.1"), "ada", attempts.PER_ADDRESS + 1)

    assert Visitor(site_app, "192.0.2.2").sign_in("ada").status_code == 303


@only_on("sqlite")
def test_guesses_from_many_places_are_limited_but_a_known_browser_still_gets_in(site_app, join):
    ada = join("ada")
    ada.press("Sign out")
    for place in range(5):
        guess(Visitor(site_app, f"192.0.2.{place}"), "ada", 10)

    assert guess(Visitor(site_app, "192.0.2.99"), "ada", 1) == [429]
    assert ada.sign_in("ada").status_code == 303


@only_on("sqlite")
def test_one_client_cannot_try_a_password_on_every_address(site_app, monkeypatch):
    monkeypatch.setattr(attempts, "PER_CLIENT", 3)
    visitor = Visitor(site_app)

    assert [visitor.sign_in(name).status_code for name in "abcd"] == [401, 401, 401, 429]


@only_on("sqlite")
def test_sign_ins_that_succeed_use_up_nothing(site_app, join, monkeypatch):
    monkeypatch.setattr(attempts, "PER_CLIENT", 2)
    join("ada")

    assert {Visitor(site_app).sign_in("ada").status_code for _ in range(12)} == {303}


@only_on("sqlite")
def test_a_tab_of_an_earlier_sign_in_can_still_sign_out_and_another_site_cannot(join):
    browser = join("ada")
    join("grace")
    url, stale = browser.form_of("Sign out")
    browser.sign_in("grace")

    for origin, status in [("http://localhost:81", 400), ("null", 400), ("http://localhost", 303)]:
        assert browser.is_signed_in
        answer = browser.client.post(url, data=stale, headers={"Origin": origin})
        assert answer.status_code == status
    assert not browser.is_signed_in


@only_on("sqlite")
def test_a_second_click_on_sign_in_works_with_either_cookie_but_not_after_signing_out(
    site_app, join
):
    join("ada")
    ada = Visitor(site_app)
    url, form = ada.form_of("Sign in", on="/login")
    form |= {"email": "ada@example.org", "password": PASSWORD}
    before = ada.client.get_cookie(COOKIE).value

    assert [ada.post(url, **form).status_code for _ in range(2)] == [303, 303]
    ada.client.set_cookie(COOKIE, before)
    assert (ada.post(url, **form).status_code, ada.is_signed_in) == (303, True)

    ada.press("Sign out")
    assert (ada.post(url, **form).status_code, ada.is_signed_in) == (400, False)
