"""What the site's own pages have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Blueprint, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf import FlaskForm
from werkzeug import Response
from werkzeug.exceptions import default_exceptions
from wtforms import StringField
from wtforms.widgets import PasswordInput

from noticebar.core import csrf
from noticebar.core.translation import N_, _, translate_labels
from noticebar.core.web import confirm, keep_private, limit_body
from noticebar.site.fields import Refused

_EMAIL = N_("E-mail")


def site_blueprint(name: str) -> Blueprint:
    blueprint = Blueprint(f"site_{name}", __name__)
    blueprint.before_request(_guard)
    blueprint.after_request(keep_private)
    blueprint.register_error_handler(Refused, _as_error_page)
    return blueprint


def _guard() -> None:
    if request.method != "POST":
        return
    limit_body()
    # A page that posts to itself leaves the check to its Form, which can show it all again.
    is_a_page = request.url_rule and "GET" in (request.url_rule.methods or ())
    # Signing out must work from a tab whose token is of an earlier sign-in, so Origin will do.
    signs_out = request.endpoint == "site_accounts.sign_out"
    if not (
        (is_a_page and comes_from_this_site())
        or (signs_out and f"{request.origin}/" == request.host_url)
    ):
        csrf.check()


def comes_from_this_site() -> bool:
    return request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"


def _as_error_page(refusal: Refused) -> ResponseReturnValue:
    return current_app.handle_http_exception(default_exceptions[refusal.status](str(refusal)))


class Form(FlaskForm):  # type: ignore[misc]
    """Carries what was typed. The rules are in the packages, which raise Refused."""

    status = 200

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        translate_labels(self)

    def was_sent(self) -> bool:
        if not self.is_submitted():
            return False
        if not self.validate():
            self.status = 400
            self.form_errors.append(_("This page was out of date. Please send it again."))
        return self.status == 200

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            if refusal.status in (403, 404):
                raise
            self.status = refusal.status
            errors = self[refusal.field].errors if refusal.field in self else self.form_errors
            errors.append(str(refusal))

    def page(self, template: str, **context: Any) -> tuple[str, int]:
        return render_page(template, form=self, **context), self.status


def render_page(template: str, **context: Any) -> str:
    return render_template(f"noticebar/site/{template}", **context)


def done(message: str, endpoint: str = "site_projects.index", **values: Any) -> Response:
    """Go on to a page, and say there that the action worked."""
    confirm(message)
    return redirect(url_for(endpoint, **values), 303)


class Text(StringField):
    """A field whose data is a string even when the request leaves it out."""

    data: str

    def __init__(self, label: str, attributes: dict[str, Any], **binding: Any) -> None:
        super().__init__(label, default="", render_kw=attributes, **binding)


class Password(Text):
    widget = PasswordInput()


def email_field(label: str = _EMAIL, *, autocomplete: str = "off") -> Text:
    # Not type="email": browsers refuse some real addresses, such as those with an accent.
    keyboard = {"inputmode": "email", "autocapitalize": "none", "spellcheck": "false"}
    return Text(label, {**keyboard, "autocomplete": autocomplete, "required": True})
