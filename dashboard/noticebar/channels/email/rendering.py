"""Renders a digest, as text and as HTML, from the same wording that the pages show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from flask import request, url_for
from markupsafe import Markup

from noticebar.channels.email.unsubscribe import token_for
from noticebar.core import jobs
from noticebar.core.locales import language_tag
from noticebar.core.rendering import render_context, render_fragment
from noticebar.core.runtime import runtime
from noticebar.core.text import shortened
from noticebar.core.times import clock_words, date_words, zone_words
from noticebar.core.translation import N_, _, current_locale, ngettext
from noticebar.deliveries.channel import MAX_LISTED
from noticebar.deliveries.digest import Contents
from noticebar.deliveries.markup import absolute, as_text, body_of, for_mail, links_for
from noticebar.deliveries.recipients import rendering_for
from noticebar.notices.models import Notice
from noticebar.notices.rendering import latest_events
from noticebar.notices.wording import Action, Wording, wording_of
from noticebar.outbox.message import Message
from noticebar.outbox.setup import mail_setup
from noticebar.preferences.destinations import Destinations

# Gmail cuts a mail off at about 100 KB, and the way to unsubscribe is at the end.
_MAX_SUBJECT_TITLE, _MAX_TITLE, _ROOM_FOR_BODIES = 90, 200, 12_000
_ENTRIES_AT_A_TIME = 100
_WHY = {
    "immediate": N_("You get these by e-mail as they happen, unless you read them first."),
    "daily": N_("This is your daily digest of what you have not read."),
    "weekly": N_("This is your weekly digest of what you have not read."),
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
    #: Its title says how many there were.
    counts: bool = False

    @property
    def plain_title(self) -> str:
        return as_text(self.title)

    @property
    def plain_body(self) -> str:
        return as_text(self.body)


def render_digest(contents: Contents) -> Message:
    with rendering_for(contents.known):
        return _message(contents, links_for(contents.known.recipient.id))


def _message(contents: Contents, to: Destinations) -> Message:
    # A longer list holds only what the app does not show. A clipped mail still has it all.
    room, total = _ROOM_FOR_BODIES // min(len(contents.listed), MAX_LISTED), contents.total
    entries = []
    for each in contents.listed:
        entries.append(entry_for(each.notice, each.in_app, room, to))
        if len(entries) % _ENTRIES_AT_A_TIME == 0:
            jobs.pause_between_batches()
    subject = shortened(entries[0].title.striptags(), _MAX_SUBJECT_TITLE)
    if total > 1:
        subject = ngettext(
            "%(title)s (and %(num)s more)", "%(title)s (and %(num)s more)", total - 1, title=subject
        )
    more = total - len(entries)
    is_in_the_centre = more > contents.left_over or any(each.in_app for each in contents.listed)
    unsubscribe = url_for("noticebar.unsubscribe.ask", token=token_for(to.user_id))
    unsubscribe_url = absolute(unsubscribe, request.host_url)
    context = {
        "subject": subject,
        "site_name": _site_name(),
        "heading": ngettext("%(num)s unread notification", "%(num)s unread notifications", total),
        "why": _(_WHY[contents.cadence]),
        "entries": entries,
        "more": more,
        "left_over": contents.left_over,
        "more_words": _more_words(more, contents.left_over),
        "centre_url": to.centre if is_in_the_centre else None,
        "preferences_url": absolute(to.preferences(), to.site),
        "unsubscribe_url": unsubscribe_url,
    }
    text, html = (
        str(render_fragment(f"noticebar/digests/digest.{form}", **context))
        for form in ("txt", "html")
    )
    language = language_tag(current_locale())
    return Message(contents.address, subject, text + "\n", html, unsubscribe_url, language)


def _more_words(more: int, later: int) -> str:
    if not later:
        return ngettext("and %(num)s more", "and %(num)s more", more)
    if later == more:
        return ngettext(
            "and %(num)s more, which will come in later e-mail",
            "and %(num)s more, which will come in later e-mail",
            more,
        )
    return ngettext(
        "and %(more)s more, of which %(num)s will come in later e-mail",
        "and %(more)s more, of which %(num)s will come in later e-mail",
        later,
        more=more,
    )


def entry_for(
    notice: Notice,
    in_app: bool = True,
    room: int = _ROOM_FOR_BODIES,
    to: Destinations | None = None,
) -> Entry:
    """With no destinations, as in a preview, its links lead to this site."""
    site = to.site if to else request.url_root
    centre = to.centre if to else url_for("noticebar.centre.index", _external=True)
    way_in = centre if in_app else site

    def entry(at: datetime, wording: Wording) -> Entry:
        return Entry(
            title=for_mail(wording.title, _MAX_TITLE, site),
            body=for_mail(body_of(notice, wording), room, site),
            level=wording.level,
            count=1,
            when=_when(at),
            url=wording.url and absolute(wording.url, site),
            # A mail cannot post, and a scanner follows every link: such a button leads to the site.
            actions=[
                replace(each, url=url, posts=False)
                for each in wording.actions
                if (url := way_in if each.posts else absolute(each.url, site))
            ],
            counts=wording.counts,
        )

    earlier = [] if in_app else [entry(*event) for event in latest_events(notice)[1:]]
    newest = entry(notice.updated_at, wording_of(notice))
    return replace(newest, count=notice.count, earlier=earlier)


def _when(at: datetime) -> str:
    local = at.astimezone(render_context().zone or UTC)
    # Translators: as in "Tue 4 Mar, 12:00 UTC".
    return _(
        "%(date)s, %(time)s %(zone)s",
        date=date_words(local, "MMMEd"),
        time=clock_words(local.time()),
        zone=zone_words(local),
    )


def _site_name() -> str:
    setup = mail_setup(runtime().settings)
    return (setup and setup.sender_name) or request.host
