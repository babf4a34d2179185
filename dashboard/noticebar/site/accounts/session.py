"""The browser's side of a sign-in: Flask-Login, with the sign-in's token as the id it keeps."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import Flask, abort, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user
from flask_wtf.csrf import generate_csrf

from noticebar import Recipient
from noticebar.core.htmx import is_htmx
from noticebar.core.translation import _
from noticebar.site.accounts import passwords, sign_ins
from noticebar.site.accounts.attempts import Client

View = Callable[..., ResponseReturnValue]
_KNOWN_AS = "known_as"


class SignedIn(UserMixin):  # type: ignore[misc]
    def __init__(self, token: str, recipient: Recipient) -> None:
        self.id, self.recipient = token, recipient


def manage_sign_ins(app: Flask) -> None:
    manager = LoginManager()
    # A laptop changes networks, and stays signed in.
    manager.session_protection = None
    manager.user_loader(_load)
    manager.unauthorized_handler(_ask_to_sign_in)
    # init_app() would add a hook for "remember me", which makes even assets vary by cookie.
    app.login_manager = manager  # type: ignore[attr-defined]


def _load(token: str) -> SignedIn | None:
    recipient = sign_ins.holder_of(token)
    return SignedIn(token, recipient) if recipient else None


def _ask_to_sign_in() -> ResponseReturnValue:
    if request.method == "POST" or is_htmx():
        abort(401, _("You are signed out. Sign in, then try again."))
    here = request.url.removeprefix(request.host_url.rstrip("/"))
    is_home = here == url_for("site_projects.index")
    return redirect(url_for("site_accounts.sign_in", next=None if is_home else here))


def signed_in_recipient() -> Recipient | None:
    return getattr(current_user, "recipient", None)


def account_required(view: View) -> View:
    """Pass the view `me`. Only the cookie counts here, never an embed's token."""

    @wraps(view)
    def guarded(**arguments: Any) -> ResponseReturnValue:
        me = signed_in_recipient()
        return view(me=me, **arguments) if me else _ask_to_sign_in()

    return guarded


def admin_account_required(view: View) -> View:
    @wraps(view)
    def guarded(me: Recipient, **arguments: Any) -> ResponseReturnValue:
        if not me.is_admin:
            abort(403, _("Only admins can open this page."))
        return view(me=me, **arguments)

    return account_required(guarded)


def client() -> Client:
    return Client(request.remote_addr or "", session.get(_KNOWN_AS))


def begin(token: str) -> None:
    """Hold this sign-in in place of any other, in a session with a new CSRF token."""
    finish()
    carry_on_with(token)
    # Made now, so that a second click which brings the new cookie is known as this browser's.
    g.pop("csrf_token", None)
    generate_csrf()


def carry_on_with(token: str) -> None:
    user = _load(token) or abort(401)
    login_user(user)
    session.permanent = True
    session[_KNOWN_AS] = (user.recipient.email, passwords.new_token()[:16])


def finish() -> None:
    if current_user.is_authenticated:
        sign_ins.end(current_user.id)
    logout_user()
    for name in session.keys() - {_KNOWN_AS, "_permanent"}:
        del session[name]
