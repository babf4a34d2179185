"""Following a notice's link marks it read, even with no script: the link's `ping` posts here."""

from contextlib import suppress
from urllib.parse import urlsplit

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from noticebar.core.access import recipient_required
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import runtime
from noticebar.notices import inbox
from noticebar.notices.views import no_such_notice, seen_version

bp = Blueprint("following", __name__)
bp.register_error_handler(inbox.NoSuchNotice, no_such_notice)


@bp.before_request
def guard() -> None:
    if not runtime().settings.enabled:
        abort(404)
    # A ping has no room for the CSRF token but its address, which gets logged. The browser names
    # the page that it came from instead, in a header that no other site's form can send.
    with suppress(ValueError):
        if urlsplit(request.headers.get("Ping-From", "")).netloc == request.host:
            return
    abort(400, "Only a link on this site can mark a notice as read.")


@bp.post("/notices/<noticebar_id:notice_id>/followed")
@recipient_required
def followed(notice_id: str, recipient: Recipient) -> ResponseReturnValue:
    inbox.read(recipient.id, notice_id, seen_version())
    return "", 204
