import pytest

from noticebar.broadcasts import store
from tests.support.apps import html, recorded_statements
from tests.support.broadcasts import (
    announce_work,
    dismiss_first,
    edit,
    publish,
    submit,
)
from tests.support.composer import COMPOSER, form_in, listed, saved, words
from tests.support.databases import only_on

pytestmark = pytest.mark.usefixtures("clock")


def test_the_list_is_by_state_with_dismissal_counts(admin, ada, grace, clock):
    store.end(publish("Over").id)
    publish("Later", starts_at=clock.after(hours=1))
    publish("Unfinished", draft=True)
    publish("Now")
    dismiss_first(ada.client)
    dismiss_first(grace.client)

    page = admin.page(COMPOSER)

    assert listed(page) == {
        "Live": ["Now"],
        "Scheduled": ["Later"],
        "Drafts": ["Unfinished"],
        "Ended": ["Over"],
    }
    assert "2 dismissals" in words(page.select_one(".nb-listed__row"))


def test_a_long_list_is_paged_and_costs_no_more_queries(admin):
    def queries():
        admin.page(COMPOSER)
        with recorded_statements() as statements:
            admin.page(COMPOSER)
        return len(statements)

    publish("0")
    with_one = queries()
    for number in range(1, 12):
        publish(str(number))

    assert queries() == with_one
    older = admin.page(COMPOSER).select_one(".nb-listed > a")["href"]
    assert listed(admin.page(older)) == {"Live": ["1", "0"]}


@only_on("sqlite")
def test_a_duplicate_is_a_new_form_without_the_times_that_are_past(admin, clock):
    made = announce_work(clock, message="Read-only", audience="everyone")
    clock.advance(days=1)

    form = form_in(admin.page(f"{COMPOSER}/{made.id}/duplicate"))
    submit(admin.client, form)

    copy, original = store.page().broadcasts
    assert (copy.message, copy.audience, copy.state) == ("Read-only", "everyone", "live")
    assert original.state == "ended"


@only_on("sqlite")
def test_deleting_asks_first_and_again_if_it_changed_meanwhile(admin):
    made = publish()
    form = admin.page(f"{COMPOSER}/{made.id}/delete").select_one("form.nb-card")
    edit(made, title="Theirs")

    again = submit(admin.client, form)
    assert (again.status_code, saved().title) == (409, "Theirs")
    submit(admin.client, html(again).select_one("form.nb-card"))

    assert store.page().broadcasts == []
