"""The preferences page."""

from urllib.parse import unquote

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from pydantic import ValidationError

from noticebar.core import htmx
from noticebar.core.access import recipient_required
from noticebar.core.recipient import Recipient
from noticebar.core.runtime import runtime
from noticebar.core.web import confirm, pages_blueprint
from noticebar.preferences import form, muting, store
from noticebar.preferences.availability import available_channels
from noticebar.preferences.effective import is_required
from noticebar.preferences.zones import zones_to_offer

bp = pages_blueprint("preferences")
_SHOWN = Markup('<input type="hidden" name="shown" value="{}">')


@bp.get("/notifications/preferences")
@recipient_required
def index(recipient: Recipient) -> str:
    return _page(recipient, typed={})


@bp.post("/notifications/preferences")
@recipient_required
def save(recipient: Recipient) -> ResponseReturnValue:
    shown, now = form.submitted(request.form)
    if not shown:
        abort(400, "The form does not say what it showed. Reload the page.")
    try:
        store.update(recipient.id, form.patch_between(shown, now))
    except ValidationError as error:
        problem = f"Not saved: {error.errors()[0]['msg'].removeprefix('Value error, ')}."
        if htmx.is_htmx():
            abort(422, problem)
        typed = {name: value for name, value in now.items() if value != shown[name]}
        return _page(recipient, typed, problem), 422
    if htmx.is_htmx():
        field = _SHOWN.format(form.as_shown(now))
        return htmx.answer(htmx.partial("[data-nb-preferences] [name=shown]", field))
    return _back_with("Your preferences are saved.")


@bp.post("/notifications/preferences/unmute")
@recipient_required
def unmute(recipient: Recipient) -> ResponseReturnValue:
    # Quoted, because a form would rewrite the line breaks that a key may hold.
    group_key = unquote(request.form["group"])
    if group_key in _muted(recipient):
        muting.unmute(recipient.id, group_key)
    return _back_with("The group is unmuted.")


def _page(recipient: Recipient, typed: form.Fields, problem: str | None = None) -> str:
    preferences = store.preferences_of(recipient.id)
    shown = form.fields_of(preferences)
    with runtime().database.read() as connection:
        offered = runtime().offered_categories(connection)
        sends_mail = "email" in available_channels(connection)
    return render_template(
        "noticebar/preferences/index.html",
        categories={category: is_required(category) for category in offered},
        fields=shown | typed,
        shown=form.as_shown(shown),
        problem=problem,
        zones=zones_to_offer(),
        muted=_muted(recipient),
        sends_mail=sends_mail,
        is_admin=recipient.is_admin,
    )


def _muted(recipient: Recipient) -> dict[str, str | None]:
    with runtime().database.read() as connection:
        return muting.muted_by(connection, recipient.id)


def _back_with(confirmation: str) -> ResponseReturnValue:
    confirm(confirmation)
    return redirect(url_for(".index"), 303)
