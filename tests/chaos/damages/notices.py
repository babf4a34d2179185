"""Stored notices, their keys, dismissals and counts."""

from copy import copy

from tests.chaos import checks
from tests.chaos.damages import found_by
from tests.chaos.ledger import BUSY, CROWD, METER, READERS


def a_notice(result, shape="Plain", users=CROWD):
    for event, notice_id in result.ledger.acknowledged.items():
        notice = result.notices[notice_id]
        if event.title.startswith(shape) and event.user_id in users and notice.state == "unread":
            return notice


def an_orders_notice(result):
    name = f"order-{min(n for n, order in result.orders.items() if order.outcome == 'queued')}"
    return next(each for each in result.notices.values() if each.group_key == name)


def a_full_meters_notice(result):
    key = f"meter-{min(number for number, reading in result.meters.items() if reading == 4)}"
    return next(
        each for each in result.notices.values() if (each.user_id, each.key) == (METER, key)
    )


def add_copy(result, notice, **changes):
    twin = result.notices["twin"] = copy(notice)
    vars(twin).update(id="twin", **changes)


def a_dismissed_notice(result):
    ids = {what for _, what in result.ledger.dismissals_acknowledged} & result.notices.keys()
    return result.notices[min(ids)]


@found_by(checks.every_event_counts_once, "its notice is gone")
def a_notice_is_lost(result):
    del result.notices[a_notice(result).id]


@found_by(checks.every_event_counts_once, "of another user")
def a_notice_reaches_the_wrong_user(result):
    a_notice(result).user_id = BUSY


@found_by(checks.every_event_counts_once, "does not lead to its notice")
def a_dedupe_key_is_forgotten(result):
    result.remembered.popitem()


@found_by(checks.every_event_counts_once, " counts ")
def a_grouped_event_counts_twice(result):
    a_notice(result, "Grouped").count += 1


@found_by(checks.every_event_counts_once, " counts ")
def a_grouped_event_does_not_count(result):
    a_notice(result, "Grouped").count -= 1


@found_by(checks.every_event_counts_once, "payload of none")
def a_payload_is_another_events(result):
    a_notice(result).data = a_notice(result, "Keyed").data


@found_by(checks.repeats_change_nothing, "was sent again")
def a_repeat_is_taken_for_news(result):
    event, (_, notice_id) = result.ledger.repeated.popitem()
    result.ledger.repeated[event] = "collapsed", notice_id


@found_by(checks.repeats_change_nothing, "2 notices with the key")
def a_key_is_held_twice(result):
    add_copy(result, a_notice(result, "Keyed"))


@found_by(checks.nothing_unsent_is_stored, "accounts for twin")
def a_retry_makes_a_second_notice(result):
    add_copy(result, a_notice(result))


@found_by(checks.nothing_unsent_is_stored, "was never sent")
def an_unsent_event_is_remembered(result):
    result.remembered[BUSY, "unsent"] = a_notice(result).id


@found_by(checks.notices_commit_with_their_orders, "committed, but is gone")
def a_committed_order_is_lost(result):
    del result.orders[min(result.ledger.committed)]


@found_by(checks.notices_commit_with_their_orders, "never committed, but is there")
def an_abandoned_order_is_committed(result):
    result.orders[min(result.ledger.abandoned)] = result.orders[min(result.orders)]


@found_by(checks.notices_commit_with_their_orders, "0 times, not 1")
def an_orders_notice_is_lost(result):
    del result.notices[an_orders_notice(result).id]


@found_by(checks.notices_commit_with_their_orders, "2 times, not 1")
def a_queued_command_is_applied_twice(result):
    an_orders_notice(result).count += 1


@found_by(checks.notices_commit_with_their_orders, "1 times, not 0")
def a_notice_outlives_a_rollback(result):
    add_copy(result, an_orders_notice(result), group_key=f"order-{min(result.ledger.abandoned)}")


@found_by(checks.notices_commit_with_their_orders, "stuck in the queue")
def a_command_stays_queued(result):
    result.queued_commands += 1


@found_by(checks.the_last_rewrite_wins, "says 'Reading 3'")
def an_earlier_rewrite_lands_last(result):
    a_full_meters_notice(result).data = '{"title": "Reading 3"}'


@found_by(checks.the_last_rewrite_wins, "says None")
def every_rewrite_of_a_key_is_lost(result):
    del result.notices[a_full_meters_notice(result).id]


@found_by(checks.expired_notices_are_purged, "still stored")
def an_expired_notice_stays(result):
    add_copy(result, a_notice(result), expires_at="yesterday")


@found_by(checks.every_dismissal_holds, "it is back")
def a_dismissed_notice_comes_back(result):
    a_dismissed_notice(result).state = "unread"


@found_by(checks.every_dismissal_holds, "it is back")
def dismissed_broadcasts_come_back(result):
    result.broadcast_dismissals.clear()


@found_by(checks.every_dismissal_holds, "never dismissed")
def a_notice_is_dismissed_unasked(result):
    a_notice(result, users=READERS).state = "dismissed"


@found_by(checks.every_dismissal_holds, "has its payload")
def a_dismissal_keeps_the_payload(result):
    a_dismissed_notice(result).data = a_notice(result).data


@found_by(checks.counters_equal_rows, "counter says")
def a_counter_drifts(result):
    result.counters[BUSY] += 1


@found_by(checks.counters_equal_rows, "counter says 0")
def a_counter_is_lost(result):
    del result.counters[BUSY]


@found_by(checks.insights_equal_the_log, "the insights count")
def a_line_is_counted_twice(result):
    result.insights["sent"] += 1
