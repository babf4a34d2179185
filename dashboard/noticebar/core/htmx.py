"""Reading htmx's requests, and building its answers. The markup's side is in parts.html."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import current_app, request
from htmx_flask import make_response
from htmx_flask.requests import HtmxHeaders
from markupsafe import Markup, escape
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from noticebar.core.translation import language_attributes

_TOAST = Markup(
    '<div class="nb-alert nb-toast nb-level-{}" popover="manual" {}>'
    '<span class="nb-toast__text">{}</span>{}</div>'
)


def is_htmx() -> bool:
    """Whether the request wants a partial. A host's boosted link or form wants the whole page."""
    headers = HtmxHeaders(request.headers)
    return bool(headers) and not headers.boosted and not headers.history_restore_request


def partial(target: str, html: str, swap: str = "outerMorph") -> Markup:
    """`html`, addressed to the elements that the selector `target` finds. It must be Markup."""
    attributes = f'hx-target="{escape(target)}" hx-swap="{escape(swap)}"'
    return Markup(f"<hx-partial {attributes}>{escape(html)}</hx-partial>")


def region(name: str, html: str) -> Markup:
    return partial(f"[data-nb-region={name}]", html)


def toast(text: str, level: str = "success", button: str = "") -> Markup:
    return partial(
        ".nb-toasts", _TOAST.format(level, language_attributes(), text, button), "innerHTML"
    )


def answer(*partials: str) -> Response:
    """Each partial says where it goes, so the element that asked stays as it is."""
    response: Response = make_response("".join(partials), reswap="none")
    return response


def redirect_in_browser(response: Response) -> Response:
    """An after_request hook. htmx would follow a form's redirect itself, out of sight."""
    if request.method == "POST" and response.status_code in (302, 303) and is_htmx():
        response.status_code = 200
        response.data = b""
        response.headers["HX-Redirect"] = response.headers.pop("Location")
    return response


def errors_as_text(view: Callable[..., Any]) -> Callable[..., Any]:
    """Give htmx the words of an abort(), for a toast. A browser gets the host's error page."""

    if hasattr(view, "answers_in_text"):
        return view

    @wraps(view)
    def explained(**arguments: Any) -> Any:
        try:
            return view(**arguments)
        except HTTPException as error:
            if error.response or not is_htmx():
                raise
            # Werkzeug's own description is English. Given none, the script uses its own words.
            words = "" if error.description == type(error).description else error.description
            return current_app.response_class(words, error.code, error.get_headers(), "text/plain")

    # A view with two routes comes here twice, and Flask wants one function for its endpoint.
    explained.answers_in_text = True  # type: ignore[attr-defined]
    return explained
