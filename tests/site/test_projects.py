import pytest

from noticebar import notify
from noticebar.broadcasts import store
from noticebar.site.accounts import people
from noticebar.site.projects import invites, projects
from tests.support.apps import HELLO, html, recorded_statements
from tests.support.databases import only_on


@pytest.fixture
def owner(join):
    return join("ada")


@pytest.fixture
def guest(join):
    return join("grace")


@pytest.fixture
def project(owner, guest):
    """The path of Ada's project, to which Grace is invited."""
    path = owner.create_project("Thesis")
    owner.post(path, email=" Grace@Example.org ")
    return path


def states(visitor):
    return [notice.state for notice in visitor.notices()]


def test_a_project_is_created_renamed_and_deleted(owner):
    path = owner.create_project("  My \n thesis ")
    assert owner.projects() == ["My thesis"]

    owner.post(f"{path}/rename", name="Final thesis")
    assert owner.projects() == ["Final thesis"]

    owner.press("Delete project", on=f"{path}/delete")
    assert "No projects yet" in owner.page().text


@only_on("sqlite")
def test_a_bad_name_is_explained_and_kept(owner):
    blanks = [" ", "\u200b", "\u2060 \u00ad", "\u3164", "\u2800", "\ufe0f", "\u202e"]
    wrong = dict.fromkeys(blanks, "Give a name") | {"x" * 151: "at most 150", "a\0b": "NUL"}
    for name, reason in wrong.items():
        answer = html(owner.post("/projects/new", name=name))
        assert reason in answer.select_one("#name-error").text
        assert answer.select_one("#name")["value"] == name
    assert owner.projects() == []


def test_joining_from_the_notice_resolves_it(project, guest):
    guest.press("Join project")

    assert (guest.projects(), guest.invitations(), states(guest)) == (["Thesis"], [], ["resolved"])


@only_on("sqlite")
def test_a_second_click_on_join_is_no_error(project, guest):
    url = guest.page().select_one("#invitations form")["action"]

    for _ in range(2):
        assert guest.post(url).status_code == 303
        assert "You have joined Thesis." in guest.page().text
    assert guest.projects() == ["Thesis"]


@only_on("sqlite")
def test_dismissing_the_notice_loses_nothing(project, guest):
    guest.press("Dismiss")
    assert (states(guest), guest.invitations()) == ([], ["Thesis"])

    guest.press("Accept")
    assert guest.projects() == ["Thesis"]


def test_someone_who_declined_can_be_invited_again(project, owner, guest):
    guest.press("Decline")
    assert (guest.projects(), guest.invitations(), states(guest)) == ([], [], ["resolved"])

    owner.post(project, email="grace@example.org")
    assert states(guest) == ["unread", "resolved"]


@pytest.mark.parametrize(("button", "page"), [("Revoke", ""), ("Delete project", "/delete")])
def test_revoking_or_deleting_takes_the_notice_back(project, owner, guest, button, page):
    url = guest.page().select_one("#invitations form")["action"]

    owner.press(button, on=project + page)

    assert (guest.invitations(), states(guest)) == ([], [])
    assert "withdrawn" in html(guest.client.get(guest.post(url).location)).text
    assert guest.projects() == []


@only_on("sqlite")
def test_a_revoked_notice_that_was_read_loses_its_button(project, owner, guest):
    guest.press("Mark as read")

    owner.press("Revoke", on=project)

    assert states(guest) == ["resolved"]


@pytest.mark.parametrize(
    ("button", "said"),
    [("Accept", "You accepted"), ("Decline", "You declined"), ("Revoke", "was withdrawn")],
)
def test_an_ended_invitation_says_how_and_can_be_dismissed(project, owner, guest, button, said):
    guest.press("Mark as read")
    owner.press(button, on=project) if button == "Revoke" else guest.press(button)

    notice = guest.page("/notifications?show=all").select_one("main [data-notice]").text
    assert said in notice
    assert "Expires" not in notice
    guest.press("Dismiss", on="/notifications?show=all")
    assert guest.notices() == []


@only_on("sqlite")
def test_an_old_answer_neither_changes_nor_lets_a_removed_member_back_in(project, owner, guest):
    url = guest.page().select_one("#invitations form")["action"]
    guest.post(url)
    guest.post(url.replace("accept", "decline"))
    assert "You have joined Thesis." in guest.page().text

    owner.press("Remove Grace", on=project)
    guest.post(url)
    assert "You have joined" not in guest.page().text
    assert guest.projects() == []


