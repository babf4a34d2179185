import json

import pytest
from pydantic import ValidationError

from noticebar import notify
from noticebar.core.runtime import runtime
from noticebar.deliveries.models import deliveries
from noticebar.preferences import store
from noticebar.preferences.effective import effective_preferences
from noticebar.preferences.models import choices
from tests.support.apps import HELLO, rows
from tests.support.databases import only_on
from tests.support.docs import code_blocks
from tests.support.mail import save_profile


def choose(person, **patch):
    return store.update(person.id, store.PreferencesPatch(**patch))


def effective(person, category):
    with runtime().database.read() as connection:
        return effective_preferences(connection, [person.id], category)[person.id]


def mail(person, category):
    choice = effective(person, category).choice("email")
    return choice.cadence if choice.enabled else "off"


def test_the_default_is_in_app_with_a_daily_digest_and_no_quiet_hours(ada):
    preferences = store.preferences_of(ada.id).model_dump()

    general = preferences.pop("categories")["general"]
    assert (general["in_app"], general["email"]) == (True, "daily")
    assert preferences == {
        "timezone": None,
        "digest_hour": 8,
        "quiet_hours": None,
        "muted_groups": [],
    }


def test_a_patch_changes_what_it_names_for_one_user_and_null_restores_the_default(ada, grace):
    default = store.preferences_of(grace.id)
    choose(ada, categories={"general": {"email": " Weekly"}}, timezone=" america/new york ")
    choose(ada, quiet_hours={"start": 22, "end": 0}, muted_groups=["b", "a", "b"])
    chosen = choose(ada, categories={"general": {"in_app": False}}, digest_hour=0)

    assert (chosen.categories["general"].in_app, chosen.categories["general"].email) == (
        False,
        "weekly",
    )
    assert chosen.model_dump(exclude={"categories"}) == {
        "timezone": "America/New_York",
        "digest_hour": 0,
        "quiet_hours": {"start": 22, "end": 0},
        "muted_groups": ["a", "b"],
    }
    assert store.preferences_of(grace.id) == default
    assert choose(grace, **chosen.model_dump()) == chosen

    nothing = dict.fromkeys(["timezone", "digest_hour", "quiet_hours", "muted_groups"])
    assert (
        choose(ada, categories={"general": {"in_app": None, "email": None}}, **nothing) == default
    )


def test_the_operators_default_applies_to_whatever_was_not_chosen(ada, make_app):
    choose(ada, categories={"general": {"in_app": False}})
    make_app(NOTICEBAR_DEFAULT_EMAIL="weekly")

    assert (effective(ada, "general").in_app, mail(ada, "general")) == (False, "weekly")
    assert len(rows(choices)) == 1


@only_on("sqlite")
def test_a_wrong_patch_is_refused_with_its_cause(make_app):
    make_app(NOTICEBAR_REQUIRED_CATEGORIES="invitations")
    for patch, cause in [
        ({"categories": {"nope": {}}}, "there is no category 'nope'"),
        ({"categories": {"invitations": {"in_app": False}}}, "invitations is required"),
        ({"categories": {"general": {"email": "hourly"}}}, "'daily' or 'weekly'"),
        ({"timezone": "../../etc/passwd"}, "name of a time zone"),
        ({"digest_hour": 24}, "less than or equal to 23"),
        ({"quiet_hours": {"start": 7, "end": 7}}, "different hours"),
        ({"muted_groups": ["a\x00"]}, "NUL"),
        ({"muted_groups": ["a"] * 1001}, "at most 1000"),
    ]:
        with pytest.raises(ValidationError, match=cause):
            store.PreferencesPatch(**patch)


def test_turning_all_mail_off_covers_later_categories_until_one_is_turned_on(ada):
    choose(ada, categories={"general": {"email": "immediate"}, "invitations": {"in_app": False}})
    store.unsubscribe(ada.id, "email")
    assert {mail(ada, each) for each in ("general", "invitations", "new")} == {"off"}
    assert not effective(ada, "invitations").in_app

    choose(ada, categories={"general": {"email": "weekly"}})
    assert [mail(ada, each) for each in ("general", "new")] == ["weekly", "off"]


def test_a_listener_sees_the_change_inside_its_transaction(ada):
    seen = []

    def listen(connection, user_id):
        seen.append(store.profile_of(connection, user_id))

    with store.changed.connected_to(listen):
        save_profile(ada.id, email="ada@example.org", timezone="Asia/Tokyo")

    assert seen == [store.Profile(email="ada@example.org", timezone="Asia/Tokyo")]


def test_a_change_never_alters_what_is_read_or_unread(ada):
    ada.read(notify(ada.id, "message", HELLO).id)
    notify(ada.id, "message", HELLO, group_key="g")
    before = ada.notices()

    choose(ada, categories={"general": {"in_app": False, "email": "off"}}, muted_groups=["g"])
    assert (ada.notices(), ada.unread_count()) == (before, 1)

    choose(ada, categories={"general": {"in_app": True}}, muted_groups=[])
    assert (ada.notices(), ada.unread_count()) == (before, 1)


def test_with_in_app_off_a_notice_waits_for_mail_and_is_never_shown(ada, mailing_app):
    choose(ada, categories={"general": {"in_app": False}})
    assert notify(ada.id, "message", HELLO).status == "created"
    choose(ada, categories={"general": {"in_app": True}})

    assert [(row.channel, row.state) for row in rows(deliveries)] == [("email", "waiting")]
    assert ada.unread_count() == 0
    assert ada.page().select("[data-notice]") == []
    assert ada.page("/notifications").select("[data-notice]") == []


@only_on("sqlite")
def test_the_manuals_patch_is_stored_as_written(ada):
    patch = json.loads(code_blocks("docs/preferences.md", "json")[0])
    saved = choose(ada, **patch).model_dump()

    assert saved["categories"]["general"].items() >= patch.pop("categories")["general"].items()
    assert patch.items() <= saved.items()


@only_on("sqlite")
def test_with_both_channels_off_a_notice_is_muted_unless_its_category_is_required(ada, make_app):
    choose(ada, categories={"general": {"in_app": False, "email": "off"}}, muted_groups=["g"])
    assert notify(ada.id, "message", HELLO).status == "muted"

    make_app(NOTICEBAR_REQUIRED_CATEGORIES="general")
    assert notify(ada.id, "message", HELLO, group_key="g").status == "created"
    assert ada.unread_count() == 1
