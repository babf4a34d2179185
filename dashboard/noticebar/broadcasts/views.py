"""What a recipient can do with broadcasts: dismiss one, and read them all."""

import re

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from noticebar.broadcasts import bar, cookie, dismissing
from noticebar.broadcasts.store import NoSuchBroadcast
from noticebar.core import htmx
from noticebar.core.access import current_recipient
from noticebar.core.recipient import Recipient
from noticebar.core.translation import _
from noticebar.core.web import pages_blueprint, redirect_back

bp = pages_blueprint("broadcasts")


@bp.get("/broadcasts/live")
def live() -> ResponseReturnValue:
    recipient = current_recipient()
    if htmx.is_htmx():
        return htmx.answer(
            htmx.region("bar", bar.own_bar(recipient, bar.dismissals_for(recipient)))
        )
    broadcasts = bar.live_for_reading(recipient, whole=True)
    return render_template("noticebar/broadcasts/live.html", broadcasts=broadcasts)


@bp.post("/broadcasts/<noticebar_id:broadcast_id>/dismiss")
def dismiss(broadcast_id: str) -> Response:
    recipient, seen = current_recipient(), _seen_revision()
    try:
        if recipient:
            dismissing.dismiss(recipient, broadcast_id, seen)
            return _bar_or_redirect(recipient, dismissing.dismissals_of(recipient.id))
        revision = dismissing.revision_to_dismiss(None, broadcast_id, seen)
    except NoSuchBroadcast:
        abort(404, _("That broadcast is no longer there."))
    except dismissing.NotDismissible:
        abort(403, _("This broadcast cannot be dismissed."))
    dismissals = cookie.with_dismissal(broadcast_id, revision)
    response = _bar_or_redirect(None, dismissals)
    cookie.keep(dismissals, response)
    return response


def _seen_revision() -> int:
    seen = request.form.get("seen", "")
    if not re.fullmatch("[0-9]{1,9}", seen):
        abort(400, _("The form does not say what it showed. Reload the page."))
    return int(seen)


def _bar_or_redirect(recipient: Recipient | None, dismissals: dismissing.Dismissals) -> Response:
    if not htmx.is_htmx():
        return redirect_back(f"{request.script_root}/")
    return htmx.answer(
        htmx.region("dismissals", bar.region_of(dismissals)),
        htmx.region("bar", bar.own_bar(recipient, dismissals)),
    )
