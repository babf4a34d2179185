import pytest
from playwright.sync_api import expect

from noticebar import Recipient, notify, notify_many, resolve, retract
from noticebar.core.runtime import Hooks, runtime
from noticebar.notices import history_search
from noticebar.notices.history import history
from noticebar.notices.purge import purge
from noticebar.outbox.models import outbox
from tests.support.apps import HELLO, Person, html, rows
from tests.support.browser import open_tab
from tests.support.clicks import answers_held
from tests.support.databases import only_on
from tests.support.mail import prefer, save_profile, work, work_after

SECRET = {"title": "A private matter"}


@pytest.fixture
def app(mailing_app):
    return mailing_app


def sentences(page):
    """Oldest first."""
    return [line.select("p")[1].text for line in page.select("[data-outcome]")][::-1]


def outcomes(**filters):
    with runtime().database.read() as connection:
        return [each.outcome for each in history_search.search(connection, **filters).entries][::-1]


def test_each_line_says_what_became_of_an_event_and_why(admin, ada, clock):
    first = notify("ada", "message", SECRET, group_key="thread", dedupe_key="e1")
    notify("ada", "message", SECRET, group_key="thread", dedupe_key="e2")
    notify("ada", "message", SECRET, group_key="thread", dedupe_key="e2")
    notify("grace", "message", SECRET)
    work_after(clock, days=1)
    ada.read(first.id)
    prefer("ada", email="off")
    notify("ada", "message", SECRET, key="a"), resolve("a", user_id="ada")
    prefer("ada", in_app=False)
    notify("ada", "message", SECRET)

    page = admin.page("/admin/log?user=+ada+")
    (digest,) = [row.id for row in rows(outbox) if row.user_id == "ada"]
    assert sentences(page) == [
        "A new notice was stored.",
        "It joined an unread notice of its group.",
        "Nothing changed, because its dedupe key was seen before.",
        f"The mail server took it, in the daily digest {digest}.",
        "It was marked as read.",
        "A new notice was stored; e-mail is off for the category general.",
        "Its producer said that the condition is over.",
        "No notice was stored, because in-app and e-mail are off for the category general.",
    ]
    assert page.text.count(first.id) == 5
    assert "private" not in str([page, rows(history), rows(outbox)])


def test_any_of_the_three_keys_finds_its_whole_story(ada, clock):
    notify_many(["ada", "grace"], "message", HELLO, key="k", expires_at=clock.after(hours=1))
    retract("k", user_id="grace")
    ada.read(notify("ada", "message", HELLO, group_key="g", dedupe_key="e").id)
    clock.advance(hours=1)
    purge()

    assert outcomes(key="k") == ["created", "created", "retracted", "expired"]
    assert outcomes(key="k", user_id="grace") == ["created", "retracted"]
    assert outcomes(key="g") == outcomes(key="e") == ["created", "read"]
    assert outcomes(key="K") == []


def test_a_key_also_finds_the_line_at_which_its_notice_let_go_of_it(ada):
    ada.dismiss(notify("ada", "message", HELLO, key="k").id)
    resolve("k", user_id="ada")
    again = notify("ada", "message", HELLO, key="k")
    resolve("k", user_id="ada")
    ada.dismiss(again.id)

    first, second = ["created", "dismissed", "resolved"], ["created", "resolved", "dismissed"]
    assert outcomes(key="k") == first + second


def test_pages_hold_each_line_once_while_more_arrive(admin):
    notify_many(range(70), "message", HELLO, key="wide ")
    first = admin.page(admin.page("/admin/log").select_one("a[href*=key_is]")["href"])
    notify("late", "message", HELLO, key="wide ")
    second = admin.page(first.find("a", string="Older events")["href"])

    users = [a.text for page in (first, second) for a in page.select("ol a[href*=user_is]")]
    assert sorted(map(int, users)) == list(range(70))
    assert not second.find("a", string="Older events")


@pytest.mark.parametrize(
    ("query", "status"),
    [("user=%00", 422), ("key=" + "k" * 256, 422), ("before=" + "9" * 30, 200), ("before=x", 200)],
)
def test_a_strange_search_gets_an_answer(query, status, admin):
    assert admin.client.get(f"/admin/log?{query}").status_code == status


