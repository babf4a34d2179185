import requests

from noticebar.api import keys
from noticebar.api.models import api_keys
from tests.support.api import problem
from tests.support.apps import Person, html, recorded_statements, rows
from tests.support.databases import only_on


def run(app, *arguments):
    return app.test_cli_runner().invoke(args=["noticebar", "keys", *arguments])


def test_the_command_prints_a_working_key_alone_and_only_its_hash_is_kept(app, api):
    printed = run(app, "add", "  Nightly   export ").stdout
    api.key = printed.removesuffix("\n")

    assert printed.split() == [api.key]
    assert api.get("/log").status_code == 200
    assert (keys.active()[0].name, keys.active()[0].scope) == ("Nightly export", "full")
    assert api.key not in str(rows(api_keys)) + run(app, "list").output


@only_on("sqlite")
def test_the_list_shows_scope_and_last_use(app, api, clock):
    run(app, "add", "Cron", "--scope", "SEND")
    api.send()

    _, cron, tests = (line.split() for line in run(app, "list").stdout.splitlines())

    assert (cron[1:3], cron[-1]) == (["Cron", "send"], "never")
    assert (tests[1:3], tests[-3:]) == (["Tests", "full"], ["2031-03-04", "12:00", "UTC"])


@only_on("sqlite")
def test_a_name_that_is_empty_long_or_unprintable_makes_no_key(app):
    for name, cause in {
        " ": "name",
        "x" * 101: "100",
        "\x1b[2J": "control",
        "\udc80": "control",
    }.items():
        result = run(app, "add", name)
        assert (result.exit_code, result.stdout) == (2, "")
        assert cause in result.stderr
    assert keys.active() == []


@only_on("sqlite")
def test_a_key_is_revoked_by_name_id_or_itself_but_never_by_a_guess(app):
    leaked = keys.add("Leaked")
    for name in ("Cron", "Twin", "Twin"):
        keys.add(name)
    twins = [key.id for key in keys.matching("Twin")]

    assert all(twin in run(app, "revoke", "Twin").stderr for twin in twins)
    for mistyped in ("Cro", leaked[:-1]):
        assert run(app, "revoke", mistyped).exit_code == 1
    for typed in (" cron ", leaked, twins[0]):
        assert run(app, "revoke", typed).exit_code == 0
    assert [key.id for key in keys.active()] == twins[1:]


def test_a_revoked_key_fails_its_next_request_in_another_process(app, api, serve_host):
    url = f"{serve_host().url}/api/v1/log"
    headers = {"Authorization": f"Bearer {api.key}"}
    assert requests.get(url, headers=headers).status_code == 200

    run(app, "revoke", "Tests")

    assert requests.get(url, headers=headers).status_code == 401


def test_last_use_is_written_once_a_minute_and_not_on_every_request(api, clock):
    first = clock.now
    api.get("/log")
    clock.advance(seconds=59)
    with recorded_statements() as statements:
        api.get("/log")

    assert not [sql for sql, _ in statements if sql.startswith("UPDATE")]
    assert keys.active()[0].last_used_at == first
    clock.advance(seconds=1)
    api.get("/log")
    assert keys.active()[0].last_used_at == clock.now


def form_of(person, **typed):
    form = person.page("/admin/keys").select_one("form[aria-labelledby]")
    return {field["name"]: field["value"] for field in form.select("[type=hidden]")} | typed


def test_a_form_sent_twice_makes_one_key_and_the_list_never_shows_it(admin, api):
    form = form_of(admin, name="<b>Cron</b>", scope="send")

    created = admin.client.post("/admin/keys", data=form)
    reloaded = admin.client.post("/admin/keys", data=form)

    api.key = html(created).select_one("#nb-key-secret").text
    assert created.headers["Cache-Control"] == "no-store"
    assert api.send().status_code == 201
    problem(api.get("/log"), 403)
    assert "<b>Cron</b>" in html(reloaded).select_one(".nb-key").text
    assert html(reloaded).select_one("#nb-key-secret").text == api.key
    assert api.key not in admin.client.get("/admin/keys").text

    admin.client.post(f"/admin/keys/{keys.matching(api.key)[0].id}/revoke")
    admin.client.post("/admin/keys", data=form)
    assert [key.name for key in keys.active()] == ["Tests"]


@only_on("sqlite")
def test_a_refused_form_says_why_and_keeps_what_was_filled_in(admin):
    response = admin.client.post("/admin/keys", data=form_of(admin, name="x" * 101, scope="send"))

    page = html(response)
    assert response.status_code == 422
    assert "100 characters" in page.select_one(".nb-error").text
    assert page.select_one("[name=name]")["value"] == "x" * 101
    assert page.select_one("[name=scope][checked]")["value"] == "send"
    for wrong in ({"scope": "root"}, {"name": "\x00"}):
        form = form_of(admin, name="Cron") | wrong
        assert admin.client.post("/admin/keys", data=form).status_code == 422
    assert keys.active() == []


@only_on("sqlite")
def test_only_an_admins_own_form_manages_keys(api, ada, admin, make_app):
    revoke = f"/admin/keys/{keys.active()[0].id}/revoke"
    form = form_of(admin, name="Mine")
    without_token = Person(make_app(WTF_CSRF_ENABLED=True), "admin")

    assert ada.client.get("/admin/keys").status_code == 403
    for path in ("/admin/keys", revoke):
        assert ada.client.post(path, data=form).status_code == 403
        assert without_token.client.post(path, data=form).status_code == 400
        with_key = {"Authorization": f"Bearer {api.key}"}
        assert api.client.post(path, data=form, headers=with_key).status_code == 401
    assert [key.name for key in keys.active()] == ["Tests"]
