"""The admins' page of API keys."""

from typing import get_args

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import Form, RadioField, StringField, ValidationError

from noticebar.api import keys
from noticebar.core.access import admin_required
from noticebar.core.htmx import is_htmx
from noticebar.core.translation import N_, _, translate_labels
from noticebar.core.web import confirm, pages_blueprint
from noticebar.db.once import once

bp = pages_blueprint("keys")


class KeyForm(Form):
    name = StringField(N_("Name"))
    scope = RadioField(N_("Access"), choices=get_args(keys.Scope), default="full")

    def validate_name(self, field: StringField) -> None:
        try:
            field.data = keys.clean_name(field.data or "")
        except ValueError as error:
            raise ValidationError(str(error)) from None


@bp.get("/admin/keys")
@admin_required
def index() -> ResponseReturnValue:
    return _page(KeyForm())


@bp.post("/admin/keys")
@admin_required
@once
def add() -> ResponseReturnValue:
    form = KeyForm(request.form)
    if not form.validate():
        return _page(form), 422
    secret = keys.add(form.name.data or "", form.scope.data)
    # No redirect: the secret would have to travel in a URL or a cookie.
    return _page(KeyForm(), secret=secret, added=form.name.data), 201


@bp.post("/admin/keys/<noticebar_id:key_id>/revoke")
@admin_required
@once
def revoke(key_id: str) -> ResponseReturnValue:
    name = keys.revoke(key_id)
    confirm(_("“%(name)s” is revoked.", name=name) if name else _("That key was already revoked."))
    return _page(KeyForm()) if is_htmx() else redirect(url_for(".index"), 303)


def _page(form: KeyForm, **context: object) -> str:
    translate_labels(form)
    return render_template("noticebar/api/keys.html", form=form, keys=keys.active(), **context)
