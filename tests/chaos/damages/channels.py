"""Mail and chat."""

from dataclasses import replace

from tests.chaos import checks
from tests.chaos.damages import found_by
from tests.chaos.damages.notices import a_notice
from tests.chaos.ledger import BUSY, READERS


def a_mail_that_came_once(result):
    ids = [mail.id for mail in result.mails]
    # A run that spans the hour of the daily digests also mails other users.
    return next(m for m in result.mails if m.user_id in READERS and ids.count(m.id) == 1)


@found_by(checks.a_refused_account_raises_the_alarm, "did not pause")
def a_refused_account_goes_unnoticed(result):
    result.ledger.refusals[0].has_paused = False


@found_by(checks.a_refused_account_raises_the_alarm, "were not told")
def a_pause_is_silent(result):
    result.ledger.refusals[0].has_told_admins = False


@found_by(checks.a_refused_account_raises_the_alarm, "still up")
def an_alarm_outlives_its_cause(result):
    result.alarms.add("alarm")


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