def test_those_whom_a_change_affects_are_told_and_its_author_is_not(project, owner, guest, join):
    def told(visitor):
        titles = visitor.page("/notifications?show=unread").select("main .nb-notice__title bdi")
        visitor.press("Mark all", on="/notifications") if titles else None
        return [title.text for title in titles]

    alan, mary = join("alan"), join("mary")
    guest.press("Accept")
    assert (told(owner), told(guest)) == (["Grace joined Thesis"], [])
    for member in (alan, mary):
        owner.post(project, email=f"{member.id}@example.org")
        member.press("Accept")
    told(owner)

    owner.press("Remove Grace", on=project)
    alan.press("Leave project", on=project)
    owner.post(f"{project}/delete")

    assert [told(each) for each in (owner, guest, alan, mary)] == [
        ["Alan left Thesis"],
        ["Ada removed you from Thesis"],
        [],
        ["Ada deleted Thesis"],
    ]


def test_renaming_rewords_the_notice_and_leaves_its_state(project, owner, guest):
    guest.press("Mark as read")
    owner.post(f"{project}/rename", name="Book")
    assert [(each.state, each.data["projectName"]) for each in guest.notices()] == [
        ("read", "Book")
    ]

    guest.press("Dismiss", on="/notifications?show=all")
    owner.post(f"{project}/rename", name="Pamphlet")
    assert (guest.notices(), guest.invitations()) == ([], ["Pamphlet"])


def test_an_invitation_and_its_notice_expire_together(clock, project, owner, guest):
    url = guest.page().select_one("#invitations form")["action"]
    clock.now += invites.LIFETIME
    for visitor in (owner, guest):
        visitor.sign_in(visitor.id)

    guest.post(url)
    assert (guest.projects(), guest.invitations(), states(guest)) == ([], [], [])

    owner.post(project, email="grace@example.org")
    assert states(guest) == ["unread"]


def test_an_invitation_waits_for_its_account(owner, join):
    owner.post(owner.create_project(), email="ALAN@example.org")

    alan = join("alan")

    assert (alan.invitations(), states(alan)) == (["Thesis"], ["unread"])


@only_on("sqlite")
def test_nobody_is_invited_twice(project, owner, guest):
    for email, reason in [
        ("grace@example.org", "invited already"),
        ("ada@example.org", "in this project"),
        ("grace", "@-sign"),
    ]:
        assert reason in html(owner.post(project, email=email)).select_one("#email-error").text
    assert len(guest.notices()) == 1


def test_an_outsider_gets_nothing_even_with_the_token(project, owner, guest, join):
    outsider = join("admin")
    accept = guest.page().select_one("#invitations form")["action"]
    revoke = owner.page(project).select_one("form[action$=revoke]")["action"]

    for path in [
        project,
        f"{project}/rename",
        f"{project}/delete",
        f"{project}/members/remove",
        revoke,
    ]:
        assert outsider.post(path, name="Mine", email="admin@example.org").status_code == 404
    for path in [accept, accept.replace("accept", "decline"), "/invites/%00/accept"]:
        outsider.post(path)

    assert outsider.get(project).status_code == 404
    assert (outsider.projects(), guest.invitations()) == ([], ["Thesis"])


@only_on("sqlite")
def test_a_member_can_leave_but_change_nothing(project, owner, guest):
    guest.press("Accept")
    for action in ["", "/rename", "/delete", "/members/remove"]:
        assert guest.post(project + action, user="ada").status_code == 403
    assert owner.post(f"{project}/members/remove").status_code == 409

    guest.press("Leave project", on=project)
    assert (guest.projects(), owner.projects()) == ([], ["Thesis"])


@only_on("sqlite")
def test_the_owner_can_remove_a_member(project, owner, guest):
    guest.press("Accept")

    owner.press("Remove Grace", on=project)

    assert guest.get(project).status_code == 404


def test_the_dashboard_pages_its_projects_newest_first(clock, site_app, owner):
    with site_app.app_context():
        for number in range(51):
            clock.advance(seconds=1)
            projects.create("ada", str(number))

    assert owner.projects() == [str(number) for number in range(50, 0, -1)]
    older = owner.page(owner.page().find("a", string="Older")["href"])
    assert [cell.text for cell in older.select("tbody th")] == ["0"]
    assert "No more projects" in owner.page(f"/?page={10**30}").text


def test_the_dashboards_queries_do_not_grow_with_what_there_is(site_app, owner):
    def grow(names):
        with site_app.app_context():
            for name in names:
                other = people.add(f"{name}@example.org").id
                invites.send(other, projects.create(other, name).id, "ada@example.org")
                projects.create("ada", name)
                notify("ada", "message", HELLO)
                store.create(store.NewBroadcast(title=name))
        owner.page()
        with recorded_statements() as statements:
            owner.page("/")
        return len(statements)

    assert 3 <= grow("a") == grow("bcdefghijk") <= 10
