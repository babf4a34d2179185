from noticebar.broadcasts import store, user_tags
from noticebar.site.accounts import cli, people
from tests.support.apps import html


def tags_of(app, address):
    with app.app_context():
        return user_tags.of_user(people.with_email(address).id)


def test_an_admin_tags_a_person_who_then_sees_that_tags_broadcast(site_app, join):
    admin, ada = join("admin"), join("ada")
    with site_app.app_context():
        store.create(store.NewBroadcast(title="Acme only", tags=["org:acme"]))
    assert "Acme only" not in ada.page().text

    admin.post("/admin/people/tags?user=ada", tags=" org:acme ,plan:free,")

    assert "Acme only" in ada.page().text
    shown = admin.page("/admin/people").select("[data-tag]")
    assert [tag.text for tag in shown] == ["org:acme", "plan:free"]
    admin.post("/admin/people/tags?user=ada", tags="")
    assert "Acme only" not in ada.page().text


def test_a_new_person_can_be_tagged_on_the_page_and_by_the_command(site_app, join):
    join("admin").post("/admin/people", email="ada@example.org", tags="a, b")
    site_app.test_cli_runner().invoke(cli.users, "add grace@example.org --tag a --tag c")

    assert tags_of(site_app, "ada@example.org") == {"a", "b"}
    assert tags_of(site_app, "grace@example.org") == {"a", "c"}


def test_too_many_tags_add_nobody_and_keep_the_form(site_app, join):
    admin, typed = join("admin"), ",".join(map(str, range(101)))
    answer = admin.post("/admin/people", email="ada@example.org", tags=typed)

    assert (answer.status_code, html(answer).select_one("[aria-invalid]")["value"]) == (422, typed)
    assert "ada@example.org" not in admin.page("/admin/people").text
