"""One-click unsubscribe (RFC 8058), and the way back.

The signed link is the only credential: a mail client posts to it with no session or CSRF token.
"""

from collections.abc import Mapping

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from noticebar.channels.email import tokens
from noticebar.core.runtime import runtime
from noticebar.core.web import MAX_BODY_BYTES
from noticebar.preferences import store

bp = Blueprint("unsubscribe", __name__, url_prefix="/unsubscribe/<token>")
_FIELD_PREFIX = "email:"


@bp.before_request
def guard() -> ResponseReturnValue | None:
    if not runtime().settings.enabled:
        abort(404, "Notifications are switched off on this site.")
    request.max_content_length = MAX_BODY_BYTES
    return None if _user_id() else (_page("invalid"), 404)


@bp.after_request
def keep_the_link_private(response: Response) -> Response:
    response.headers.update(
        {"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Robots-Tag": "noindex"}
    )
    return response


@bp.get("")
def ask(token: str) -> str:
    return _page("on" if _what_is_mailed() else "off")


@bp.post("")
def turn_off(token: str) -> str:
    before = _what_is_mailed()
    store.turn_off_mail(_user_id())
    return _page("off", {_FIELD_PREFIX + category: email for category, email in before.items()})


@bp.post("/undo")
def turn_on(token: str) -> str:
    """Back to the choices that the form remembers, or else to the site's default."""
    default, categories = runtime().settings.default_email, runtime().categories()
    chosen = {
        category: email
        for category in categories
        if (email := request.form.get(_FIELD_PREFIX + category))
    } or dict.fromkeys(categories, "daily" if default == "off" else default)
    try:
        patch = store.PreferencesPatch.model_validate(
            {"categories": {category: {"email": email} for category, email in chosen.items()}}
        )
    except ValidationError:
        abort(400, "E-mail is off, immediate, daily or weekly.")
    store.update(_user_id(), patch)
    return _page("back")


def _user_id() -> str:
    return tokens.user_of((request.view_args or {})["token"]) or ""


def _what_is_mailed() -> dict[str, str]:
    categories = store.preferences_of(_user_id()).categories
    return {name: each.email for name, each in categories.items() if each.email != "off"}


def _page(state: str, undo_fields: Mapping[str, str] | None = None) -> str:
    return render_template(
        "noticebar/digests/unsubscribe.html",
        state=state,
        token=(request.view_args or {})["token"],
        undo_fields=undo_fields or {},
    )
