"""A user's actions on their notices."""

import re

from flask import abort, current_app, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from noticebar.core import clock, htmx
from noticebar.core.access import recipient_required
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import runtime
from noticebar.core.translation import N_, _
from noticebar.core.web import pages_blueprint, redirect_back
from noticebar.db.feed import Stamp
from noticebar.notices import feedback, follows, inbox, listing
from noticebar.notices.days import Calendar
from noticebar.notices.fragments import waiting_for
from noticebar.notices.models import Notice, State
from noticebar.notices.selection import selection_in
from noticebar.notices.snoozing import Snooze, wakes_at
from noticebar.notices.wording import wording_of
from noticebar.preferences import muting
from noticebar.preferences.recipient_zone import recipient_zone

bp = pages_blueprint("notices")
_GONE = N_("That notice is no longer there.")
_STICKY = N_("This notice stays until it has been dealt with.")


@bp.post("/notices/<noticebar_id:notice_id>/read")
@recipient_required
def read(notice_id: str, recipient: Recipient) -> ResponseReturnValue:
    seen = seen_version()
    mark = follows.follow if "followed" in request.form else inbox.read
    if mark(recipient.id, notice_id, seen):
        return regions_or_redirect(recipient)
    return _refused(recipient, notice_id, seen, _("That notice has news, so it stays unread."))


@bp.post("/notices/<noticebar_id:notice_id>/unread")
@recipient_required
def mark_unread(notice_id: str, recipient: Recipient) -> ResponseReturnValue:
    inbox.mark_unread(recipient.id, notice_id)
    return regions_or_redirect(recipient)


@bp.post("/notices/<noticebar_id:notice_id>/dismiss")
@recipient_required
def dismiss(notice_id: str, recipient: Recipient) -> ResponseReturnValue:
    seen = seen_version()
    if inbox.dismiss(recipient.id, notice_id, seen, undoable=True):
        undo_url = url_for(".restore", notice_id=notice_id)
        return regions_or_redirect(recipient, _("Dismissed."), undo_url=undo_url)
    return _refused(recipient, notice_id, seen, _("That notice has news, so it stays."))


@bp.post("/notices/<noticebar_id:notice_id>/restore")
@recipient_required
def restore(notice_id: str, recipient: Recipient) -> ResponseReturnValue:
    if inbox.undo_dismiss(recipient.id, notice_id) or _listed(recipient, notice_id):
        return regions_or_redirect(recipient, _("The notice is back."))
    return regions_or_redirect(recipient, _("That dismissal can no longer be undone."), "info")


@bp.post("/notices/<noticebar_id:notice_id>/snooze")
@recipient_required
def snooze(notice_id: str, recipient: Recipient) -> ResponseReturnValue:
    if (until := request.form.get("until", "")) not in list(Snooze):
        abort(400, _("until must be one of %(choices)s.", choices=", ".join(Snooze)))
    with runtime().database.read() as connection:
        calendar = Calendar(clock.now(), recipient_zone(connection, recipient.id).info)
    wakes = wakes_at(Snooze(until), calendar)
    if not inbox.snooze(recipient.id, notice_id, wakes, seen_version()):
        notice = _find(recipient, notice_id)
        changed = _("That notice has changed, so it was not snoozed.")
        refusal = _(_STICKY) if notice and notice.sticky else changed
        return regions_or_redirect(recipient, refusal, "info")
    return regions_or_redirect(recipient, _("Snoozed until %(time)s.", time=calendar.moment(wakes)))


@bp.post("/notices/<noticebar_id:notice_id>/wake")
@recipient_required
def wake(notice_id: str, recipient: Recipient) -> ResponseReturnValue:
    inbox.wake(recipient.id, notice_id)
    notice = _listed(recipient, notice_id)
    if notice and notice.state == State.UNREAD:
        return regions_or_redirect(recipient, _("It is back among your unread notices."))
    if notice and notice.state == State.READ:
        return regions_or_redirect(recipient, _("That notice has already been read."), "info")
    message = _("That notice has been resolved.") if notice else _(_GONE)
    return regions_or_redirect(recipient, message, "info")


@bp.post("/notices/<noticebar_id:notice_id>/mute")
@recipient_required
def mute(notice_id: str, recipient: Recipient) -> ResponseReturnValue:
    notice = _theirs(recipient, notice_id)
    if notice.sticky:
        abort(409, _(_STICKY))
    # The label outlives the notice, and an erasure could not find an actor's name in it.
    label = wording_of(notice.by(None)).plain_title
    try:
        muting.mute(recipient.id, notice.group_key, notice.category, label)
    except muting.CannotMute as refusal:
        abort(409, str(refusal))
    return regions_or_redirect(recipient, _("Muted. Nothing new from this group will reach you."))


@bp.post("/notices/<noticebar_id:notice_id>/unmute")
@recipient_required
def unmute(notice_id: str, recipient: Recipient) -> ResponseReturnValue:
    if group_key := _theirs(recipient, notice_id).group_key:
        muting.unmute(recipient.id, group_key)
    return regions_or_redirect(recipient, _("The group is unmuted."))


@bp.post("/notices/read-all")
@recipient_required
def read_all(recipient: Recipient) -> ResponseReturnValue:
    seen = Stamp(*_seen(r"(\d{1,18})-(\d{1,18})"))
    inbox.read_all(recipient.id, seen, selection_in(request.form).category)
    return regions_or_redirect(recipient)


@bp.errorhandler(inbox.NoSuchNotice)
def no_such_notice(_error: inbox.NoSuchNotice) -> ResponseReturnValue:
    if htmx.is_htmx():
        return current_app.response_class(_(_GONE), 404, mimetype="text/plain")
    return current_app.handle_http_exception(NotFound(_(_GONE)))


def seen_version() -> int:
    return _seen(r"(\d{1,18})")[0]


def _seen(pattern: str) -> list[int]:
    match = re.fullmatch(pattern, request.values.get("seen", ""))
    if match is None:
        abort(400, _("The form does not say which state it showed. Reload the page."))
    return [int(number) for number in match.groups()]


def _find(recipient: Recipient, notice_id: str) -> Notice | None:
    with runtime().database.read() as connection:
        return listing.find(connection, recipient.id, notice_id, clock.now())


def _listed(recipient: Recipient, notice_id: str) -> Notice | None:
    notice = _find(recipient, notice_id)
    return notice if notice and notice.state in listing.LISTED_STATES else None


def _refused(recipient: Recipient, notice_id: str, seen: int, if_news: str) -> ResponseReturnValue:
    """Say why an action changed nothing, unless that is because it had been done already."""
    notice = _find(recipient, notice_id)
    if notice and notice.sticky:
        return regions_or_redirect(recipient, _(_STICKY), "info")
    has_news = notice and notice.state == State.UNREAD and notice.version > seen
    return regions_or_redirect(recipient, if_news if has_news else "", "info")


def _theirs(recipient: Recipient, notice_id: str) -> Notice:
    if (notice := _find(recipient, notice_id)) is None:
        raise inbox.NoSuchNotice(notice_id)
    return notice


def regions_or_redirect(
    recipient: Recipient, message: str = "", level: str = "success", undo_url: str | None = None
) -> ResponseReturnValue:
    if htmx.is_htmx():
        toast = message and feedback.toast(message, level, undo_url)
        return htmx.answer(waiting_for(recipient.id).regions(), toast)
    if message:
        feedback.keep_for_the_next_page(message, level, undo_url)
    return redirect_back(url_for("noticebar.centre.index"))
