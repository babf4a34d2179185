import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from noticebar import notify
from noticebar.site.accounts import links, people
from noticebar.site.database import db
from noticebar.site.fields import Refused
from noticebar.site.models import Link
from tests.support.apps import HELLO, html
from tests.support.databases import only_on
from tests.support.site import PASSWORD, add_user
from tests.support.site_visitors import Visitor


def link_in(response):
    return html(response).select_one(".nb-copy").text


def first_link(app):
    with app.app_context():
        return links.setup_link("http://localhost")


def test_the_set_up_link_makes_the_first_admin_once(site_app):
    link, other_nodes_link = first_link(site_app), first_link(site_app)
    first, second = Visitor(site_app), Visitor(site_app)
    assert "no admin yet" in first.page("/login").text
    first.page(link)

    first.post(link, name="Ada", email="ada@example.org", password=PASSWORD)

    assert first.get("/admin/people").status_code == 200
    for used in (link, other_nodes_link):
        assert second.post(used, email="eve@example.org", password=PASSWORD).status_code == 404
    assert first_link(site_app) is None


@only_on("sqlite")
def test_the_set_up_link_can_promote_an_account_that_exists(site_app, join):
    join("ada")
    visitor = Visitor(site_app)

    visitor.post(first_link(site_app), email="ADA@example.org", password="a newer password")

    assert visitor.page("/admin/people").select_one("main .nb-list__text").text.split() == [
        "Ada",
        "Admin",
        "ada@example.org",
    ]


@only_on("sqlite")
def test_a_link_of_one_kind_is_no_good_for_the_other(site_app, join):
    join("ada")
    with site_app.app_context():
        reset = links.reset_link("ada", "http://localhost")
    visitor = Visitor(site_app)

    for link in [
        reset.replace("/reset", "/setup"),
        first_link(site_app).replace("/setup", "/reset"),
        "/setup",
    ]:
        assert visitor.post(link, email="eve@example.org", password=PASSWORD).status_code == 404


def test_a_person_who_is_added_sets_a_password_by_a_link_that_works_once(site_app, join):
    link = link_in(join("admin").post("/admin/people", email="Grace@Example.org"))
    grace = Visitor(site_app)
    assert grace.sign_in("grace", "").status_code == 401
    with site_app.app_context():
        assert db.session.query(Link).one().token_digest not in link

    grace.page(link)
    assert grace.post(link, password="short").status_code == 422
    grace.post(link, password=PASSWORD)

    assert grace.is_signed_in
    assert Visitor(site_app).post(link, password="another password").status_code == 404


@only_on("sqlite")
def test_a_reset_link_replaces_the_last_and_expires(clock, site_app, join):
    admin, ada = join("admin"), join("ada")
    old, new = (link_in(admin.post("/admin/people/link?user=ada")) for _ in range(2))

    assert [ada.get(link).status_code for link in (old, new)] == [404, 200]
    clock.now += links.LIFETIME
    assert ada.get(new).status_code == 404


@only_on("sqlite")
def test_using_a_reset_link_signs_out_every_other_device(site_app, join):
    admin, ada = join("admin"), join("ada")
    link = link_in(admin.post("/admin/people/link?user=ada"))
    assert ada.is_signed_in

    Visitor(site_app).post(link, password="a newer password")

    assert not ada.is_signed_in


@only_on("sqlite")
def test_an_address_has_one_account_and_the_refused_form_keeps_what_was_typed(join):
    answer = html(join("admin").post("/admin/people", email="ADMIN@example.org", name="Twin"))

    assert "already has an account" in answer.select_one("#email-error").text
    assert answer.select_one("#name")["value"] == "Twin"


@only_on("sqlite")
def test_only_admins_manage_people(site_app, join):
    ada, visitor = join("ada"), Visitor(site_app)

    for action in ["", "/link", "/role", "/remove"]:
        path = f"/admin/people{action}?user=ada"
        assert [each.post(path, role="admin").status_code for each in (ada, visitor)] == [403, 401]


def test_people_are_found_by_name_or_address_a_page_at_a_time(site_app, join, monkeypatch):
    monkeypatch.setattr("noticebar.site.accounts.people_views.PAGE_SIZE", 2)
    admin = join("admin")
    with site_app.app_context():
        people.add("g@example.org", "Grace 100%")
        people.add("mary@corp.local")

    def names(path):
        return [name.text for name in admin.page(path).select("main li strong")]

    assert names("/admin/people") == ["Admin", "Grace 100%"]
    assert names(admin.page("/admin/people").find("a", string="Next page")["href"]) == ["mary"]
    assert names("/admin/people?q=+GRACE") == names("/admin/people?q=%25") == ["Grace 100%"]
    assert admin.get("/admin/people?q=%00").status_code == 422


