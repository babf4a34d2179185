"""Renders a digest, as text and as HTML, from the same wording that the pages show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from flask import request, url_for
from markupsafe import Markup

from noticebar.channels.email.unsubscribe import token_for
from noticebar.core import jobs
from noticebar.core.rendering import RenderContext, render_context, render_fragment, rendering
from noticebar.core.runtime import runtime
from noticebar.core.text import shortened
from noticebar.deliveries.channel import MAX_LISTED
from noticebar.deliveries.digest import Contents
from noticebar.deliveries.markup import absolute, as_text, for_mail, with_line_breaks
from noticebar.notices.models import Notice
from noticebar.notices.rendering import latest_events
from noticebar.notices.wording import Action, Wording, wording_of
from noticebar.outbox.message import Message
from noticebar.outbox.setup import mail_setup, site_url

# Gmail cuts a mail off at about 100 KB, and the way to unsubscribe is at the end.
_MAX_SUBJECT_TITLE, _MAX_TITLE, _ROOM_FOR_BODIES = 90, 200, 12_000
_ENTRIES_AT_A_TIME = 100
_WHY = {
    "immediate": "You get these by e-mail as they happen, unless you read them first.",
    "daily": "This is your daily digest of what you have not read.",
    "weekly": "This is your weekly digest of what you have not read.",
}


@dataclass(frozen=True)
class Entry:
    """One notice, as a mail shows it."""

    title: Markup
    body: Markup
    level: str
    count: int
    when: str
    url: str | None
    actions: list[Action]
    #: Of a group that only mail can show: its events before the newest, latest first.
    earlier: Sequence["Entry"] = ()

    @property
    def plain_title(self) -> str:
        return as_text(self.title)

    @property
    def plain_body(self) -> str:
        return as_text(self.body)


def render_digest(contents: Contents) -> Message:
    # Links in mail come from the settings, never from somebody's request.
    context = RenderContext(site_url(runtime().settings), contents.profile.zone)
    with rendering(runtime(), context):
        return _message(contents)


def _message(contents: Contents) -> Message:
    # A longer list holds only what the app does not show. A clipped mail still has it all.
    room = _ROOM_FOR_BODIES // min(len(contents.listed), MAX_LISTED)
    entries = []
    for each in contents.listed:
        entries.append(entry_for(each.notice, each.in_app, room))
        if len(entries) % _ENTRIES_AT_A_TIME == 0:
            jobs.pause_between_batches()
    subject = shortened(entries[0].title.striptags(), _MAX_SUBJECT_TITLE)
    if contents.total > 1:
        subject += f" (and {contents.total - 1:,} more)"
    more = contents.total - len(entries)
    is_in_the_centre = more > contents.left_over or any(each.in_app for each in contents.listed)
    unsubscribe_url = _link("noticebar.unsubscribe.ask", token=token_for(contents.user_id))
    context = {
        "subject": subject,
        "site_name": _site_name(),
        "heading": f"{contents.total:,} unread notification{'s' if contents.total > 1 else ''}",
        "why": _WHY[contents.cadence],
        "entries": entries,
        "more": more,
        "left_over": contents.left_over,
        "centre_url": _way_in(in_app=True) if is_in_the_centre else None,
        "preferences_url": _link("noticebar.preferences.index"),
        "unsubscribe_url": unsubscribe_url,
    }
    text, html = (
        str(render_fragment(f"noticebar/digests/digest.{form}", **context))
        for form in ("txt", "html")
    )
    return Message(contents.address, subject, text + "\n", html, unsubscribe_url)


def entry_for(notice: Notice, in_app: bool = True, room: int = _ROOM_FOR_BODIES) -> Entry:
    newest = _entry(notice, notice.updated_at, wording_of(notice), in_app, room)
    events = [] if in_app else latest_events(notice)[1:]
    earlier = [_entry(notice, at, wording, in_app, room) for at, wording in events]
    return replace(newest, count=notice.count, earlier=earlier)


def _entry(notice: Notice, at: datetime, wording: Wording, in_app: bool, room: int) -> Entry:
    local = at.astimezone(render_context().zone or UTC)
    # A message's body is plain text. In any other kind, a line break is only the template's.
    body = with_line_breaks(wording.body) if notice.kind == "message" else wording.body
    return Entry(
        title=for_mail(wording.title, _MAX_TITLE),
        body=for_mail(body, room),
        level=wording.level,
        count=1,
        when=f"{local:%a} {local.day} {local:%b, %H:%M %Z}",
        url=wording.url and absolute(wording.url),
        actions=_as_links(wording.actions, in_app),
    )


def _as_links(actions: Sequence[Action], in_app: bool) -> list[Action]:
    # A mail cannot post, and a scanner follows every link: such a button leads to the site.
    return [
        replace(each, url=url, posts=False)
        for each in actions
        if (url := _way_in(in_app) if each.posts else absolute(each.url))
    ]


def _way_in(in_app: bool) -> str | None:
    return _link("noticebar.centre.index") if in_app else absolute(request.url_root)


def _link(endpoint: str, **values: Any) -> str | None:
    return absolute(url_for(endpoint, **values))


def _site_name() -> str:
    setup = mail_setup(runtime().settings)
    return (setup and setup.sender_name) or request.host
