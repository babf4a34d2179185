"""What an instant channel sends: plain text, in its recipient's language."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from flask import request

from noticebar.core.recipient import Recipient
from noticebar.core.translation import _, ngettext
from noticebar.deliveries.candidates import Candidate
from noticebar.deliveries.markup import absolute, as_text, body_of, for_mail, links_for
from noticebar.deliveries.recipients import Known, rendering_for
from noticebar.notices.wording import wording_of
from noticebar.preferences.destinations import Destinations

_MAX_TITLE, _MAX_BODY, _MAX_LINE = 200, 2_000, 100


@dataclass(frozen=True, kw_only=True)
class Message:
    #: The same for each retry.
    id: str
    title: str
    body: str
    url: str
    level: str = "info"
    #: The notice's, or "summary" or "test".
    kind: str
    data: dict[str, Any] = field(default_factory=dict)
    #: The notice's events, or a summary's notices.
    count: int = 1
    #: Such as "5 times", unless the title says it or there is one.
    count_words: str = ""
    recipient: Recipient
    #: The address that the channel gave for the recipient.
    to: str
    #: Like `url`, but a path if it leads to this site.
    link: str
    notice_id: str | None = None
    version: int | None = None


def of_notices(
    message_id: str, known: Known, to: str, listed: Sequence[Candidate], total: int
) -> Message:
    with rendering_for(known):
        links = links_for(known.recipient.id)
        fields = _one(listed[0], links) if total == 1 else _summary(listed, total, links)
        return Message(id=message_id, recipient=known.recipient, to=to, **fields)


def for_a_test(message_id: str, known: Known, to: str) -> Message:
    with rendering_for(known):
        return Message(
            id=message_id,
            title=_("Test message from Noticebar"),
            body=_("An admin sent this from the delivery log, and it arrived."),
            kind="test",
            recipient=known.recipient,
            to=to,
            **_links(None, True, links_for(known.recipient.id)),
        )


def _one(candidate: Candidate, to: Destinations) -> dict[str, Any]:
    notice = candidate.notice
    wording, count = wording_of(notice), notice.count
    says_it = count == 1 or wording.counts
    return _links(wording.url, candidate.in_app, to) | {
        "title": for_mail(wording.title, _MAX_TITLE, to.site).striptags(),
        "body": as_text(for_mail(body_of(notice, wording), _MAX_BODY, to.site)),
        "level": wording.level,
        "kind": notice.kind,
        "data": notice.data or {},
        "count": count,
        "count_words": "" if says_it else ngettext("%(num)s time", "%(num)s times", count),
        "notice_id": notice.id,
        "version": notice.version,
    }


def _summary(listed: Sequence[Candidate], total: int, to: Destinations) -> dict[str, Any]:
    wordings = [wording_of(each.notice) for each in listed]
    titles = (for_mail(each.title, _MAX_LINE, to.site).striptags() for each in wordings)
    return _links(None, any(each.in_app for each in listed), to) | {
        "title": ngettext("%(num)s more notification", "%(num)s more notifications", total),
        "body": "\n".join(titles),
        "level": wordings[0].level,
        "kind": "summary",
        "count": total,
    }


def _links(own: str | None, in_app: bool, to: Destinations) -> dict[str, Any]:
    url = (own and absolute(own, to.site)) or (in_app and to.centre) or to.site
    origin = absolute("/", request.host_url) or request.host_url
    return {"url": url, "link": "/" + url.removeprefix(origin) if url.startswith(origin) else url}
