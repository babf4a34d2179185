"""Error pages. They read neither the database nor the session, since either may be the fault."""

import logging

from flask import Flask, Response, request
from sqlalchemy import exc
from werkzeug.exceptions import HTTPException, ServiceUnavailable

from noticebar.core.htmx import is_htmx
from noticebar.core.rendering import render_fragment
from noticebar.core.translation import N_, _
from noticebar.core.web import limit_body
from noticebar.db.failures import reason_of
from noticebar.site.web import comes_from_this_site

log = logging.getLogger("noticebar")

_WORDING = {
    400: (N_("That did not work"), N_("The request was not understood. Go back, then try again.")),
    401: (N_("You are signed out"), N_("Sign in, then try again.")),
    403: (N_("This is not yours to open"), N_("Your account has no access to this page.")),
    404: (N_("There is no such page"), N_("Check the address, or start from your projects.")),
    405: (
        N_("That cannot be done here"),
        N_("This address belongs to a button. Use it from its page."),
    ),
    413: (N_("That is too large"), N_("A request can hold at most 1 MiB.")),
    429: (N_("Too many tries"), N_("Wait a little, then try again.")),
    500: (N_("Something went wrong"), N_("The fault is ours, and it is in the server's log.")),
    503: (N_("Back in a moment"), N_("The database is busy or out of reach. Try again shortly.")),
}
#: The forms' hidden fields and buttons.
_NOT_TYPED = {
    *("action", "csrf_token", "key_id", "next", "nonce", "once", "original", "phase", "seen"),
    *("filled_in_zone", "remove_translation"),
    *("locale", "page", "role", "show_again_offered", "shown", "user", "version"),
}


def register_error_pages(app: Flask) -> None:
    # By class and not by status, so that a blueprint's own handler comes first.
    app.register_error_handler(HTTPException, _explain)
    for fault in (exc.OperationalError, exc.InterfaceError, exc.TimeoutError):
        app.register_error_handler(fault, _database_is_away)


def _database_is_away(error: exc.SQLAlchemyError) -> Response | HTTPException:
    reason = reason_of(error)
    log.error("%s %s failed in the database: %s", request.method, request.url_rule, reason)
    return _explain(ServiceUnavailable(retry_after=5))


def _explain(error: HTTPException) -> Response | HTTPException:
    status = error.code or 500
    if error.response or status < 400 or request.path.startswith("/api/v1/"):
        return error
    title, advice = map(_, _WORDING.get(status, _WORDING[400 if status < 500 else 500]))
    message = vars(error).get("description") or advice
    if is_htmx():
        return Response(message, status, error.get_headers(), mimetype="text/plain")
    page = render_fragment(
        "noticebar/site/error.html",
        status=status,
        title=title,
        message=message,
        typed=_typed(),
        # Not url_for(): a request with a bad Host has no URL adapter.
        root=request.script_root,
    )
    return Response(page, status, [*error.get_headers(), ("Cache-Control", "no-store")])


def _typed() -> list[tuple[str, str]]:
    """What the failed form held, so that nobody has to write it twice."""
    if not comes_from_this_site():
        return []
    try:
        limit_body()
        form = request.form
    except HTTPException:
        return []
    return [
        (name.replace("_", " ").replace("email", "e-mail").capitalize(), value)
        for name, value in form.items()
        if value.strip() and name not in _NOT_TYPED and "password" not in name
    ]
