"""What an instant channel sends: plain text, in its recipient's language."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from flask import request, url_for

from noticebar.core.recipient import Recipient
from noticebar.core.rendering import RenderContext, rendering
from noticebar.core.runtime import runtime
from noticebar.core.translation import _, isolated, ngettext
from noticebar.deliveries.candidates import Candidate
from noticebar.deliveries.markup import absolute, as_text, for_mail, with_line_breaks
from noticebar.deliveries.recipients import Known
from noticebar.notices.wording import Wording, wording_of
from noticebar.outbox.setup import site_url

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
    recipient: Recipient
    #: The address that the channel gave for the recipient.
    to: str
    #: Like `url`, but a path if it leads to this site.
    link: str
    notice_id: str | None = None
    version: int | None = None


@contextmanager
def rendering_for(known: Known) -> Iterator[None]:
    # Links come from the settings, never from somebody's request.
    base_url, settings = site_url(runtime().settings), runtime().settings
    locale = known.recipient.locale or settings.default_locale
    with rendering(runtime(), RenderContext(base_url, known.profile.zone, locale)):
        yield


def of_notices(
    message_id: str, known: Known, to: str, listed: Sequence[Candidate], total: int
) -> Message:
    with rendering_for(known):
        fields = _one(listed[0]) if total == 1 else _summary(listed, total)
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
            **_links(None, in_app=True),
        )


def _one(candidate: Candidate) -> dict[str, Any]:
    notice = candidate.notice
    wording = wording_of(notice)
    # A message's body is plain text. In any other kind, a line break is only the template's.
    body = with_line_breaks(wording.body) if notice.kind == "message" else wording.body
    return _links(wording.url, candidate.in_app) | {
        "title": _title(wording, _MAX_TITLE),
        "body": as_text(for_mail(body, _MAX_BODY)),
        "level": wording.level,
        "kind": notice.kind,
        "data": notice.data or {},
        "count": notice.count,
        "notice_id": notice.id,
        "version": notice.version,
    }


def _summary(listed: Sequence[Candidate], total: int) -> dict[str, Any]:
    wordings = [wording_of(each.notice) for each in listed]
    return _links(None, any(each.in_app for each in listed)) | {
        "title": ngettext("%(num)s more notification", "%(num)s more notifications", total),
        "body": "\n".join(isolated(_title(each, _MAX_LINE)) for each in wordings),
        "level": wordings[0].level,
        "kind": "summary",
        "count": total,
    }


def _title(wording: Wording, max_length: int) -> str:
    return for_mail(wording.title, max_length).striptags()


def _links(own: str | None, in_app: bool) -> dict[str, Any]:
    way_in = url_for("noticebar.centre.index") if in_app else f"{request.script_root}/"
    link = own if own and absolute(own) else way_in
    return {"link": link, "url": absolute(link)}
