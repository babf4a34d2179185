"""What must hold after the faults. Each check yields a sentence for each thing that is wrong."""

import json
from collections import Counter, defaultdict

from tests.chaos.host_process import METER_PREFIX, ORDER_PREFIX
from tests.chaos.ledger import CHATTER, METER, READERS, STEADY

_BANNER_PLACES, _BAR_PLACES = 3, 12
# Far beyond a slow machine: this is to catch a worker that is frozen.
_LONGEST_ANSWER_SECONDS = 15


def every_fault_hit(result):
    hits = Counter(blow.fault for blow in result.blows if blow.has_hit)
    for fault in Counter(result.planned) - hits:
        yield f"{fault!r} did not hit work that was under way"


def every_event_counts_once(result):
    events_of = defaultdict(list)
    for event, notice_id in result.ledger.acknowledged.items():
        events_of[notice_id].append(event)
        notice = result.notices.get(notice_id)
        if notice is None:
            yield f"{event.name} was acknowledged, but its notice is gone"
        elif _address(notice) != _address(event):
            yield f"{event.name} is in a notice of another user, key or group"
        if result.remembered.get((event.user_id, event.name)) != notice_id:
            yield f"the dedupe key {event.name} does not lead to its notice"
    for notice_id, events in events_of.items():
        if notice := result.notices.get(notice_id):
            if notice.count != (1 if notice.key else len(events)):
                yield f"{notice_id} counts {notice.count} for {len(events)} events"
            if notice.data and _title(notice) not in {event.title for event in events}:
                yield f"{notice_id} has the payload of none of its events"


def repeats_change_nothing(result):
    for event, answer in result.ledger.repeated.items():
        if answer != ("duplicate", result.ledger.acknowledged[event]):
            yield f"{event.name} was sent again, and answered {answer}"
    holders = Counter((each.user_id, each.key) for each in result.notices.values() if each.key)
    for (user_id, key), count in holders.items():
        if count > 1:
            yield f"{user_id} has {count} notices with the key {key}"


def nothing_unsent_is_stored(result):
    acknowledged = result.ledger.acknowledged
    for notice_id in result.notices.keys() - acknowledged.values():
        notice = result.notices[notice_id]
        if not (_is_an_order(notice) or notice.user_id in (METER, STEADY) or notice.expires_at):
            yield f"no acknowledged event accounts for {notice_id}"
    for _, name in result.remembered.keys() - {(each.user_id, each.name) for each in acknowledged}:
        yield f"the dedupe key {name} was never sent"


def notices_commit_with_their_orders(result):
    for number in result.ledger.committed - result.orders.keys():
        yield f"order {number} was committed, but is gone"
    for number in result.ledger.abandoned & result.orders.keys():
        yield f"order {number} was never committed, but is there"
    owed = Counter(
        (order.user_id, f"{ORDER_PREFIX}{number}")
        for number, order in result.orders.items()
        if order.outcome != "failed"
    )
    told = Counter()
    for notice in filter(_is_an_order, result.notices.values()):
        told[notice.user_id, notice.group_key] += notice.count
    for order in owed.keys() | told.keys():
        if told[order] != owed[order]:
            yield f"{order[1]} is counted {told[order]} times, not {owed[order]}"
    if result.queued_commands:
        yield f"{result.queued_commands} commands are stuck in the queue"


def the_last_rewrite_wins(result):
    shown = {each.key: _title(each) for each in result.notices.values() if each.user_id == METER}
    for number, reading in result.meters.items():
        title = shown.get(f"{METER_PREFIX}{number}")
        if title != (f"Reading {reading}" if reading else None):
            yield f"meter {number} reads {reading}, but its notice says {title!r}"


def expired_notices_are_purged(result):
    if left := sum(bool(each.expires_at) for each in result.notices.values()):
        yield f"{left} expired notices are still stored"


def ended_sessions_get_nothing(result):
    for socket in result.ledger.ended_sockets:
        if not socket.has_closed:
            yield "a socket stayed open after its session signed out"
        if socket.has_leaked:
            yield "a socket showed a notice that was sent after its session signed out"


def the_steady_user_is_always_answered(result):
    for request in result.ledger.steady_requests:
        if not request.has_succeeded:
            yield f"{request.what} was answered {request.status} during {request.during!r}"
        if request.seconds > _LONGEST_ANSWER_SECONDS:
            yield f"{request.what} took {request.seconds:.0f} s during {request.during!r}"


def a_refused_account_raises_the_alarm(result):
    for refusal in result.ledger.refusals:
        if not refusal.has_paused:
            yield f"the outbox did not pause at {refusal.answer!r}"
        if not refusal.has_told_admins:
            yield f"the admins were not told of {refusal.answer!r}"
    if result.alarms:
        yield "the admins' alarm is still up"


def every_dismissal_holds(result):
    gone = [each for each in result.notices.values() if each.state != "unread"]
    dismissed = {(each.user_id, each.id) for each in gone} | result.broadcast_dismissals
    for user_id, what in result.ledger.dismissals_acknowledged - dismissed:
        yield f"{user_id} dismissed {what}, and it is back"
    for user_id, what in dismissed - result.ledger.dismissals_asked:
        yield f"{user_id} never dismissed {what}, but it is gone"
    for notice in gone:
        if notice.data is not None:
            yield f"{notice.id} was dismissed, but has its payload"


def counters_equal_rows(result):
    unread = _unread_by_user(result)
    for user_id in unread.keys() | result.counters.keys():
        if (counted := result.counters.get(user_id, 0)) != len(unread[user_id]):
            yield f"{user_id}'s counter says {counted} for {len(unread[user_id])} unread notices"


