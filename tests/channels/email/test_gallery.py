from noticebar import notify
from noticebar.core.runtime import runtime
from noticebar.notices.kinds import all_kinds
from tests.support.apps import Person, html
from tests.support.databases import only_on

pytestmark = only_on("sqlite")


def test_every_kind_says_the_same_in_a_page_and_in_a_mail(admin, caplog):
    runtime().offers_every_kind = True
    sections = admin.page("/admin/kinds").select("[data-kind]")

    assert sorted(each["data-kind"] for each in sections) == sorted(all_kinds())
    for section in sections:
        mail = html(admin.client.get(section.iframe["src"]))
        assert section.select_one("[inert] .nb-notice__title").text.strip() in mail.body.text
        assert section.select("a, button") == section.select("[inert] a, [inert] button")
    assert "shown plainly" not in caplog.text


def test_a_framed_mail_can_run_load_and_open_nothing(admin):
    policy = admin.client.get("/admin/kinds/mail?kind=message").content_security_policy

    assert (policy.default_src, policy.sandbox) == ("'none'", "allow-same-origin")
    assert admin.client.get("/admin/kinds/mail?kind=none").status_code == 404


def test_a_hosts_kinds_are_shown_even_if_broken_and_with_no_mail_set_up(make_app, tmp_path):
    kinds = tmp_path / "noticebar/kinds"
    kinds.mkdir(parents=True)
    (kinds / "broken.html").write_text("{% if %}")
    (kinds / "paid.html").write_text('{% set example = {"sum": "<9>"} %}Paid {{ data.sum }}')
    admin = Person(make_app(NOTICEBAR_TEMPLATES_DIR=tmp_path), "admin")

    page = admin.page("/admin/kinds")
    assert "cannot be used" in page.select_one("[data-kind=broken]").text
    assert "Paid <9>" in page.select_one("[data-kind=paid] [inert]").text
    assert "Paid <9>" in admin.page("/admin/kinds/mail?kind=paid").body.text


def test_a_host_sees_a_built_in_kind_only_once_it_has_sent_one(admin):
    def shown():
        return {each["data-kind"] for each in admin.page("/admin/kinds").select("[data-kind]")}

    assert shown() == {"message"}
    invite = all_kinds()["notification_project_invite"]
    notify("ada", invite.name, invite.example)
    assert shown() == {"message", invite.name}
