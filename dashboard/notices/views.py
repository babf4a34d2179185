"""A user's actions on their notices."""

import re

from flask import abort, current_app, request, url_for
from flask.typing import ResponseReturnValue
from htmx_flask import make_response
from werkzeug.exceptions import NotFound

from dashboard.core.feed import Stamp
from dashboard.core.recipient import Recipient
from dashboard.core.viewer import recipient_required
from dashboard.core.web import is_htmx, pages_blueprint, redirect_back
from dashboard.notices import inbox
from dashboard.notices.fragments import waiting_for

bp = pages_blueprint("notices")


@bp.post("/notices/<noticebar_id:notice_id>/read")
@recipient_required
def read(notice_id: str, recipient: Recipient) -> ResponseReturnValue:
    inbox.read(recipient.id, notice_id, seen_version())
    return regions_or_redirect(recipient)


@bp.post("/notices/<noticebar_id:notice_id>/dismiss")
@recipient_required
def dismiss(notice_id: str, recipient: Recipient) -> ResponseReturnValue:
    inbox.dismiss(recipient.id, notice_id, seen_version())
    return regions_or_redirect(recipient)


@bp.post("/notices/read-all")
@recipient_required
def read_all(recipient: Recipient) -> ResponseReturnValue:
    inbox.read_all(recipient.id, Stamp(*_seen(r"(\d{1,18})-(\d{1,18})")))
    return regions_or_redirect(recipient)


@bp.errorhandler(inbox.NoSuchNotice)
def no_such_notice(_error: inbox.NoSuchNotice) -> ResponseReturnValue:
    return current_app.handle_http_exception(NotFound("That notice is no longer there."))


def seen_version() -> int:
    return _seen(r"(\d{1,18})")[0]


def _seen(pattern: str) -> list[int]:
    match = re.fullmatch(pattern, request.form.get("seen", ""))
    if match is None:
        abort(400, "The form does not say which state it showed. Reload the page.")
    return [int(number) for number in match.groups()]


def regions_or_redirect(recipient: Recipient) -> ResponseReturnValue:
    if not is_htmx():
        return redirect_back(url_for("noticebar.centre.index"))
    # The script places each region itself, so that an older state never replaces a newer one.
    response: ResponseReturnValue = make_response(
        waiting_for(recipient.id).regions(), reswap="none"
    )
    return response
