"""A reader's one action on a broadcast."""

import re

from flask import abort, make_response, request
from werkzeug import Response

from noticebar.broadcasts import bar, cookie, dismissing
from noticebar.broadcasts.store import NoSuchBroadcast
from noticebar.core.access import current_recipient
from noticebar.core.recipient import Recipient
from noticebar.core.web import is_htmx, pages_blueprint, redirect_back

bp = pages_blueprint("broadcasts")


@bp.post("/broadcasts/<noticebar_id:broadcast_id>/dismiss")
def dismiss(broadcast_id: str) -> Response:
    recipient, seen = current_recipient(), _seen_showing()
    try:
        if recipient:
            dismissing.dismiss(recipient, broadcast_id, seen)
            return _regions_or_redirect(recipient, dismissing.dismissals_of(recipient.id))
        showing = dismissing.showing_to_dismiss(None, broadcast_id, seen)
    except NoSuchBroadcast as error:
        abort(404, str(error))
    except dismissing.NotDismissible as error:
        abort(403, str(error))
    dismissals = cookie.with_dismissal(broadcast_id, showing)
    response = _regions_or_redirect(None, dismissals)
    cookie.keep(dismissals, response)
    return response


def _seen_showing() -> int:
    seen = request.form.get("seen", "")
    if not re.fullmatch("[0-9]{1,9}", seen):
        abort(400, "The form does not say what it showed. Reload the page.")
    return int(seen)


def _regions_or_redirect(
    recipient: Recipient | None, dismissals: dismissing.Dismissals
) -> Response:
    if not is_htmx():
        return redirect_back(f"{request.script_root}/")
    regions = bar.region_of(dismissals) + bar.bar_for(bar.audience_of(recipient)).html
    return make_response(regions, {"HX-Reswap": "none"})
