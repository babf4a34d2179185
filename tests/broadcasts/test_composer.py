from datetime import UTC, datetime

import pytest

from noticebar.broadcasts import store
from noticebar.core.runtime import runtime
from tests.support.apps import Person, html
from tests.support.broadcasts import (
    announce_work,
    bar_of,
    fields_of,
    publish,
    submit,
    titles_in_bar,
)
from tests.support.composer import (
    COMPOSER,
    TODAY,
    WORK,
    compose,
    form_for,
    form_in,
    saved,
    words,
)
from tests.support.databases import only_on
from tests.support.mail import save_profile

pytestmark = pytest.mark.usefixtures("clock")


@only_on("sqlite")
def test_every_route_is_for_admins_alone(app, ada):
    made = publish()
    arguments = {"broadcast_id": made.id, "state": "live"}
    rules = [rule for rule in app.url_map.iter_rules() if ".composer." in rule.endpoint]
    assert rules
    for rule in rules:
        path = rule.build({name: arguments[name] for name in rule.arguments})[1]
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            assert ada.client.open(path, method=method).status_code == 403
            assert app.test_client().open(path, method=method).status_code == 401
    assert saved() == made


def test_a_form_that_is_sent_twice_publishes_once(admin, ada):
    form = form_for(admin)

    answers = [submit(admin.client, form, title="Upgrade").status_code for _ in range(2)]

    assert answers == [303, 303]
    assert titles_in_bar(ada.client) == ["Upgrade"]
    assert "“Upgrade” is live." in admin.page(COMPOSER).text
    submit(admin.client, form, title="Another")
    assert titles_in_bar(ada.client) == ["Another", "Upgrade"]


def test_a_draft_is_seen_by_nobody_until_it_is_published(admin):
    compose(admin, action="draft", dismissible=None)
    assert bar_of(admin.client) == []

    submit(admin.client, form_for(admin, saved()), action="publish")

    assert titles_in_bar(admin.client) == ["Upgrade"]
    assert not saved().dismissible


def test_times_are_typed_in_the_named_zone(admin):
    compose(admin, starts_at="2031-03-05T09:00", timezone=" europe/BERLIN ")

    assert (saved().state, saved().starts_at) == ("scheduled", datetime(2031, 3, 5, 8, tzinfo=UTC))
    assert fields_of(form_for(admin, saved()))["starts_at"] == "2031-03-05T09:00"


@only_on("sqlite")
@pytest.mark.parametrize(("label", "hour"), [("first time (CEST)", 0), ("second time (CET)", 1)])
def test_the_admin_chooses_which_of_a_repeated_hour(admin, label, hour):
    form = form_in(html(compose(admin, starts_at="2031-10-26T02:30", timezone="Europe/Berlin")))
    (choice,) = [each.input for each in form.select(".nb-check") if label in each.text]

    submit(admin.client, form, **{choice["name"]: choice["value"]})
    submit(admin.client, form_for(admin, saved()), title="Reworded")

    assert saved().title == "Reworded"
    assert saved().starts_at == datetime(2031, 10, 26, hour, 30, tzinfo=UTC)


@only_on("sqlite")
def test_nothing_is_saved_unless_a_button_says_so(admin):
    assert compose(admin, action=None).status_code == 200
    assert store.page().broadcasts == []


@only_on("sqlite")
@pytest.mark.parametrize("path", ["", "/duplicate"])
@pytest.mark.parametrize("previews", [0, 1])
def test_another_zone_moves_only_the_times_that_were_touched(admin, clock, path, previews):
    made = announce_work(clock)
    form = form_in(admin.page(f"{COMPOSER}/{made.id}{path}"))
    typed = {"timezone": "America/Los_Angeles", "work_ends_at": f"{TODAY}09:00"}
    for _ in range(previews):
        form = form_in(html(submit(admin.client, form, action="preview", **typed)))
        assert fields_of(form)["work_starts_at"] == f"{TODAY}07:00"

    submit(admin.client, form, **typed)

    new = store.page().broadcasts[0]
    assert (new.state, new.starts_at) == ("live", made.starts_at)
    assert (new.work_starts_at, new.work_ends_at) == (made.work_starts_at, clock.after(hours=5))


def test_the_admins_own_zone_is_the_default(admin):
    made = publish()
    assert form_for(admin).has_attr("data-nb-browser-zone")

    save_profile(admin.id, timezone="Asia/Tokyo")

    assert fields_of(form_for(admin))["timezone"] == "Asia/Tokyo"
    assert not form_for(admin).has_attr("data-nb-browser-zone")
    assert fields_of(form_for(admin, made))["starts_at"] == "2031-03-04T21:00"