@only_on("sqlite")
def test_a_user_is_found_by_what_the_host_knows_them_by(admin):
    def user_id_for(typed):
        if typed != "ada@example.org":
            raise LookupError("Nobody has that address.")
        return "ada"

    runtime().hooks.user_id_for = user_id_for
    notify("ada", "message", HELLO)
    work()

    page = admin.page("/admin/log?user=ada@example.org")
    assert len(sentences(page)) == 1
    assert "Next daily digest 5 Mar 2031, 08:00 UTC" in " ".join(page.text.split())
    page = html(admin.client.get("/admin/log?user=eve@example.org"))
    assert "Nobody has that address." in page.text
    assert (sentences(page), page.select_one("[name=user]")["value"]) == ([], "eve@example.org")


def test_a_refused_digest_goes_again_only_when_retried_and_as_it_then_is(
    admin, ada, clock, mail_server
):
    mail_server.answers["ada@example.org"] = "550 5.1.1 No such <user>"
    read = notify("ada", "message", {"title": "Read"})
    notify("ada", "message", {"title": "Unread"})
    notify("ada", "message", {"title": "Grows"}, group_key="thread")
    work_after(clock, hours=20)
    mail_server.answers.clear()
    assert work_after(clock, hours=3) == 0
    ada.read(read.id)
    notify("ada", "message", {"title": "Grows"}, group_key="thread")

    page = admin.page("/admin/log?user=ada")
    assert sentences(page)[3].endswith(": 550 5.1.1 No such <user>.")
    retry = page.select_one("[data-mail-state=refused] form")["action"]
    assert "1 mail is back" in admin.client.post(retry, follow_redirects=True).text
    work_after(clock, days=1)
    assert "nothing left" in admin.client.post(retry, follow_redirects=True).text
    assert mail_server.subjects() == ["Unread", "Grows"]


@only_on("sqlite")
def test_a_test_mail_shows_the_servers_answer_and_can_be_retried(admin, mail_server):
    mail_server.answers["DATA"] = "554 Spam"
    for name in ("a", "b"):
        admin.client.post("/admin/log/test-mail", data={"to": f" {name}@example.org "})
    work()
    assert admin.page("/admin/log").select_one("[data-mail] code").text == "554 Spam"

    mail_server.answers.clear()
    admin.client.post("/admin/log/retry")
    assert work() == 2


@only_on("sqlite")
def test_a_wrong_address_for_the_test_mail_is_kept_in_its_field(admin):
    response = admin.client.post("/admin/log/test-mail", data={"to": "a@b, c@d"})

    assert html(response).select_one("[name=to][aria-invalid]")["value"] == "a@b, c@d"
    assert (response.status_code, rows(outbox)) == (422, [])


@only_on("sqlite")
def test_the_page_says_when_mail_is_not_set_up(make_app):
    admin = Person(make_app(), "admin")

    assert "Mail is not set up" in admin.page("/admin/log").text
    assert admin.client.post("/admin/log/test-mail", data={"to": "a@b.org"}).status_code == 409


@only_on("sqlite")
def test_only_admins_get_in_and_their_forms_need_the_token(app, ada, admin):
    pages = ["/admin/log", "/admin/kinds", "/admin/kinds/mail?kind=message"]
    actions = ["/admin/log/retry", "/admin/log/test-mail"]
    for client, status in [(ada.client, 403), (app.test_client(), 401)]:
        answers = [*map(client.get, pages), *map(client.post, actions)]
        assert {answer.status_code for answer in answers} == {status}

    app.config["WTF_CSRF_ENABLED"] = True
    assert {admin.client.post(action).status_code for action in actions} == {400}


def only_ada_has_an_account():
    ada = Recipient("7", email="ada@example.org", name="Ada <L>")
    hooks = runtime().hooks
    hooks.find_recipient = lambda user_id: ada if int(user_id) == 7 else None

    def user_id_for(typed):
        if "@" in typed and typed.lower() != ada.email:
            raise LookupError("Nobody has that address.")
        return ada.id if "@" in typed else typed

    hooks.user_id_for = user_id_for


