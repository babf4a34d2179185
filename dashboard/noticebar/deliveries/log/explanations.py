"""The delivery log in words."""

from typing import NamedTuple

from noticebar.notices.history_search import Entry


class Explanation(NamedTuple):
    label: str
    level: str
    sentence: str


# Each outcome's label, level and sentence, and the words that lead from that to its reason.
OUTCOMES = {
    "created": ("Created", "info", "A new notice was stored", "; "),
    "collapsed": ("Collapsed", "info", "It joined an unread notice of its group", "; "),
    "replaced": ("Replaced", "info", "It was forced, and rewrote the notice with its key", "; "),
    "duplicate": ("Duplicate", "neutral", "Nothing changed", ", because "),
    "muted": ("Muted", "warning", "No notice was stored", ", because "),
    "invalid": ("Invalid", "error", "No notice was stored, since the call was wrong", ": "),
    "set_aside": (
        "Set aside",
        "error",
        "It kept failing, and waits for “noticebar queue --retry”",
        ": ",
    ),
    "read": ("Read", "success", "It was marked as read", "; "),
    "unread": ("Unread", "info", "The user marked it as unread", "; "),
    "snoozed": ("Snoozed", "neutral", "The user snoozed it, which also holds its mail", "; "),
    "woken": ("Woken", "info", "The user ended its snooze early", "; "),
    "imported": ("Imported", "info", "It came in an import, so it is never mailed", ": "),
    "dismissed": ("Dismissed", "neutral", "The user dismissed it", "; "),
    "restored": ("Restored", "info", "The user undid its dismissal", "; "),
    "resolved": ("Resolved", "success", "Its producer said that the condition is over", "; "),
    "retracted": ("Retracted", "neutral", "Its producer took it back while it was unread", "; "),
    "expired": ("Expired", "neutral", "It reached its expiry time, and was deleted", "; "),
    "mailed": ("Mailed", "success", "The mail server took it", ", "),
    "not_mailed": ("Not mailed", "neutral", "It was left out", ", because "),
    "mail_deferred": ("Deferred", "warning", "The outbox will try again", " with "),
    "mail_refused": ("Refused", "error", "The mail server refused", " "),
    "mail_failed": ("Failed", "error", "After three days of attempts, the outbox gave up", " on "),
    "sent": ("Sent", "success", "It was sent", ", "),
    "not_sent": ("Not sent", "neutral", "It was left out", ", because "),
    "send_refused": ("Refused", "error", "The service refused", " "),
}
OUTCOMES |= {"send_deferred": OUTCOMES["mail_deferred"], "send_failed": OUTCOMES["mail_failed"]}


def explain(entry: Entry) -> Explanation:
    name = entry.outcome.replace("_", " ").capitalize()
    label, level, sentence, link = OUTCOMES.get(entry.outcome, (name, "neutral", name, ": "))
    if entry.reason:
        sentence += link + entry.reason
    return Explanation(label, level, sentence.rstrip(".") + ".")
