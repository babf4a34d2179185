from datetime import datetime

import pytest
import sqlalchemy as sa
from pydantic import ValidationError

from noticebar.broadcasts import store
from noticebar.broadcasts.models import Dismissal
from noticebar.broadcasts.store import NewBroadcast, State
from noticebar.core.runtime import runtime
from noticebar.db import feed
from noticebar.db.tables import metadata
from noticebar.preferences import availability
from noticebar.preferences.models import profiles
from tests.support.apps import Person, recorded_statements, rows
from tests.support.broadcasts import announce_work, dismiss_first, edit, publish, titles_in_bar


def row_counts():
    with runtime().database.read() as connection:
        return {
            name: connection.scalar(sa.select(sa.func.count()).select_from(table))
            for name, table in metadata.tables.items()
        }


def test_by_default_it_is_dismissible_info_for_users_and_starts_now(app, clock):
    made = publish()

    assert (made.level, made.audience, made.dismissible) == ("info", "users", True)
    assert (made.state, made.starts_at, made.ends_at) == ("live", clock.now, None)


def test_publishing_to_100_000_users_writes_one_row(app):
    numbers = sa.select(sa.literal(1).label("n")).cte(recursive=True)
    numbers = numbers.union_all(sa.select(numbers.c.n + 1).where(numbers.c.n < 100_000))
    with runtime().database.write() as connection:
        ids = sa.select(sa.cast(numbers.c.n, sa.Text))
        connection.execute(profiles.insert().from_select(["user_id"], ids))
    # Otherwise the process's first write would also say which channels it has.
    availability.announce()
    before = row_counts()

    with recorded_statements() as statements:
        publish()

    assert before[profiles.name] == 100_000
    assert titles_in_bar(Person(app, "100000").client) == ["Upgrade"]
    assert row_counts() == before | {"noticebar_broadcasts": 1}
    assert not any(profiles.name in statement for statement, _ in statements)


def test_it_goes_from_draft_to_scheduled_to_live_to_ended(app, clock):
    made = publish(draft=True, starts_at=clock.after(hours=1), ends_at=clock.after(hours=2))
    states = [made.state, edit(made, draft=False).state]
    for _ in range(2):
        clock.advance(hours=1)
        states.append(store.get(made.id).state)

    assert states == ["draft", "scheduled", "live", "ended"]


def test_a_draft_with_no_start_starts_when_it_is_published(app, clock):
    made = publish(draft=True)
    clock.advance(days=1)

    assert edit(made, draft=False).starts_at == clock.now


@pytest.mark.parametrize("hours_until_start", [0, 5])
def test_one_that_was_ended_early_can_still_be_reworded(app, clock, hours_until_start):
    ended = store.end(publish(starts_at=clock.after(hours=hours_until_start)).id)
    clock.advance(hours=6)

    assert store.end(ended.id) == ended
    assert edit(ended, title="Called off").state == "ended"


def test_an_edit_changes_only_what_it_names_and_null_clears_a_time(app, clock):
    made = publish(message="Soon", audience="admins", ends_at=clock.after(hours=1))
    clock.advance(minutes=1)

    edited = edit(made, ends_at=None)

    assert (edited.message, edited.audience, edited.ends_at) == ("Soon", "admins", None)
    assert edited.starts_at == made.starts_at


def test_an_edit_or_deletion_of_an_older_version_is_refused(app):
    made = publish()
    theirs = edit(made, title="Theirs", version=made.version)

    with pytest.raises(store.Conflict) as conflict:
        edit(made, title="Mine", version=made.version)
    with pytest.raises(store.Conflict):
        store.delete(made.id, version=made.version)
    assert conflict.value.current == theirs == store.get(made.id)


def test_deleting_it_takes_its_dismissals(ada):
    made = publish()
    dismiss_first(ada.client)

    store.delete(made.id)

    assert rows(Dismissal) == []
    with pytest.raises(store.NoSuchBroadcast):
        store.get(made.id)


def test_every_write_moves_the_feed(app):
    def version():
        return next(row.version for row in rows(feed.feed) if row.topic == feed.BROADCASTS)

    versions = [version()]
    made = publish()
    versions.append(version())
    for write in (lambda _: edit(made, title="New"), store.end, store.delete):
        write(made.id)
        versions.append(version())

    assert versions == sorted(set(versions))


def test_paging_stays_right_while_broadcasts_arrive(app, clock):
    for number in range(5):
        publish(str(number), draft=number == 2)

    first = store.page(state=State.LIVE, size=2)
    publish("late")
    second = store.page(state=State.LIVE, size=2, before=first.next)

    assert [each.title for each in first.broadcasts + second.broadcasts] == ["4", "3", "1", "0"]
    assert second.next is None


def test_times_that_do_not_go_together_name_the_field_to_change(app, clock):
    one, two, past = clock.after(hours=1), clock.after(hours=2), clock.after(hours=-1)
    for fields, message in [
        ({"starts_at": two, "ends_at": one}, "ends_at is before starts_at"),
        ({"starts_at": one, "ends_at": one}, "ends_at is the same as starts_at"),
        ({"ends_at": past}, "ends_at is in the past"),
        ({"work_starts_at": one}, "work_ends_at is needed"),
        ({"work_ends_at": one, "level": "maintenance"}, "work_starts_at is needed"),
        ({"work_starts_at": two, "work_ends_at": one}, "work_ends_at is before work_starts_at"),
        ({"work_starts_at": past, "work_ends_at": one, "starts_at": two}, "work_ends_at is before"),
        (
            {"work_starts_at": one, "work_ends_at": two, "level": "info"},
            "level must be maintenance",
        ),
    ]:
        with pytest.raises(store.InvalidBroadcast, match=message) as refusal:
            publish(**fields)
        assert refusal.value.field == message.split()[0]
    assert store.page().broadcasts == []


def test_a_window_of_work_implies_maintenance(app, clock):
    assert announce_work(clock).level == "maintenance"


@pytest.mark.parametrize(
    "wrong",
    [
        {"title": " \n"},
        {"title": "x" * 201},
        {"title": "a\x00"},
        {"message": "x" * 2001},
        {"message": "\ud800"},
        {"level": "error"},
        {"audience": "friends"},
        {"starts_at": datetime.fromisoformat("2031-03-04T12:00")},
        {"ends_at": "9999-12-31T23:59:59-12:00"},
    ],
    ids=lambda wrong: next(iter(wrong)),
)
def test_a_wrong_field_is_named(wrong):
    with pytest.raises(ValidationError) as refusal:
        NewBroadcast(**{"title": "Upgrade"} | wrong)

    assert [problem["loc"] for problem in refusal.value.errors()] == [tuple(wrong)]


def test_untidy_input_is_the_same_as_clean_input():
    untidy = NewBroadcast(title="\ufeff Upgrade ", message="a\r\n" * 1000, level=" Warning")

    assert untidy == NewBroadcast(title="Upgrade", message="\n".join("a" * 1000), level="warning")