def every_tab_equals_the_database(result):
    unread = _unread_by_user(result)
    if not result.views:
        yield "no tab was open"
    for view in result.views:
        user_id = view.user_id
        theirs = sorted(unread[user_id], key=lambda each: (-each.priority, -each.version))
        dismissed = {what for whose, what in result.broadcast_dismissals if whose == user_id}
        announced = [each for each in result.broadcasts if each not in dismissed]
        for part, shown, stored in [
            ("bell", view.unread, len(theirs)),
            ("banner", view.banner, [[each.id, each.count] for each in theirs[:_BANNER_PLACES]]),
            ("bar", view.bar, announced[:_BAR_PLACES]),
        ]:
            if shown != stored:
                yield f"the {part} in a tab of {user_id} shows {shown}, not {stored}"
        if not view.is_first_page:
            yield f"a tab of {user_id} was reloaded"
        if view.live == "offline":
            yield f"a tab of {user_id} is offline"


def every_notice_is_mailed_once(result):
    # A mail that is sent again is written again, and may have grown.
    mails = {mail.id: mail for mail in sorted(result.mails, key=lambda mail: mail.total)}
    unread = _unread_by_user(result)
    for user_id in READERS:
        theirs = [mail for mail in mails.values() if mail.user_id == user_id]
        if (mailed := sum(mail.total for mail in theirs)) != len(unread[user_id]):
            yield f"{user_id} was mailed {mailed} notices of {len(unread[user_id])}"
        listed = Counter(title for mail in theirs for title in mail.titles)
        for title in listed - Counter(map(_title, unread[user_id])):
            yield f"{user_id} was mailed {title!r} once too often"
    copies = Counter(mail.id for mail in result.mails)
    for mail_id in copies.keys() | result.outbox.keys():
        entry = result.outbox.get(mail_id)
        if entry and entry.state == "sent" and not copies[mail_id]:
            yield f"the mail {mail_id} counts as sent, but never arrived"
        if not entry:
            yield f"the mail {mail_id} arrived, but the outbox does not know it"
    # A worker has one mail on its way at a time, and only a fault can leave that one in doubt.
    if (extra := len(result.mails) - len(mails)) > result.workers * len(result.blows):
        yield f"{extra} second copies are more than the faults explain"


def no_mail_is_stuck(result):
    for mail in result.outbox.values():
        if mail.state != "sent":
            yield f"the mail {mail.id} is {mail.state}"
    for notice in result.notices.values():
        if notice.id in result.unplanned:
            yield f"{notice.id} is in no digest"
        elif notice.user_id in READERS and notice.id not in result.mailed:
            yield f"{notice.id} does not count as mailed"
    if result.mail_trouble:
        yield f"the outbox still reports: {result.mail_trouble}"


def a_broken_channel_loses_nothing(result):
    for outage in result.ledger.chat_outages:
        if not outage.has_mail_gone_on:
            yield f"mail stood still while chat was made to {outage.trouble}"
    events = [each for each in result.ledger.acknowledged if each.user_id.startswith(CHATTER)]
    owed = {(each.user_id, each.title) for each in events}
    for user_id, title in owed - set(result.chat_messages):
        yield f"{user_id} never got {title!r} by chat"
    for address, title in set(result.chat_messages) - owed:
        yield f"{address} got {title!r}, which was not for them"
    for message in result.chat_outbox:
        if message.state != "sent":
            yield f"the chat message {message.id} is {message.state}"
    if len(result.chat_outbox) > len(owed):
        yield f"the outbox has {len(result.chat_outbox)} chat messages for {len(owed)} notices"


def insights_equal_the_log(result):
    logged = result.logged
    sent = logged["created"] + logged["collapsed"] + logged["replaced"]
    for figure, lines in {"sent": sent, "dismissed": logged["dismissed"]}.items():
        if result.insights[figure] != lines:
            yield f"the insights count {result.insights[figure]} {figure} for {lines} lines"


def the_service_is_well(result):
    for status, text in set(result.health):
        if status != 200:
            yield f"/healthz answers {status}: {text}"
    if result.running_workers != result.workers:
        yield f"{result.running_workers} workers are running, not {result.workers}"
    for finding in result.corruption:
        yield f"the database file is damaged: {finding}"


def every_failure_was_a_503(result):
    yield from result.ledger.surprises


CHECKS = [
    every_fault_hit,
    every_event_counts_once,
    repeats_change_nothing,
    nothing_unsent_is_stored,
    notices_commit_with_their_orders,
    the_last_rewrite_wins,
    expired_notices_are_purged,
    every_dismissal_holds,
    counters_equal_rows,
    every_tab_equals_the_database,
    ended_sessions_get_nothing,
    every_notice_is_mailed_once,
    no_mail_is_stuck,
    a_refused_account_raises_the_alarm,
    a_broken_channel_loses_nothing,
    insights_equal_the_log,
    the_steady_user_is_always_answered,
    the_service_is_well,
    every_failure_was_a_503,
]


def violations(result):
    """What is wrong, by the name of the check that found it."""
    return {check.__name__: found for check in CHECKS if (found := list(check(result)))}


def _address(notice_or_event):
    return notice_or_event.user_id, notice_or_event.key, notice_or_event.group_key


def _title(notice):
    return json.loads(notice.data)["title"]


def _is_an_order(notice):
    return (notice.group_key or "").startswith(ORDER_PREFIX)


def _unread_by_user(result):
    unread = defaultdict(list)
    for notice in result.notices.values():
        if notice.state == "unread":
            unread[notice.user_id].append(notice)
    return unread