@only_on("sqlite")
def test_an_error_shows_beside_its_field_and_all_that_was_typed_is_kept(admin):
    for name, wrong, message in [
        ("title", {"title": "  "}, "Give the broadcast a title."),
        ("title", {"title": "\u200b"}, "Give the broadcast a title."),
        ("title", {"title": "x" * 201}, "201 characters. The limit is 200."),
        ("title", {"title": "a\0"}, "NUL"),
        ("message", {"message": "x" * 2001}, "The limit is 2,000."),
        ("timezone", {"timezone": "../Mars"}, "such as Europe/Berlin"),
        ("starts_at", {"starts_at": "2031-03-30T02:30"}, "does not exist"),
        ("starts_at", {"starts_at": "2031-10-26T02:30"}, "happens twice"),
        ("starts_at", {"starts_at": "22:00-23:00"}, "Choose a date and a time"),
        ("starts_at", {"starts_at": "0001-01-01T00:00"}, "Choose a date and a time"),
        ("ends_at", {"ends_at": "8 hours"}, "Choose a date and a time"),
        ("ends_at", {"ends_at": "9999-06-01T09:00"}, "The year must be"),
        (
            "ends_at",
            {"starts_at": f"{TODAY}18:00", "ends_at": f"{TODAY}17:00"},
            "is before “Show from”.",
        ),
        ("ends_at", {"starts_at": f"{TODAY}08:00", "ends_at": f"{TODAY}09:00"}, "is in the past"),
        ("work_ends_at", WORK | {"work_ends_at": ""}, "“Work ends” is needed"),
    ]:
        typed = {
            "message": "Long *text*",
            "audience": "admins",
            "timezone": "Europe/Berlin",
        } | wrong
        response = compose(admin, **typed)

        form = form_in(html(response))
        assert response.status_code == 422
        assert message in words(form.select_one(f"#{name}-error"))
        assert form.select_one("[autofocus]")["name"] == name
        assert fields_of(form).items() >= typed.items()
    assert store.page().broadcasts == []


@only_on("sqlite")
def test_a_form_that_no_page_made_gets_an_answer_and_saves_nothing(admin):
    made = publish()
    odd = {"title": "A", "level": "x", "audience": "", "version": "1", "original": "{"}

    assert admin.client.post(COMPOSER).status_code == 422
    assert admin.client.post(COMPOSER, data=odd).status_code == 422
    assert admin.client.post(f"{COMPOSER}/preview", data=odd).status_code == 200
    assert admin.client.post(f"{COMPOSER}/{made.id}", data=odd).status_code == 400
    assert admin.client.get(f"{COMPOSER}/live?before={'9' * 30}").status_code == 400
    assert admin.client.get(f"{COMPOSER}/{'0' * 24}").status_code == 404
    assert saved() == made


@only_on("sqlite")
def test_a_locked_database_loses_nothing_that_was_typed(make_app):
    admin = Person(make_app(NOTICEBAR_DATABASE_WAIT_SECONDS=0.05), "admin")

    with runtime().database.write():
        response = compose(admin, message="Long text")

    assert response.status_code == 503
    assert submit(admin.client, form_in(html(response))).status_code == 303
    assert saved().message == "Long text"


@only_on("sqlite")
def test_the_hidden_window_of_another_level_is_not_saved(admin):
    compose(admin, **WORK | {"level": "warning"})

    assert (saved().level, saved().work_starts_at) == ("warning", None)


@only_on("sqlite")
def test_the_preview_is_the_bars_own_html_and_tells_what_happens(admin):
    typed = WORK | {"title": "Upgrade", "message": "*Soon*", "timezone": "Europe/Berlin"}
    typed |= {"audience": "users", "dismissible": "y"}

    preview = html(admin.client.post(f"{COMPOSER}/preview", data=typed))
    compose(admin, **typed)

    assert preview.select_one(".nb-preview__before p") == bar_of(admin.client)[0].p
    assert "In progress until" in words(preview.select_one(".nb-preview__during"))
    assert (
        "Signed-in users see it. It appears at once. On 4 Mar 2031 at 16:00 it changes to "
        "“In progress”, and returns for people who dismissed it. On 4 Mar 2031 at 16:30 it goes "
        "away. Upcoming 3 h In progress 30 min 16:00 in Berlin is 15:00 UTC."
    ) in words(preview)
    assert preview.select("[data-broadcast], [data-nb-region], [aria-live], [style], form") == []


@only_on("sqlite")
def test_work_that_has_begun_is_previewed_as_in_progress_alone(admin):
    typed = WORK | {"work_starts_at": f"{TODAY}11:00"}

    (shown,) = html(admin.client.post(f"{COMPOSER}/preview", data=typed)).select(".nb-broadcast")

    assert "In progress until" in words(shown)
