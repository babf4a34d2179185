"""One-click unsubscribe (RFC 8058), and the way back.

The signed link is the only credential: a mail client posts to it with no session or CSRF token.
"""

from flask import Blueprint, Response, current_app, render_template, request
from flask.typing import ResponseReturnValue
from itsdangerous import BadData, URLSafeSerializer

from noticebar.core.rendering import in_locale
from noticebar.core.translation import current_locale
from noticebar.core.web import require_enabled
from noticebar.deliveries.recipients import look_up
from noticebar.preferences import store
from noticebar.preferences.destinations import destinations_of
from noticebar.preferences.models import EMAIL

bp = Blueprint("unsubscribe", __name__, url_prefix="/unsubscribe/<token>")


def token_for(user_id: str) -> str:
    """The signed part of the link. It names a user, and is good for nothing else."""
    return _serializer().dumps(user_id)


def _serializer() -> URLSafeSerializer:
    # It never expires: the link in an old mail must still work. The last key is the one that signs.
    config = current_app.config
    keys = [*(config.get("SECRET_KEY_FALLBACKS") or ()), config["SECRET_KEY"]]
    return URLSafeSerializer(keys, salt="noticebar.unsubscribe")


@bp.before_request
def guard() -> ResponseReturnValue | None:
    require_enabled()
    return None if _user_id() else (_page("invalid"), 404)


@bp.after_request
def keep_the_link_private(response: Response) -> Response:
    response.headers.update(
        {"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Robots-Tag": "noindex"}
    )
    return response


@bp.get("")
def ask(token: str) -> str:
    categories = store.preferences_of(_user_id()).categories
    return _page("off" if all(each.email == "off" for each in categories.values()) else "on")


@bp.post("")
def turn_off(token: str) -> str:
    store.unsubscribe(_user_id(), EMAIL)
    return _page("off")


@bp.post("/undo")
def turn_on(token: str) -> str:
    store.resubscribe(_user_id(), EMAIL)
    return _page("back")


def _user_id() -> str:
    try:
        return str(_serializer().loads((request.view_args or {})["token"]))
    except BadData:
        return ""


def _page(state: str) -> str:
    token, locale, has_account = (request.view_args or {})["token"], current_locale(), True
    if user_id := _user_id():
        # Nobody need be signed in, so the page follows the mail that led to it.
        locale = look_up(user_id).recipient.locale or locale
        has_account = destinations_of(user_id).has_account
    with in_locale(locale):
        return render_template(
            "noticebar/digests/unsubscribe.html", state=state, token=token, has_account=has_account
        )
