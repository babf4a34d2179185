"""The link in mail that opens one user's preferences, and nothing else, with no sign-in."""

from datetime import timedelta
from functools import wraps
from hashlib import sha256
from typing import Any

from flask import Response, abort, after_this_request, current_app, url_for
from flask.typing import ResponseReturnValue
from itsdangerous import BadData, URLSafeSerializer
from sqlalchemy import Connection

from noticebar.core import clock, embedding
from noticebar.core.access import View, recipient_required
from noticebar.core.recipient import Recipient
from noticebar.core.rendering import in_locale
from noticebar.core.runtime import runtime
from noticebar.core.translation import _
from noticebar.preferences import store
from noticebar.preferences.languages import locale_of

LIFETIME = timedelta(days=30)


def url_for_user(user_id: str) -> str:
    ends_at = int((clock.now() + LIFETIME).timestamp())
    with runtime().database.read() as connection:
        link = _serializer().dumps([user_id, ends_at, _mailbox(connection, user_id)])
    return url_for("noticebar.preferences.index", link=link, _external=True)


def recipient_or_link_required(view: View) -> View:
    """As `recipient_required`, but a link's user counts too. All other code sees a visitor."""
    without_a_link = recipient_required(view)

    @wraps(view)
    def guarded(**arguments: Any) -> ResponseReturnValue:
        if (link := embedding.link_sent()) is None:
            return without_a_link(**arguments)
        after_this_request(_keep_the_link_private)
        user_id, locale = _verified(link)
        with in_locale(locale):
            return view(recipient=Recipient(user_id, locale=locale), **arguments)

    return guarded


def keep_in_urls(_endpoint: str, values: dict[str, Any]) -> None:
    """A url_defaults hook: the forms and redirects of a page that a link opened carry the link."""
    if link := embedding.link_sent():
        values.setdefault(embedding.LINK, link)


def _verified(link: str) -> tuple[str, str]:
    try:
        user_id, ends_at, mailbox = _serializer().loads(link)
    except BadData:
        abort(404, _("This link does not work. It may have been cut short."))
    with runtime().database.read() as connection:
        is_current = clock.now().timestamp() < ends_at and mailbox == _mailbox(connection, user_id)
        locale = locale_of(connection, user_id, None)
    if not is_current:
        with in_locale(locale):
            abort(410, _("This link has expired. Use the one in a newer e-mail."))
    return user_id, locale


def _mailbox(connection: Connection, user_id: str) -> str:
    """A link ends when the address that it went to is replaced, or erased."""
    address = store.profile_of(connection, user_id).email or ""
    return sha256(address.encode()).hexdigest()[:16]


def _serializer() -> URLSafeSerializer:
    config = current_app.config
    keys = [*(config.get("SECRET_KEY_FALLBACKS") or ()), config["SECRET_KEY"]]
    return URLSafeSerializer(keys, salt="noticebar.preferences")


def _keep_the_link_private(response: Response) -> Response:
    response.headers.update({"Referrer-Policy": "same-origin", "X-Robots-Tag": "noindex"})
    return response