def test_people_are_found_in_any_letter_case_with_or_without_accents_and_by_id(site_app, join):
    admin = join("admin")
    with site_app.app_context():
        people.add("e@example.org", "Émile Groß", user_id="Staff/42")

    for typed in ["émile", "ÉMILE  GROSS", "e\u0301mile", "emile", " staff/42 "]:
        found = admin.page(f"/admin/people?q={quote(typed)}").select("main li strong")
        assert [name.text for name in found] == ["Émile Groß"], typed


@only_on("sqlite")
def test_a_link_that_was_used_says_so_and_leads_to_the_sign_in_page(site_app, join):
    set_up = first_link(site_app)
    reset = link_in(join("admin").post("/admin/people", email="grace@example.org"))
    Visitor(site_app).post(reset, password=PASSWORD)

    for link, reason in [(reset, "It was used"), (set_up, "has its admin now")]:
        page = html(Visitor(site_app).get(link)).main
        assert (page.h1.text, page.a["href"]) == ("This link no longer works", "/login")
        assert reason in page.text


@only_on("sqlite")
def test_reloading_the_page_of_a_link_leaves_that_link_working(site_app, join):
    admin = join("admin")
    url, fields = admin.form_of("Issue a reset link", on="/admin/people")

    first, reloaded = (link_in(admin.post(url, **fields)) for _ in range(2))

    assert reloaded == first
    assert Visitor(site_app).get(first).status_code == 200


def test_removing_someone_hands_their_projects_on_and_erases_their_notices(site_app, join):
    admin, ada, grace, alan, mary = map(join, ["admin", "ada", "grace", "alan", "mary"])
    shared = ada.create_project("Shared")
    ada.create_project("Alone")
    for member in (grace, alan):
        ada.post(shared, email=f"{member.id}@example.org")
        member.press("Accept")
    ada.post(shared, email="mary@example.org")
    with site_app.app_context():
        notify("ada", "message", HELLO)

    admin.post("/admin/people/remove?user=ada")

    assert (ada.is_signed_in, ada.notices()) == (False, [])
    assert admin.projects() == ["Alone"]
    assert [each.get(f"{shared}/rename").status_code for each in (grace, alan)] == [200, 403]
    assert "You now own Shared" in grace.page().select_one("[data-notice]").text
    assert (mary.invitations(), mary.notices()) == ([], [])


def test_an_id_that_is_used_again_inherits_nothing(site_app, join):
    admin, ada = join("admin"), join("ada")
    admin.post(admin.create_project("Joined"), email="ada@example.org")
    ada.press("Accept")
    admin.post(admin.create_project("Pending"), email="ada@example.org")
    admin.post("/admin/people/remove?user=ada")

    newcomer = join("ada")

    assert not ada.is_signed_in
    assert (newcomer.projects(), newcomer.invitations()) == ([], [])


@only_on("sqlite")
def test_the_last_admin_can_neither_go_nor_step_down(join):
    admin, ada = join("admin"), join("ada")
    for action in ("remove", "role"):
        answer = admin.post(f"/admin/people/{action}?user=admin", role="user")
        assert (answer.status_code, "Error 409" in answer.text) == (409, False)
        assert "last admin" in html(answer).select_one("main [role=alert]").text

    admin.post("/admin/people/role?user=ada", role="admin")
    admin.post("/admin/people/remove?user=admin")

    assert (admin.is_signed_in, ada.get("/admin/people").status_code) == (False, 200)


def test_of_admins_who_all_go_at_once_one_stays(make_site_app):
    app = make_site_app(NOTICEBAR_DATABASE_WAIT_SECONDS=60)
    names = [f"admin{number}" for number in range(6)]
    with app.app_context():
        for name in names:
            add_user(name, admin=True)
    together = threading.Barrier(len(names))

    def leave(name):
        with app.app_context():
            people.get(name)
            together.wait()
            try:
                people.remove(name)
            except Refused:
                return name

    with ThreadPoolExecutor(len(names)) as pool:
        stayed = list(filter(None, pool.map(leave, names)))

    with app.app_context():
        assert len(stayed) == 1
        assert [user.id for user in people.listed()] == stayed
