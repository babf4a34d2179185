"""The recipient of the current request, and the views that need one."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import abort, current_app, request
from flask.typing import ResponseReturnValue

from noticebar.core import embedding
from noticebar.core.htmx import is_htmx
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import runtime
from noticebar.core.translation import _

View = Callable[..., ResponseReturnValue]
_KEY = "noticebar.recipient"


def current_recipient() -> Recipient | None:
    if embedded := embedding.admission():
        return embedded.recipient
    environ = request.environ
    if _KEY not in environ:
        environ[_KEY] = runtime().hooks.current_recipient()
    recipient: Recipient | None = environ[_KEY]
    return recipient


def recipient_required(view: View) -> View:
    """Pass the view a `recipient`, or turn a visitor away."""

    @wraps(view)
    def guarded(**arguments: Any) -> ResponseReturnValue:
        recipient = current_recipient()
        return view(recipient=recipient, **arguments) if recipient else _ask_to_sign_in()

    return guarded


def admin_required(view: View) -> View:
    @wraps(view)
    def guarded(**arguments: Any) -> ResponseReturnValue:
        recipient = current_recipient()
        if recipient is None:
            return _ask_to_sign_in()
        if not recipient.is_admin:
            abort(403, _("Only admins can open this page."))
        return view(**arguments)

    return guarded


def _ask_to_sign_in() -> ResponseReturnValue:
    login_manager = getattr(current_app, "login_manager", None)
    if login_manager and request.method == "GET" and not is_htmx():
        response: ResponseReturnValue = login_manager.unauthorized()
        return response
    abort(401, _("You are signed out. Sign in, then try again."))
