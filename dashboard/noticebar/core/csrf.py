"""CSRF protection for Noticebar's own views, whatever the host does for its own."""

from typing import Any

from flask import Blueprint, abort, current_app, request
from flask_wtf.csrf import generate_csrf, validate_csrf
from markupsafe import Markup, escape
from wtforms import ValidationError

from noticebar.core import embedding
from noticebar.core.translation import _

# A dashboard stays open for days. The token still ends with its session.
_LIFETIME_SECONDS = 10 * 365 * 86_400


def token() -> str:
    # The embed has no session, and no other site can make a browser send its token.
    return "" if embedding.admission() else str(generate_csrf())


def field() -> Markup:
    return Markup(f'<input type="hidden" name="csrf_token" value="{escape(token())}">')


def check() -> None:
    if request.method in ("GET", "HEAD", "OPTIONS") or embedding.admission():
        return
    if current_app.testing and not current_app.config.get("WTF_CSRF_ENABLED", True):
        return
    sent = request.headers.get("X-CSRFToken") or request.form.get("csrf_token")
    try:
        validate_csrf(sent, time_limit=_LIFETIME_SECONDS)
    except ValidationError:
        abort(400, _("This page is out of date. Reload it, then try again."))


def exempt_from_the_hosts_check(blueprint: Blueprint) -> None:
    # This runs ahead of every before_request hook, so the host may set its own up in any order.
    @blueprint.url_value_preprocessor
    def exempt(_endpoint: str | None, _values: dict[str, Any] | None) -> None:
        if protection := current_app.extensions.get("csrf"):
            protection.exempt(current_app.blueprints[request.blueprint or ""])
