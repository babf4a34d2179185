"""Following a notice's link, or pressing its button, marks it read, even with no script."""

import logging
import re
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

from flask import Blueprint, Flask, Response, abort, request
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import SQLAlchemyError

from noticebar.core.access import current_recipient, recipient_required
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import runtime
from noticebar.core.translation import _
from noticebar.core.web import require_enabled
from noticebar.db.failures import reason_of
from noticebar.notices import follows, inbox
from noticebar.notices.views import no_such_notice, seen_version

log = logging.getLogger("noticebar")
bp = Blueprint("following", __name__)
bp.register_error_handler(inbox.NoSuchNotice, no_such_notice)


@bp.before_request
def guard() -> None:
    require_enabled()
    # A ping has no room for the CSRF token but its address, which gets logged. The browser names
    # the page that it came from instead, in a header that no other site's form can send.
    with suppress(ValueError):
        if urlsplit(request.headers.get("Ping-From", "")).netloc == request.host:
            return
    abort(400, _("Only a link on this site can mark a notice as read."))


@bp.post("/notices/<noticebar_id:notice_id>/followed")
@recipient_required
def followed(notice_id: str, recipient: Recipient) -> ResponseReturnValue:
    """Where a link's `ping` goes."""
    follows.follow(recipient.id, notice_id, seen_version())
    return "", 204


@bp.after_app_request
def read_if_its_button_worked(response: Response) -> Response:
    """A notice's button posts a small form to the host's own view, which may fail."""
    is_small_form = (
        request.mimetype == "application/x-www-form-urlencoded"
        and 0 < (request.content_length or 0) < 1024
    )
    if is_small_form and response.status_code < 400 and runtime().settings.enabled:
        seen = re.fullmatch(r"([0-9a-f]{24}):([0-9]{1,18})", request.form.get("noticebar_seen", ""))
        if seen and (recipient := current_recipient()):
            # Only then has the host's own transaction ended for sure.
            read = partial(_read, runtime().app, recipient.id, seen[1], int(seen[2]))
            response.call_on_close(read)
    return response


def _read(app: Flask, user_id: str, notice_id: str, seen: int) -> None:
    try:
        with app.app_context(), suppress(inbox.NoSuchNotice):
            follows.follow(user_id, notice_id, seen)
    except SQLAlchemyError as error:
        log.warning("A notice whose button was pressed stays unread: %s", reason_of(error))
