"""The preferences page."""

from urllib.parse import unquote

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from pydantic import ValidationError

from noticebar.core import embedding, htmx
from noticebar.core.locales import locale_named, own_name
from noticebar.core.recipient import Recipient
from noticebar.core.rendering import in_locale
from noticebar.core.runtime import runtime
from noticebar.core.translation import _, current_locale
from noticebar.core.web import confirm, pages_blueprint
from noticebar.preferences import form, languages, muting, signed_link, store
from noticebar.preferences.availability import available_channels
from noticebar.preferences.columns import columns_for
from noticebar.preferences.effective import is_required
from noticebar.preferences.zones import zones_to_offer

bp = pages_blueprint("preferences")
bp.url_defaults(signed_link.keep_in_urls)
bp.add_app_template_global(form.hours, "nb_hours")
_SHOWN = Markup('<input type="hidden" name="shown" value="{}">')


@bp.get("/notifications/preferences")
@signed_link.recipient_or_link_required
def index(recipient: Recipient) -> str:
    return _page(recipient, typed={})


@bp.post("/notifications/preferences")
@signed_link.recipient_or_link_required
def save(recipient: Recipient) -> ResponseReturnValue:
    shown, now = form.submitted(request.form)
    if not shown:
        abort(400, _("The form does not say what it showed. Reload the page."))
    try:
        saved = store.update(recipient.id, form.patch_between(shown, now))
    except ValidationError as error:
        problem = _problem(error)
        if htmx.is_htmx():
            abort(422, problem)
        typed = {name: value for name, value in now.items() if value != shown[name]}
        return _page(recipient, typed, problem), 422
    locale = locale_named(now.get("locale"))
    is_new_language = _offers_languages() and now.get("locale") != shown.get("locale")
    if is_new_language:
        with runtime().database.write() as connection:
            languages.choose_locale(connection, recipient.id, locale)
    elif htmx.is_htmx():
        # A channel that the user has not set has followed "In the app". The script shows that.
        fields = form.fields_of(saved, saved.categories["general"].channels)
        now |= {name: fields[name] for name in now.keys() & fields if name.startswith("channel:")}
        field = _SHOWN.format(form.as_shown(now))
        return htmx.answer(htmx.partial("[data-nb-preferences] [name=shown]", field))
    with in_locale(locale or current_locale()):
        confirmation = _("Your preferences are saved.")
    return _back_with(confirmation)


@bp.post("/notifications/preferences/unmute")
@signed_link.recipient_or_link_required
def unmute(recipient: Recipient) -> ResponseReturnValue:
    # Quoted, because a form would rewrite the line breaks that a key may hold.
    group_key = unquote(request.form["group"])
    if group_key in _muted(recipient):
        muting.unmute(recipient.id, group_key)
    return _back_with(_("The group is unmuted."))


def _page(recipient: Recipient, typed: form.Fields, problem: str | None = None) -> str:
    preferences = store.preferences_of(recipient.id)
    channels = columns_for(recipient)
    shown, offered_languages = form.fields_of(preferences, channels), {}
    with runtime().database.read() as connection:
        offered = runtime().offered_categories(connection)
        sends_mail = "email" in available_channels(connection)
        if _offers_languages():
            chosen = languages.chosen_locale(connection, recipient.id)
            shown["locale"] = chosen or ""
            offered_languages = languages.offered_locales()
            if chosen:
                offered_languages.setdefault(chosen, own_name(chosen))
    return render_template(
        "noticebar/preferences/index.html",
        categories={category: is_required(category) for category in offered},
        fields=shown | typed,
        shown=form.as_shown(shown),
        problem=problem,
        recipient=recipient,
        channels=channels,
        languages=offered_languages,
        zones=zones_to_offer(),
        muted=_muted(recipient),
        sends_mail=sends_mail,
        is_admin=recipient.is_admin,
    )


def _offers_languages() -> bool:
    # The embed's users get the language of their site.
    return languages.users_choose() and not (embedding.admission() or embedding.link_sent())


def _problem(error: ValidationError) -> str:
    if error.errors()[0]["loc"] == ("quiet_hours",):
        return _("Not saved: quiet hours must start and end at different hours.")
    return _("Not saved: one of these choices is no longer offered. Reload the page.")


def _muted(recipient: Recipient) -> dict[str, str | None]:
    with runtime().database.read() as connection:
        muted = muting.muted_by(connection, recipient.id)
    # A label is a notice's title, and a link in mail may have been forwarded.
    return dict.fromkeys(muted) if embedding.link_sent() else muted


def _back_with(confirmation: str) -> ResponseReturnValue:
    confirm(confirmation)
    return redirect(url_for(".index"), 303)
