"""Why a notice was or was not sent, for the delivery log."""

from typing import NamedTuple

from noticebar.core.reasons import Cause
from noticebar.core.translation import N_


class TooLate(NamedTuple):
    """Why a delivery is skipped for good. The first three are named as the notice's states are."""

    read: Cause
    dismissed: Cause
    resolved: Cause
    expired: Cause
    seen: Cause
    unchanged: Cause
    backlog: Cause


FOR_MAIL = TooLate(
    Cause("read_before_mail", N_("it was read before the mail was sent")),
    Cause("dismissed_before_mail", N_("it was dismissed before the mail was sent")),
    Cause("resolved_before_mail", N_("it was resolved before the mail was sent")),
    Cause("expired_before_mail", N_("it expired before the mail was sent")),
    Cause("seen_before_mail", N_("the user had seen it before the mail was sent")),
    Cause("mailed_before", N_("it was mailed before, and has not changed since")),
    Cause("older_than_mail", N_("it is from before mail was set up")),
)
FOR_A_MESSAGE = TooLate(
    Cause("read_before_message", N_("it was read before the message was sent")),
    Cause("dismissed_before_message", N_("it was dismissed before the message was sent")),
    Cause("resolved_before_message", N_("it was resolved before the message was sent")),
    Cause("expired_before_message", N_("it expired before the message was sent")),
    Cause("seen_before_message", N_("the user had seen it before the message was sent")),
    Cause("sent_before", N_("it was sent before, and has not changed since")),
    Cause("older_than_channel", N_("it is from before the channel was set up")),
)

# Translators: label is a channel's name, such as e-mail or Slack.
NO_ADDRESS = Cause("no_address", N_("the user has no %(label)s address"))
BAD_ADDRESS = Cause("bad_address", N_("the user's address is not valid"))
# Translators: purpose is a kind of message, such as "daily digest".
SENT_IN = Cause("sent_in", N_("in the %(purpose)s %(id)s"))
NOT_TAKEN = Cause("not_taken", N_("the %(purpose)s %(id)s: %(answer)s"))
