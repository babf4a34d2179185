import pytest
from playwright.sync_api import expect

from noticebar.broadcasts import store, suggestions, user_tags
from tests.support.apps import html
from tests.support.broadcasts import announce_work, edit, fields_of, publish, submit
from tests.support.browser import assert_accessible
from tests.support.databases import only_on

GERMAN = {"de": {"title": "Wartung", "message": "Heute"}}


def form_at(admin, path=""):
    return admin.page(f"/admin/broadcasts{path}").select_one("#nb-composer")


def latest():
    return store.page().broadcasts[0]


@only_on("sqlite")
@pytest.mark.parametrize(
    ("typed", "who", "where"),
    [
        ({}, "Signed-in users see it.", "It is shown on every page."),
        (
            {"tags": "org:acme", "audience": "everyone", "paths": "/billing, /projects/*"},
            "Only signed-in users with the tag org:acme see it.",
            "It is shown only on /billing and /projects/*.",
        ),
        (
            {"tags": "b, a", "audience": "admins"},
            "Only admins with any of the tags a and b see it.",
            "It is shown on every page.",
        ),
    ],
)
def test_the_preview_says_who_will_see_it_and_where(admin, typed, who, where):
    answer = admin.client.post("/admin/broadcasts/preview", data=fields_of(form_at(admin)) | typed)

    story = " ".join(html(answer).select_one("#nb-preview .nb-muted").text.split())
    assert story.startswith(f"{where} {who}")


def test_it_suggests_tags_of_users_of_broadcasts_and_of_requests(app):
    user_tags.save("ada", ["org:acme", "plan:free"])
    publish(tags=["org:beta"])
    suggestions.remember(["org:host"])

    assert list(suggestions.for_field("")) == ["org:acme", "org:beta", "org:host", "plan:free"]
    assert suggestions.for_field("org:beta, org:a") == {"org:acme": "org:acme, org:beta"}
    assert list(suggestions.for_field("org:acme")) == ["org:beta", "org:host", "plan:free"]


@only_on("sqlite")
@pytest.mark.parametrize(
    ("name", "typed"),
    [("tags", " , "), ("tags", ",".join(map(str, range(101)))), ("paths", "billing")],
)
def test_targeting_that_is_unclear_publishes_nothing(admin, name, typed):
    answer = submit(admin.client, form_at(admin), title="Offer", **{name: typed})

    wrong = html(answer).select_one("[aria-invalid]")
    assert (answer.status_code, wrong["name"], wrong["value"]) == (422, name, typed)
    assert store.page().broadcasts == []


@only_on("sqlite")
@pytest.mark.parametrize("left_out", [{}, {"tags": None, "paths": None}])
def test_an_edit_keeps_targeting_and_translations(admin, left_out):
    made = publish(key="db", tags=["Acme, Inc.", "b"], paths=["/a"], translations=GERMAN)

    submit(admin.client, form_at(admin, f"/{made.id}"), title="Reworded", **left_out)

    saved = latest()
    assert (saved.title, saved.key, saved.tags) == ("Reworded", "db", made.tags)
    assert (saved.paths, saved.translations) == (["/a"], GERMAN)


@only_on("sqlite")
def test_a_conflict_keeps_the_other_admins_tags_and_translations(admin):
    made = publish()
    form = form_at(admin, f"/{made.id}")
    edit(made, tags=["org:acme"], translations=GERMAN)

    page = html(submit(admin.client, form, title="Mine"))
    submit(admin.client, page.select_one("#nb-composer"))

    assert [each.text for each in page.select("ins")] == ["org:acme", "Wartung Heute"]
    assert (latest().title, latest().tags, latest().translations) == ("Mine", ["org:acme"], GERMAN)


@only_on("sqlite")
def test_a_wrong_translation_is_pointed_out_and_nothing_typed_is_lost(admin):
    rows = {"0-language": "de", "0-message": "Heute", "1-title": "Sans langue"}
    typed = {f"translations-{name}": value for name, value in rows.items()}

    page = html(submit(admin.client, form_at(admin), title="Upgrade", **typed))

    wrong = [each["name"] for each in page.select("[aria-invalid]")]
    assert wrong == ["translations-0-title", "translations-1-language"]
    assert typed.items() <= fields_of(page.select_one("#nb-composer")).items()


@only_on("sqlite")
@pytest.mark.parametrize("has_script", [True, False])
def test_an_admin_targets_translates_and_previews(app, visit, has_script):
    user_tags.save("ada", ["org:acme"])
    tab = visit("admin", "/admin/broadcasts", java_script_enabled=has_script)
    tab.get_by_label("Title").fill("Upgrade")
    tab.get_by_label("Pages").fill("/billing")
    tab.get_by_role("button", name="org:acme").click()
    expect(tab.get_by_label("Tags")).to_have_value("org:acme")

    for number, (locale, title) in enumerate([("fr", "Non"), ("he", "תחזוקה")]):
        tab.get_by_role("button", name="Add a translation").click()
        expect(tab.get_by_label("Language").nth(number)).to_be_focused()
        tab.get_by_label("Language").nth(number).select_option(locale)
        tab.get_by_label("Translated title").nth(number).fill(title)
    tab.get_by_role("button", name="Remove").first.click()
    expect(tab.get_by_label("Language")).to_have_count(1)
    if has_script:
        tab.wait_for_function("!('translations-0-language' in history.state.nbComposer)")
        tab.reload()
        expect(tab.get_by_label("Translated title")).to_have_value("תחזוקה")
    expect(tab.locator(".nb-preview [dir=rtl] .nb-broadcast")).to_have_text("תחזוקה")
    if has_script:
        assert_accessible(tab)
    tab.get_by_role("button", name="Publish").click()

    expect(tab.locator("#nb-all-broadcasts")).to_contain_text("Tags: org:acme")
    assert (latest().paths, list(latest().translations)) == (["/billing"], ["he"])


@only_on("sqlite")
def test_a_translations_preview_keeps_its_times_in_its_language(admin, clock):
    made = announce_work(clock, translations=GERMAN)

    sample = form_at(admin, f"/{made.id}").select_one(".nb-preview__page[lang=de]")

    assert "in 3 Stunden" in sample.text
    assert sample.select("[data-nb-time]") == []
