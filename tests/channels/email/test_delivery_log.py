import pytest

from noticebar import notify, notify_many, resolve, retract
from noticebar.core.runtime import runtime
from noticebar.notices import history_search
from noticebar.notices.history import history
from noticebar.notices.purge import purge
from noticebar.outbox.models import outbox
from tests.support.apps import HELLO, Person, html, rows
from tests.support.databases import only_on
from tests.support.mail import prefer, work, work_after

SECRET = {"title": "A private matter"}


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
