"""The built-in kinds, as a user sees them in the banner."""

import pytest

from noticebar import notify
from noticebar.notices.kinds import kind_named
from tests.support.apps import Person
from tests.support.databases import only_on

pytestmark = only_on("sqlite")
SITE = "https://latex.example.org/tex"
SYNC_SETTINGS = "/user/settings#project-sync"
HOSTILE = "<img src=x onerror=alert(1)>{{7*7}}"
#: The field that a kind must show, and where its button leads.
KINDS = {
    "notification_project_invite": ("projectName", "/project/7/invite/token/example"),
    "notification_group_invitation": ("inviterName", "/subscription/invites/example/"),
    "notification_tpds_file_limit": ("projectName", "/project/65c300000000000000000b01"),
    "notification_dropbox_duplicate_project_names": ("projectName", "/project"),
    "notification_dropbox_unlinked_due_to_lapsed_reconfirmation": (None, SYNC_SETTINGS),
    "notification_ip_matched_affiliation": ("university_name", "/user/settings"),
    "notification_features_upgraded_by_affiliation": ("institutionName", None),
    "notification_personal_subscription_not_required_due_to_affiliation": (
        "institutionName",
        "/user/subscription",
    ),
    "notification_personal_and_group_subscriptions": (None, "/user/subscription"),
    "notification_old_debug_projects": (None, "/project"),
    "dropbox_unlinked_because_access_denied": (None, SYNC_SETTINGS),
    "dropbox_unlinked_because_full": (None, SYNC_SETTINGS),
    "dropbox_unlinked_because_suspended": (None, SYNC_SETTINGS),
}


@pytest.fixture
def linked(make_app):
    return make_app(NOTICEBAR_OVERLEAF_URL=SITE + "/")


def shown(app, kind, **changes):
    user = Person(app, kind)
    notice_id = notify(user.id, kind, kind_named(kind).example | changes or None).id
    return user.page().select_one(f'[data-notice="{notice_id}"]')


def links(notice):
    return [link["href"] for link in notice.select("a")]


def test_each_kind_shows_its_data_as_text_and_leads_to_its_page_on_overleaf(linked, caplog):
    for kind, (field, path) in KINDS.items():
        notice = shown(linked, kind, **({field: HOSTILE} if field else {}))

        assert links(notice) == ([SITE + path] if path else []), kind
        assert (HOSTILE in notice.text, notice.select("img")) == (bool(field), []), kind
    assert "shown plainly" not in caplog.text


def test_no_kind_has_a_button_while_no_overleaf_site_is_set(app, caplog):
    assert [links(shown(app, kind)) for kind in KINDS] == [[]] * len(KINDS)
    assert "shown plainly" not in caplog.text


def test_a_token_cannot_steer_a_link_to_another_page(linked):
    notice = shown(linked, "notification_group_invitation", token="../../logout?x#")

    assert links(notice) == [f"{SITE}/subscription/invites/..%2F..%2Flogout%3Fx%23/"]


@pytest.mark.parametrize(
    ("kind", "field"),
    [
        ("notification_tpds_file_limit", "projectId"),
        ("notification_project_invite", "projectId"),
        ("notification_group_invitation", "token"),
    ],
)
def test_a_notice_without_what_its_link_needs_has_no_button(linked, caplog, kind, field):
    assert links(shown(linked, kind, **{field: None})) == []
    assert "shown plainly" not in caplog.text


def test_an_invite_from_somebody_with_no_name_can_still_be_accepted(linked):
    notice = shown(linked, "notification_project_invite", userName="")

    assert "Someone invited you to Compiler notes" in notice.text
    assert links(notice) == [f"{SITE}/project/7/invite/token/example"]


def test_an_invitation_to_a_managed_group_says_so(linked):
    notice = shown(linked, "notification_group_invitation", managedUsersEnabled=True)

    assert "will manage your account" in notice.text
