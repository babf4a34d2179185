from datetime import UTC, datetime

import pytest

from noticebar.broadcasts import store
from tests.support.apps import html
from tests.support.broadcasts import (
    announce_work,
    bar_of,
    dismiss_first,
    edit,
    fields_of,
    publish,
    submit,
    titles_in_bar,
)
from tests.support.composer import (
    COMPOSER,
    TODAY,
    form_for,
    form_in,
    saved,
    words,
)
from tests.support.databases import only_on
from tests.support.mail import save_profile

pytestmark = pytest.mark.usefixtures("clock")


@only_on("sqlite")
def test_an_edit_that_nobody_would_see_gets_the_error_that_a_new_one_gets(admin, clock):
    made = announce_work(clock)
    clock.advance(hours=2)
    over = {"work_starts_at": f"{TODAY}12:30", "work_ends_at": f"{TODAY}13:00"}

    for typed in (over, {"ends_at": f"{TODAY}13:00"}):
        response = submit(admin.client, form_for(admin, made), **typed)
        assert "is in the past" in words(html(response).select_one(".nb-error"))
        assert saved() == made


@only_on("sqlite")
def test_one_that_has_ended_is_not_said_to_be_shown_again(admin):
    submit(admin.client, form_for(admin, store.end(publish().id)), show_again="y")

    assert words(admin.page(COMPOSER).select_one(".nb-alert")) == "“Upgrade” has ended."


def test_rewording_moves_no_time_and_returns_it_to_nobody(admin, ada, clock):
    save_profile(admin.id, timezone="Europe/Berlin")
    clock.now = datetime(2031, 10, 25, 22, 30, 41, 5, tzinfo=UTC)
    made = announce_work(clock)
    dismiss_first(ada.client)
    clock.advance(minutes=5)

    submit(admin.client, form_for(admin, made), title="Reworded")

    assert (saved().title, saved().starts_at) == ("Reworded", made.starts_at)
    assert (saved().work_starts_at, saved().gone_at) == (made.work_starts_at, made.gone_at)
    assert bar_of(ada.client) == []


@only_on("sqlite")
def test_moving_the_work_preselects_show_again_which_can_be_unticked(admin, ada, clock):
    made = announce_work(clock)
    dismiss_first(ada.client)

    previewed = submit(
        admin.client, form_for(admin, made), work_ends_at=f"{TODAY}17:00", action="preview"
    )
    form = form_in(html(previewed))
    assert "show_again" in fields_of(form)
    assert saved() == made
    submit(admin.client, form, show_again=None)
    assert (saved().work_ends_at.hour, bar_of(ada.client)) == (17, [])

    submit(admin.client, form_for(admin, made), work_ends_at=f"{TODAY}18:00")
    assert titles_in_bar(ada.client) == ["Upgrade"]


def test_the_second_admin_sees_what_changed_and_loses_nothing(admin):
    made = publish(message="Old")
    form = form_for(admin, made)
    theirs = edit(made, title="Theirs", audience="admins")

    response = submit(admin.client, form, title="Mine", message="New")

    assert (response.status_code, saved()) == (409, theirs)
    assert words(html(response).select_one(".nb-conflict dl")) == (
        "Title Upgrade to Theirs Yours would replace this Audience Signed-in users to Admins only"
    )
    submit(admin.client, form_in(html(response)))
    assert (saved().title, saved().message, saved().audience) == ("Mine", "New", "admins")


@only_on("sqlite")
@pytest.mark.parametrize("level", ["warning", "maintenance"])
def test_moved_work_is_kept_when_another_admin_took_its_window_away(admin, clock, level):
    made = announce_work(clock)
    form = form_for(admin, made)
    edit(made, level=level, work_starts_at=None, work_ends_at=None)

    page = html(submit(admin.client, form, work_ends_at=f"{TODAY}18:00"))
    submit(admin.client, form_in(page))

    assert "15:00 to None Yours would replace this" in words(page.select_one(".nb-conflict"))
    assert (saved().level, saved().work_starts_at) == ("maintenance", made.work_starts_at)
    assert saved().work_ends_at == clock.after(hours=6)


def test_saving_over_another_admins_end_now_does_not_bring_it_back(admin):
    made = publish()
    form = form_for(admin, made)
    store.end(made.id)

    submit(admin.client, form_in(html(submit(admin.client, form, title="Mine"))))

    assert (saved().title, saved().state) == ("Mine", "ended")


def test_an_edit_that_is_sent_twice_is_no_conflict(admin):
    form = form_for(admin, publish())

    answers = [submit(admin.client, form, title="New", show_again="y") for _ in range(2)]

    assert [answer.status_code for answer in answers] == [303, 303]
    assert saved().generation == 1


def test_an_edit_of_a_deleted_broadcast_can_be_published_anew(admin):
    made = publish()
    form = form_for(admin, made)
    store.delete(made.id)

    response = submit(admin.client, form, title="Mine")
    assert response.status_code == 409
    submit(admin.client, form_in(html(response)))

    assert saved().title == "Mine"