def users(page):
    """Each line's user, and whether it says that they have no account. Oldest first."""
    lines = page.select("[data-outcome]")[::-1]
    return [(line.a.text, "No account has this id" in line.text) for line in lines]


@pytest.mark.parametrize("typed", ["ada@example.org", "Ada@Example.org", "7"])
def test_lines_sent_to_an_address_in_place_of_an_id_are_found(typed, admin):
    only_ada_has_an_account()
    notify_many(["ada@example.org", "8"], "message", HELLO), notify("7", "message", HELLO)

    page = admin.page(f"/admin/log?user={typed}")
    assert users(page) == [("ada@example.org", True), ("Ada <L> (7)", False)]
    assert "Ada <L>" in page.find("h2", string="This user").parent.text


@only_on("sqlite")
@pytest.mark.parametrize("user_id", ["eve@example.org", "8"])
def test_a_user_who_does_not_exist_has_lines_but_no_card(user_id, admin):
    only_ada_has_an_account()
    notify(user_id, "message", HELLO)

    page = admin.page(f"/admin/log?user={user_id}")
    assert (users(page), "This user" in page.text) == ([(user_id, True)], False)


@only_on("sqlite")
def test_a_user_whom_only_the_api_knows_exists(admin):
    only_ada_has_an_account()
    save_profile("8", email="lin@example.org", name="Lin")
    notify("8", "message", HELLO)

    page = admin.page("/admin/log?user=8")
    assert (users(page), "This user" in page.text) == ([("Lin (8)", False)], True)


@only_on("sqlite")
def test_a_host_that_cannot_look_users_up_has_none_called_missing(admin):
    runtime().hooks.find_recipient = Hooks().find_recipient
    notify("ada", "message", HELLO)

    page = admin.page("/admin/log?user=ada")
    assert (users(page), "This user" in page.text) == ([("ada", False)], True)
    assert "This user" not in admin.page("/admin/log?user=nobody").text


def test_a_deferred_mail_shows_under_its_key(app, clock, mail_server):
    mail_server.answers["DATA"] = "451 Later"
    notify("ada", "message", HELLO, key="k")
    work_after(clock, days=1)

    assert outcomes(key="k") == ["created", "mail_deferred"]


@only_on("sqlite")
def test_a_form_that_is_sent_twice_queues_one_test_mail(admin):
    field = admin.page("/admin/log").select_one("#nb-log-test [name=once]")
    for _ in range(2):
        admin.client.post("/admin/log/test-mail", data={"to": "a@b.org", "once": field["value"]})

    assert len(rows(outbox)) == 1


@only_on("sqlite")
def test_its_forms_act_once_and_in_place_and_the_answer_follows(
    app, serve_here, new_device, mail_server
):
    mail_server.answers["DATA"] = "554 Spam"
    tab = open_tab(new_device(), serve_here(app).url + "/as/admin")
    tab.goto(tab.url + "admin/log")
    tab.evaluate("window.isFirstPage = true")
    field, send = tab.get_by_label("Send a test mail to"), tab.get_by_text("Send test mail")

    field.fill("a@b, c@d"), send.click()
    expect(tab.get_by_text("Give one address")).to_be_visible()
    expect(field).to_have_value("a@b, c@d")

    with answers_held(tab):
        field.fill("ada@example.org"), send.dblclick()
    expect(tab.locator("[data-mail-state=waiting]")).to_have_count(1)
    field.fill("still typing")
    work()
    expect(tab.get_by_text("554 Spam")).to_be_visible()
    expect(field).to_have_value("still typing")

    mail_server.answers.clear()
    with answers_held(tab):
        tab.get_by_role("button", name="Retry").dblclick()
    expect(tab.get_by_text("1 mail is back in the outbox.")).to_be_visible()
    field.fill("ada@example.org"), field.press("Enter")
    expect(tab.locator("[data-mail-state=waiting]")).to_have_count(2)
    assert (work(), tab.evaluate("window.isFirstPage")) == (2, True)


@only_on("sqlite")
def test_an_invalid_call_has_a_line_even_if_it_names_no_user(app, admin):
    app.testing = False
    notify(None, "message", HELLO)

    (line,) = admin.page("/admin/log").select("[data-outcome=invalid]")
    assert ("the call was wrong" in line.text, line.a) == (True, None)
