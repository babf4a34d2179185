from noticebar import mark_read, notify, notify_many, resolve, retract
from noticebar.notices import inbox
from noticebar.notices.models import notices
from tests.support.apps import HELLO, rows


def send(person, title="Hello", **options):
    return notify(person.id, "message", {"title": title}, **options)


def test_a_notice_is_stored_whole_for_its_user_alone(ada, grace):
    data = {"title": "Zoë 🦉", "z": [1, 2.5, None, 10**40], "a": {"nul": "\x00"}}
    outcome = notify(ada.id, "message", data)

    (notice,) = ada.unread()
    assert (outcome.status, outcome.id) == ("created", notice.id)
    assert list(notice.data.items()) == list(data.items())
    assert grace.unread() == []


def test_a_key_is_told_once_even_after_reading(ada):
    first = send(ada, key="welcome")
    ada.read(first.id)

    assert send(ada, key="welcome")[:2] == ("duplicate", first.id)
    assert ada.unread() == []


def test_a_dismissed_notice_still_holds_its_key_but_not_its_payload(ada):
    ada.dismiss(send(ada, key="welcome").id)

    assert send(ada, key="welcome").status == "duplicate"
    assert ada.notices() == []
    assert [row.data for row in rows(notices)] == [None]


def test_keys_are_per_user_and_compared_exactly(ada, grace):
    sent = [send(ada, key="k"), send(grace, key="k"), send(ada, key="K"), send(ada, key="k ")]

    assert {outcome.status for outcome in sent} == {"created"}


def test_force_rewrites_the_one_row_and_makes_it_unread(ada):
    first = send(ada, key="k")
    ada.dismiss(first.id)

    assert send(ada, "Again", key="k", force=True)[:2] == ("replaced", first.id)
    assert [notice.data["title"] for notice in ada.unread()] == ["Again"]


def test_an_expired_notice_is_absent_before_any_purge(ada, clock):
    first = send(ada, key="k", expires_at=clock.after(hours=1))
    clock.advance(hours=1)

    assert (ada.notices(), ada.unread_count()) == ([], 0)
    assert retract("k", user_id=ada.id) == 0
    again = send(ada, key="k")
    assert again.status == "created"
    assert again.id != first.id


def test_a_dedupe_key_outlives_its_notice_and_ignores_force(ada, clock):
    send(ada, key="k", dedupe_key="event")
    retract("k", user_id=ada.id)
    clock.advance(days=89)

    assert send(ada, key="k", dedupe_key="event", force=True).status == "duplicate"
    clock.advance(days=1)
    assert send(ada, key="k", dedupe_key="event").status == "created"


def test_the_retry_of_a_collapsed_event_does_not_count_twice(ada):
    first = send(ada, group_key="g", dedupe_key="1")
    send(ada, group_key="g", dedupe_key="2")

    assert send(ada, group_key="g", dedupe_key="2")[:2] == ("duplicate", first.id)
    assert [notice.count for notice in ada.unread()] == [2]


def test_a_burst_is_one_notice_on_top_with_its_five_latest_payloads(ada):
    send(ada, "0", group_key="g")
    send(ada, "Other")
    statuses = {send(ada, str(number), group_key="g").status for number in range(1, 40)}

    burst, _other = ada.unread()
    assert (statuses, burst.count, burst.data["title"]) == ({"collapsed"}, 40, "39")
    assert [data["title"] for _, data in burst.earlier] == ["38", "37", "36", "35"]
    assert ada.unread_count() == 2


def test_the_window_runs_from_the_last_event(ada, clock):
    statuses = []
    for hours in (0, 23, 23, 24):
        clock.advance(hours=hours)
        statuses.append(send(ada, group_key="g").status)

    assert statuses == ["created", "collapsed", "collapsed", "created"]


def test_a_group_is_of_one_kind(ada):
    send(ada, group_key="g")

    assert (
        notify(
            ada.id, "notification_dropbox_unlinked_due_to_lapsed_reconfirmation", group_key="g"
        ).status
        == "created"
    )


def test_a_collapsed_notice_takes_the_later_expiry_and_none_means_never(ada, clock):
    send(ada, group_key="g", expires_at=clock.after(hours=2))
    send(ada, group_key="g", expires_at=clock.after(hours=1))
    assert ada.unread()[0].expires_at == clock.after(hours=2)

    send(ada, group_key="g")
    send(ada, group_key="g", expires_at=clock.after(hours=1))
    assert ada.unread()[0].expires_at is None


def test_reading_closes_a_group_for_good(ada):
    first = send(ada, group_key="g")
    assert mark_read(ada.id, group_key="g") == 1
    inbox.mark_unread(ada.id, first.id)

    assert send(ada, group_key="g").status == "created"


def test_resolving_settles_a_notice_and_frees_its_key_dismissed_or_not(ada, grace):
    send(ada, key="unlinked")
    grace.dismiss(send(grace, key="unlinked").id)

    assert resolve("unlinked", all_users=True) == 2
    assert [notice.state for notice in ada.notices()] == ["resolved"]
    assert grace.notices() == []
    assert {send(person, key="unlinked").status for person in (ada, grace)} == {"created"}


def test_dismissing_a_resolved_notice_leaves_the_key_to_its_new_holder(ada):
    old = send(ada, key="k")
    resolve("k", user_id=ada.id)
    new = send(ada, key="k")

    assert ada.dismiss(old.id)
    assert [notice.id for notice in ada.notices()] == [new.id]


def test_retracting_deletes_only_the_unread(ada, grace):
    send(ada, key="k")
    grace.read(send(grace, key="k").id)

    assert retract("k", all_users=True) == 1
    assert (len(ada.notices()), len(grace.notices())) == (0, 1)


def test_many_users_each_get_their_own_outcome_in_the_order_given(ada, grace):
    send(grace, key="k")

    outcomes = notify_many([7, grace.id, ada.id, "7"], "message", HELLO, key="k")

    assert [each.status for each in outcomes] == ["created", "duplicate", "created", "created"]
    assert len(rows(notices)) == 3
