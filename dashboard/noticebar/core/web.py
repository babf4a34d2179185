"""What Noticebar's pages, fragments and actions have in common."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, abort, redirect, request, session
from werkzeug import Response
from werkzeug.wsgi import LimitedStream

from noticebar.core import csrf, embedding, htmx
from noticebar.core.links import local_path
from noticebar.core.runtime import runtime
from noticebar.core.translation import _

MAX_BODY_BYTES = 1024 * 1024
_CONFIRMATION = "noticebar_confirmation"


class _Pages(Blueprint):
    def route(self, rule: str, **options: Any) -> Callable[[Any], Any]:
        register = super().route(rule, **options)
        return lambda view: register(htmx.errors_as_text(view))


def pages_blueprint(name: str) -> Blueprint:
    """A blueprint for browsers: checked for CSRF, never cached, and off when Noticebar is."""
    blueprint = _Pages(name, __name__)

    @blueprint.before_request
    @htmx.errors_as_text
    def guard() -> None:
        require_enabled()
        limit_body()
        embedding.admit()
        csrf.check()

    blueprint.after_request(keep_private)
    blueprint.after_request(htmx.redirect_in_browser)
    return blueprint


def require_enabled() -> None:
    if not runtime().settings.enabled:
        abort(404, _("Notifications are switched off on this site."))


def keep_private(response: Any) -> Any:
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def limit_body(most: int = MAX_BODY_BYTES) -> None:
    if request.content_length is None:
        request.environ["wsgi.input"] = LimitedStream(request.input_stream, most, is_max=True)
    elif request.content_length > most:
        abort(413)


def redirect_back(fallback: str) -> Response:
    """Answer a plain form: return to the page of this site that it was on."""
    page = urlsplit(request.referrer or "")
    path = page._replace(scheme="", netloc="").geturl() if page.netloc == request.host else None
    return redirect(local_path(path) or fallback, 303)


def confirm(message: str) -> None:
    """Say on the next Noticebar page that an action worked. The host's flashes are its own."""
    session[_CONFIRMATION] = message


def take_confirmation() -> str | None:
    message: str | None = session.pop(_CONFIRMATION, None)
    return message
