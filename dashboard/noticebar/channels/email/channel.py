"""When mail goes, by its recipient's own clock, and which notices one mail lists."""

import json
from datetime import date, datetime, timedelta
from itertools import accumulate

from noticebar.channels.email.rendering import render_digest
from noticebar.core.recipient import Recipient
from noticebar.core.translation import N_
from noticebar.deliveries import causes
from noticebar.deliveries.candidates import Candidate
from noticebar.deliveries.channel import MAX_LISTED, DigestChannel, Outcomes, Slot
from noticebar.deliveries.digest import Contents
from noticebar.deliveries.recipients import look_up, rendering_for
from noticebar.outbox.addresses import deliverable
from noticebar.outbox.channel import Item
from noticebar.outbox.message import Message
from noticebar.outbox.smtp import SmtpChannel
from noticebar.preferences.effective import EMAIL_LABEL
from noticebar.preferences.store import Profile

#: What only mail can show is all listed, up to a size that mail servers take. The rest waits.
MAX_MAIL_ONLY, MAX_MAIL_ONLY_BYTES = 1_000, 256 * 1024
_DAY = timedelta(days=1)
_MONDAY = 0
_PURPOSES = {
    "immediate": N_("immediate mail"),
    "daily": N_("daily digest"),
    "weekly": N_("weekly digest"),
}
# A change of zone or hour can bring tomorrow's digest within hours of today's.
_SHORTEST_GAP = timedelta(hours=12)


class Email(SmtpChannel, DigestChannel[Message]):
    label = EMAIL_LABEL
    outcomes = Outcomes("mailed", "not_mailed", "mail_deferred", "mail_refused", "mail_failed")
    too_late = causes.FOR_MAIL
    #: Immediate mail gathers notices for this long.
    delay = timedelta(minutes=2)

    def first_wait(self) -> timedelta:
        return timedelta(0)

    def address_for(self, recipient: Recipient) -> str | None:
        return recipient.email

    def test_message(self, item: Item) -> Message:
        with rendering_for(look_up(item.user_id)):
            return super().test_message(item)

    def valid_address(self, given: str) -> str | None:
        return deliverable(given)

    def compose(self, contents: Contents) -> Message:
        return render_digest(contents)

    def purpose(self, cadence: str) -> str:
        return _PURPOSES[cadence]

    def next_slot(self, cadence: str, since: datetime, profile: Profile, last: Slot | None) -> Slot:
        if cadence == "immediate":
            return Slot(None, since + self.delay)
        day = since.astimezone(profile.zone).date()
        if last and last.period:
            day = max(day, date.fromisoformat(last.period) + _DAY)
            since = max(since, last.at + _SHORTEST_GAP)
        while (at := profile.time_of(day, profile.digest_hour)) < since or (
            cadence == "weekly" and day.weekday() != _MONDAY
        ):
            day += _DAY
        return Slot(day.isoformat(), at)

    def earliest_repeat(self, cadence: str, sent_at: datetime, profile: Profile) -> datetime:
        if cadence == "immediate":
            return sent_at + _DAY
        # Not 24 hours: a digest that left at 08:00:05 would keep it out of the next, at 08:00:00.
        return profile.time_of(sent_at.astimezone(profile.zone).date() + _DAY, 0)

    def choose(self, candidates: list[Candidate]) -> tuple[list[Candidate], list[Candidate]]:
        # The oldest get the places, or a steady stream would keep them waiting for ever.
        in_turn = sorted(
            (each for each in candidates if not each.in_app),
            key=lambda each: (-each.priority, each.notice.version),
        )
        sizes = accumulate(map(_size, in_turn[:MAX_MAIL_ONLY]))
        places = max(MAX_LISTED, sum(size <= MAX_MAIL_ONLY_BYTES for size in sizes))
        mail_only, left_over = in_turn[:places], in_turn[places:]
        shown = [each for each in candidates if each.in_app]
        ranked = sorted(mail_only + shown, key=Candidate.rank, reverse=True)
        return ranked[: max(MAX_LISTED, len(mail_only))], left_over


def _size(candidate: Candidate) -> int:
    payloads = [candidate.notice.data, *(data for _, data in candidate.notice.earlier)]
    return sum(len(json.dumps(data)) for data in payloads)
