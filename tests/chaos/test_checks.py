"""The checker can fail: each complaint that it can make is drawn from a real, damaged result."""

import ast
import inspect
from copy import copy
from dataclasses import replace

import pytest

from tests.chaos import checks
from tests.chaos.ledger import BUSY, CROWD, METER, READERS
from tests.chaos.report import report

pytestmark = pytest.mark.timeout(1200)
DAMAGES = []


def found_by(check, complaint):
    def register(damage):
        DAMAGES.append(pytest.param(damage, check, complaint, id=damage.__name__))
        return damage

    return register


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


def a_mail_that_came_once(result):
    ids = [mail.id for mail in result.mails]
    return next(mail for mail in result.mails if ids.count(mail.id) == 1)


@found_by(checks.every_fault_hit, "did not hit")
def nothing_felt_a_fault(result):
    for blow in result.blows:
        blow.felt *= blow.fault != "kill a node"


@found_by(checks.every_fault_hit, "did not hit")
def a_fault_fell_on_an_idle_site(result):
    for blow in result.blows:
        blow.in_flight *= blow.fault != "kill a node"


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


@found_by(checks.ended_sessions_get_nothing, "stayed open")
def a_socket_outlives_its_session(result):
    result.ledger.ended_sockets[0].has_closed = False


@found_by(checks.ended_sessions_get_nothing, "showed a notice")
def a_socket_gets_one_more_notice(result):
    result.ledger.ended_sockets[0].has_leaked = True


@found_by(checks.the_steady_user_is_always_answered, "was answered 503")
def a_bystander_is_refused(result):
    result.ledger.steady_requests[0].status = 503


@found_by(checks.the_steady_user_is_always_answered, "took 29 s")
def a_job_freezes_the_site(result):
    result.ledger.steady_requests[0].seconds = 29


@found_by(checks.a_refused_account_raises_the_alarm, "did not pause")
def a_refused_account_goes_unnoticed(result):
    result.ledger.refusals[0].has_paused = False


@found_by(checks.a_refused_account_raises_the_alarm, "were not told")
def a_pause_is_silent(result):
    result.ledger.refusals[0].has_told_admins = False


@found_by(checks.a_refused_account_raises_the_alarm, "still up")
def an_alarm_outlives_its_cause(result):
    result.alarms.add("alarm")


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


@found_by(checks.every_tab_equals_the_database, "no tab")
def the_tabs_are_gone(result):
    result.views.clear()


@found_by(checks.every_tab_equals_the_database, "the bell")
def a_bell_is_behind(result):
    result.views[-1].unread -= 1


@found_by(checks.every_tab_equals_the_database, "the banner")
def a_banner_is_out_of_order(result):
    result.views[-1].banner.reverse()


@found_by(checks.every_tab_equals_the_database, "the banner")
def a_banner_shows_a_wrong_count(result):
    result.views[0].banner[0][1] += 1


@found_by(checks.every_tab_equals_the_database, "the bar")
def a_bar_lacks_a_broadcast(result):
    result.views[-1].bar.pop()


@found_by(checks.every_tab_equals_the_database, "was reloaded")
def a_tab_is_reloaded(result):
    result.views[0].is_first_page = False


@found_by(checks.every_tab_equals_the_database, "is offline")
def a_tab_stays_offline(result):
    result.views[0].live = "offline"


@found_by(checks.every_notice_is_mailed_once, "notices of")
def a_notice_is_left_out_of_the_mail(result):
    a_mail_that_came_once(result).total -= 1


@found_by(checks.every_notice_is_mailed_once, "once too often")
def a_notice_is_in_two_mails(result):
    result.mails.append(replace(a_mail_that_came_once(result), id="twin"))


@found_by(checks.every_notice_is_mailed_once, "never arrived")
def a_mail_is_lost(result):
    result.mails.remove(a_mail_that_came_once(result))


@found_by(checks.every_notice_is_mailed_once, "does not know it")
def a_mail_bypasses_the_outbox(result):
    del result.outbox[result.mails[0].id]


@found_by(checks.every_notice_is_mailed_once, "more than the faults explain")
def a_mail_is_claimed_again_and_again(result):
    copies = result.workers * len(result.blows) + 1
    result.mails += [result.mails[0]] * copies


@found_by(checks.no_mail_is_stuck, "is waiting")
def a_mail_stays_in_the_outbox(result):
    result.outbox[result.mails[0].id].state = "waiting"


@found_by(checks.no_mail_is_stuck, "in no digest")
def a_notice_is_never_planned(result):
    result.unplanned.add(a_notice(result).id)


@found_by(checks.no_mail_is_stuck, "does not count as mailed")
def a_digest_is_never_closed(result):
    result.mailed.remove(a_notice(result, users=READERS).id)


@found_by(checks.no_mail_is_stuck, "still reports")
def the_outbox_does_not_recover(result):
    result.mail_trouble = "The mail server cannot be reached."


@found_by(checks.a_broken_channel_loses_nothing, "stood still")
def mail_waits_for_chat(result):
    result.ledger.chat_outages[0].has_mail_gone_on = False


@found_by(checks.a_broken_channel_loses_nothing, "never got")
def a_chat_message_is_lost(result):
    result.chat_messages = list(set(result.chat_messages))[1:]


@found_by(checks.a_broken_channel_loses_nothing, "not for them")
def a_chat_message_goes_astray(result):
    result.chat_messages.append((BUSY, result.chat_messages[0][1]))


@found_by(checks.a_broken_channel_loses_nothing, "is waiting")
def a_chat_message_stays_in_the_outbox(result):
    result.chat_outbox[0].state = "waiting"


@found_by(checks.a_broken_channel_loses_nothing, "chat messages for")
def a_chat_message_is_queued_twice(result):
    result.chat_outbox.append(result.chat_outbox[0])


@found_by(checks.insights_equal_the_log, "the insights count")
def a_line_is_counted_twice(result):
    result.insights["sent"] += 1


@found_by(checks.the_service_is_well, "answers 503")
def one_worker_stays_unwell(result):
    result.health[-1] = 503, "The background job 'queue' is failing or has stopped."


@found_by(checks.the_service_is_well, "workers are running")
def a_worker_stays_dead(result):
    result.running_workers -= 1


@found_by(checks.the_service_is_well, "is damaged")
def the_file_is_corrupt(result):
    result.corruption.append("row 7 missing from index noticebar_notices_by_id")


@found_by(checks.every_failure_was_a_503, "answered 500")
def a_request_crashes(result):
    result.ledger.surprises.append("POST /notices was answered 500")


@pytest.mark.parametrize(("damage", "check", "complaint"), DAMAGES)
def test_damage_is_found(short_run, damage, check, complaint):
    result = short_run("sqlite")
    assert list(check(result)) == []

    damage(result)

    assert complaint in " ".join(checks.violations(result)[check.__name__])
    assert f"FAILED  {check.__name__.replace('_', ' ')}" in report(result)


def test_no_complaint_of_any_check_goes_untried():
    for check in checks.CHECKS:
        tried = [each.values[2] for each in DAMAGES if each.values[1] is check]
        assert tried, check.__name__
        nodes = ast.walk(ast.parse(inspect.getsource(check)))
        assert len(set(tried)) >= sum(isinstance(node, ast.Yield) for node in nodes), check.__name__
