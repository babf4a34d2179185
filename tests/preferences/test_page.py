import pytest

from noticebar import notify
from noticebar.channels.own import OwnChannel
from noticebar.deliveries.channel import register
from noticebar.preferences.models import choices, profiles
from noticebar.preferences.store import PreferencesPatch, preferences_of, update
from tests.support.apps import Person, html, rows
from tests.support.chosen_language import let_users_choose
from tests.support.databases import only_on
from tests.support.forms import HTMX, OFFERS_MAIL, press

PAGE = "/notifications/preferences"
MAIL = {f"NOTICEBAR_{name.upper()}": value for name, value in OFFERS_MAIL.items()}


@pytest.fixture
def app(make_app):
    return make_app(**MAIL)


def save(person, page, typed, **options):
    return press(person, page, "Save", typed, **options)


def stored_choices():
    return sorted((row.category, row.channel, row.enabled, row.cadence) for row in rows(choices))


def test_the_plain_form_saves_confirms_and_shows_what_was_saved(ada):
    typed = {"in_app:general": "off", "email:invitations": "immediate", "timezone": "Asia/Tokyo"}
    typed |= {"digest_hour": "0", "quiet": "on", "quiet_end": "6"}
    page = html(save(ada, ada.page(PAGE), typed, follow_redirects=True))
    saved = preferences_of(ada.id)

    assert page.select_one(".nb-alert[role=status]").text == "Your preferences are saved."
    assert not saved.categories["general"].in_app
    assert saved.categories["invitations"].email == "immediate"
    assert (saved.timezone, saved.digest_hour) == ("Asia/Tokyo", 0)
    assert saved.quiet_hours.model_dump() == {"start": 22, "end": 6}
    save(ada, page, {})
    assert preferences_of(ada.id) == saved

    save(ada, page, {"in_app:general": "on", "timezone": "", "quiet": "off"})
    saved = preferences_of(ada.id)
    assert saved.categories["general"].in_app
    assert (saved.timezone, saved.quiet_hours) == (None, None)


def test_only_what_changed_is_stored_so_two_tabs_do_not_undo_each_other(ada):
    one, other = ada.page(PAGE), ada.page(PAGE)
    save(ada, one, {"email:general": "weekly"})
    save(ada, other, {"in_app:general": "off"})

    assert stored_choices() == [
        ("general", "email", True, "weekly"),
        ("general", "in_app", False, None),
    ]
    assert rows(profiles) == []


@only_on("sqlite")
def test_the_script_is_told_what_its_next_save_starts_from(ada):
    page = ada.page(PAGE)
    shown = html(save(ada, page, {"digest_hour": "18"}, headers=HTMX)).input["value"]
    save(ada, page, {"shown": shown, "digest_hour": "8"}, headers=HTMX)

    assert rows(profiles)[0].digest_hour == 8


@only_on("sqlite")
def test_a_refused_form_says_why_and_keeps_what_was_chosen(ada):
    typed = {"email:general": "weekly", "quiet": "on", "quiet_start": "7"}
    answer = save(ada, ada.page(PAGE), typed)
    assert (answer.status_code, rows(choices)) == (422, [])
    assert "different hours" in html(answer).select_one("[role=alert]").text

    save(ada, html(answer), {"quiet_end": "9"})
    saved = preferences_of(ada.id)
    assert (saved.categories["general"].email, saved.quiet_hours.start) == ("weekly", 7)


def test_values_that_no_control_offers_are_refused(ada):
    page = ada.page(PAGE)
    for name in ("timezone", "digest_hour", "email:general", "in_app:general"):
        for value in ("\x00", "9" * 5000):
            assert save(ada, page, {name: value}).status_code == 422, name
    assert ada.client.post(f"{PAGE}/unmute", data={"group": "%00"}).status_code == 303
    assert rows(choices) == rows(profiles) == []


@only_on("sqlite")
def test_a_saved_zone_that_the_list_does_not_offer_survives_a_save(ada):
    update(ada.id, PreferencesPatch(timezone="US/Pacific"))
    save(ada, ada.page(PAGE), {"digest_hour": "9"})

    assert preferences_of(ada.id).timezone == "US/Pacific"


@only_on("sqlite")
def test_a_required_category_is_locked_in_the_app_but_its_mail_is_a_choice(make_app):
    ada = Person(make_app(NOTICEBAR_REQUIRED_CATEGORIES="general", **MAIL), "ada")
    page = ada.page(PAGE)

    assert page.select_one('[name="in_app:general"][checked][disabled]')
    assert save(ada, page, {"in_app:general": "off"}).status_code == 422
    save(ada, page, {"email:general": "off"})
    assert [choice[:3] for choice in stored_choices()] == [("general", "email", False)]


@only_on("sqlite")
def test_while_no_process_has_mail_settings_users_see_no_mail_choice_and_admins_are_told(make_app):
    app = make_app()
    ada, admin = Person(app, "ada"), Person(app, "admin")
    page = ada.page(PAGE)

    assert "mail" not in page.select_one(".nb-page").text.lower()
    assert "NOTICEBAR_SMTP_URL" in admin.page(PAGE).text
    save(ada, page, {"in_app:general": "off"})
    assert preferences_of(ada.id).categories["general"].email == "daily"

    make_app(**MAIL)
    notify("grace", "message", {"title": "Another process, which has the settings, is at work"})
    assert ada.page(PAGE).select("[name='email:general']")
    assert "NOTICEBAR_SMTP_URL" not in admin.page(PAGE).text


def test_a_channel_has_a_switch_for_those_whom_it_reaches(app, ada, grace):
    class Pager(OwnChannel):
        def address_for(self, recipient):
            return "555" if recipient.id == "ada" else None

    register(app.extensions["noticebar"], Pager("pager", "Pager", print))
    save(ada, ada.page(PAGE), {"channel:pager:general": "off"})

    assert stored_choices() == [("general", "pager", False, None)]
    assert not ada.page(PAGE).select_one("[aria-label='Pager: General']").has_attr("checked")
    assert "Pager" not in grace.page(PAGE).text


def test_the_language_is_a_choice_only_where_the_app_lets_users_choose(app, ada):
    assert not ada.page(PAGE).select("[name=locale]")
    let_users_choose(app)

    answer = save(ada, ada.page(PAGE), {"locale": "ar"}, headers=HTMX)
    page = ada.page(PAGE)
    assert answer.headers["HX-Redirect"] == PAGE
    assert (page.html["lang"], page.html["dir"]) == ("ar", "rtl")
    assert page.select_one("[name=locale] [selected]")["value"] == "ar"

    page.select_one(".nb-save button")["aria-label"] = "Save"
    save(ada, page, {"locale": ""})
    assert ada.page(PAGE).html["lang"] == "en"
