"""The delivery log in words."""

from typing import NamedTuple

from noticebar.core.translation import N_, _
from noticebar.notices.history_search import Entry


class Explanation(NamedTuple):
    label: str
    level: str
    sentence: str


# Each outcome's label, level and sentence.
OUTCOMES = {
    "created": (N_("Created"), "info", N_("A new notice was stored.")),
    "collapsed": (N_("Collapsed"), "info", N_("It joined an unread notice of its group.")),
    "replaced": (N_("Replaced"), "info", N_("It was forced, and rewrote the notice with its key.")),
    "duplicate": (N_("Duplicate"), "neutral", N_("Nothing changed.")),
    "muted": (N_("Muted"), "warning", N_("No notice was stored.")),
    "invalid": (N_("Invalid"), "error", N_("No notice was stored, since the call was wrong.")),
    "set_aside": (
        N_("Set aside"),
        "error",
        N_("It kept failing, and waits for “noticebar queue --retry”."),
    ),
    "scheduled": (N_("Scheduled"), "info", N_("It waits for the time that its producer chose.")),
    "cancelled": (N_("Cancelled"), "neutral", N_("Its producer took it back before it was due.")),
    "read": (N_("Read"), "success", N_("It was marked as read.")),
    "followed": (N_("Followed"), "success", N_("The user followed its link or button.")),
    "unread": (N_("Unread"), "info", N_("The user marked it as unread.")),
    "snoozed": (N_("Snoozed"), "neutral", N_("The user snoozed it, which also holds its mail.")),
    "woken": (N_("Woken"), "info", N_("The user ended its snooze early.")),
    "imported": (N_("Imported"), "info", N_("It came in an import, so it is never mailed.")),
    "dismissed": (N_("Dismissed"), "neutral", N_("The user dismissed it.")),
    "restored": (N_("Restored"), "info", N_("The user undid its dismissal.")),
    "resolved": (N_("Resolved"), "success", N_("Its producer said that the condition is over.")),
    "retracted": (N_("Retracted"), "neutral", N_("Its producer took it back while it was unread.")),
    "actor_retracted": (
        N_("Retracted"),
        "neutral",
        N_("Its producer took back one person's events."),
    ),
    "expired": (N_("Expired"), "neutral", N_("It reached its expiry time, and was deleted.")),
    "mailed": (N_("Mailed"), "success", N_("The mail server took it.")),
    "not_mailed": (N_("Not mailed"), "neutral", N_("It was left out.")),
    "mail_deferred": (N_("Deferred"), "warning", N_("The outbox will try again.")),
    "mail_refused": (N_("Refused"), "error", N_("The mail server refused it.")),
    "mail_failed": (N_("Failed"), "error", N_("After three days of attempts, the outbox gave up.")),
    "sent": (N_("Sent"), "success", N_("It was sent.")),
    "not_sent": (N_("Not sent"), "neutral", N_("It was left out.")),
    "send_refused": (N_("Refused"), "error", N_("The service refused it.")),
}
OUTCOMES |= {"send_deferred": OUTCOMES["mail_deferred"], "send_failed": OUTCOMES["mail_failed"]}

_WITH_A_REASON = {
    # Translators: in these, the reason is translated on its own. Put it after a colon or a dash.
    "created": N_("A new notice was stored; %(reason)s."),
    "collapsed": N_("It joined an unread notice of its group; %(reason)s."),
    "replaced": N_("It was forced, and rewrote the notice with its key; %(reason)s."),
    # Translators: the reason is translated on its own, as a main clause. Put it after a colon.
    "duplicate": N_("Nothing changed, because %(reason)s."),
    # Translators: the reason is translated on its own, as a main clause. Put it after a colon.
    "muted": N_("No notice was stored, because %(reason)s."),
    "invalid": N_("No notice was stored, since the call was wrong: %(reason)s."),
    "set_aside": N_("It kept failing, and waits for “noticebar queue --retry”: %(reason)s."),
    "imported": N_("It came in an import, so it is never mailed: %(reason)s."),
    # Translators: the reason is such as "in the daily digest 1f0c".
    "mailed": N_("The mail server took it, %(reason)s."),
    # Translators: the reason is translated on its own, as a main clause. Put it after a colon.
    "not_mailed": N_("It was left out, because %(reason)s."),
    # Translators: the reason is such as "the daily digest 1f0c: 451 Later". Put it after a dash.
    "mail_deferred": N_("The outbox will try again with %(reason)s."),
    # Translators: the reason is such as "the daily digest 1f0c: 550 No". Put it after a dash.
    "mail_refused": N_("The mail server refused %(reason)s."),
    # Translators: the reason is such as "the daily digest 1f0c: 451 Later". Put it after a dash.
    "mail_failed": N_("After three days of attempts, the outbox gave up on %(reason)s."),
    # Translators: the reason is such as "in the message 1f0c".
    "sent": N_("It was sent, %(reason)s."),
    # Translators: the reason is such as "the message 1f0c: HTTP 410". Put it after a dash.
    "send_refused": N_("The service refused %(reason)s."),
}
_WITH_A_REASON |= {
    "not_sent": _WITH_A_REASON["not_mailed"],
    "send_deferred": _WITH_A_REASON["mail_deferred"],
    "send_failed": _WITH_A_REASON["mail_failed"],
}


def explain(entry: Entry) -> Explanation:
    name = entry.outcome.replace("_", " ").capitalize()
    label, level, sentence = OUTCOMES.get(entry.outcome, (name, "neutral", f"{name}."))
    if not entry.reason:
        sentence = _(sentence)
    elif entry.outcome in _WITH_A_REASON:
        reason = entry.reason.translated().rstrip(".")
        sentence = _(_WITH_A_REASON[entry.outcome], reason=reason)
    else:
        sentence = f"{_(sentence)} ({entry.reason.translated()})"
    return Explanation(_(label), level, sentence)
