"""The composer's routes."""

import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any, cast
from zoneinfo import ZoneInfo

from flask import abort, current_app, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import DBAPIError
from werkzeug.exceptions import NotFound

from noticebar.broadcasts import store, suggestions
from noticebar.broadcasts.composer import conflict, pages
from noticebar.broadcasts.composer.form import ComposerForm
from noticebar.broadcasts.composer.preview import preview_of
from noticebar.broadcasts.content import MAX_TRANSLATIONS, TIMES, content_of
from noticebar.broadcasts.store import Broadcast, BroadcastPatch, NewBroadcast, State
from noticebar.core import clock, htmx
from noticebar.core.access import admin_required, current_recipient
from noticebar.core.runtime import runtime
from noticebar.core.translation import N_, _
from noticebar.core.web import confirm, pages_blueprint
from noticebar.db.failures import reason_of
from noticebar.db.once import once
from noticebar.preferences.store import saved_timezone

log = logging.getLogger("noticebar")
bp = pages_blueprint("composer")
_ONE = "/admin/broadcasts/<noticebar_id:broadcast_id>"
_SAVED = {
    State.LIVE: N_("“%(title)s” is live."),
    State.SCHEDULED: N_("“%(title)s” is scheduled."),
    State.DRAFT: N_("“%(title)s” is saved as a draft."),
    State.ENDED: N_("“%(title)s” has ended."),
}
_SHOWN_AGAIN = N_("People who dismissed it will see it again.")
_BUSY = N_("The database did not answer, so nothing was saved. Try again.")
_DELETED = N_(
    "Somebody deleted that broadcast while you edited it. You can publish it as a new one."
)


@bp.get("/admin/broadcasts")
@admin_required
def index() -> ResponseReturnValue:
    zone = _admins_zone()
    return pages.with_form(ComposerForm(timezone=zone or "UTC"), ask_browser=not zone)


@bp.get("/admin/broadcasts/<any(live, scheduled, draft, ended):state>")
@admin_required
def in_state(state: str) -> ResponseReturnValue:
    page = store.page(state=State(state), before=_number(request.args.get("before")))
    return pages.render("state", **pages.lists({State(state): page}))


@bp.get(_ONE)
@admin_required
def edit(broadcast_id: str) -> ResponseReturnValue:
    broadcast = store.get(broadcast_id)
    return _filled_page(content_of(broadcast), broadcast.timezone, editing=broadcast)


@bp.get(f"{_ONE}/duplicate")
@admin_required
def duplicate(broadcast_id: str) -> ResponseReturnValue:
    broadcast, now = store.get(broadcast_id), clock.now()
    content = content_of(broadcast)
    content |= {name: None for name in TIMES if content[name] and content[name] <= now}
    return _filled_page(content, broadcast.timezone)


@bp.post("/admin/broadcasts/preview")
@admin_required
def preview() -> ResponseReturnValue:
    form = ComposerForm(request.form)
    answer = pages.fragment("preview", preview=preview_of(form))
    tags = pages.fragment("suggestions", suggestions=suggestions.for_field(form.tags.data or ""))
    answer += htmx.partial("#nb-tag-suggestions", tags)
    if form.preselect_show_again(form.read(draft=False)[0]):
        # Replaced, because a morph leaves a checkbox as the admin set it.
        answer += htmx.partial(
            "#nb-show-again", pages.fragment("show_again", form=form), "outerHTML"
        )
    return answer


@bp.post("/admin/broadcasts")
@admin_required
def create() -> ResponseReturnValue:
    return _save(ComposerForm(request.form), None)


@bp.post(_ONE)
@admin_required
def update(broadcast_id: str) -> ResponseReturnValue:
    form = ComposerForm(request.form)
    if _number(form.version.data) is None or form.base is None:
        abort(400, _("The form does not say which version it showed. Reload the page."))
    try:
        return _save(form, store.get(broadcast_id))
    except store.NoSuchBroadcast:
        form.version.data = ""
        return pages.with_form(form, alert=_(_DELETED)), 409


@bp.post(f"{_ONE}/end")
@admin_required
def end(broadcast_id: str) -> ResponseReturnValue:
    message = _confirmation(store.end(broadcast_id))
    if not (htmx.is_htmx() and "overview" in request.form):
        return _done(message)
    # Only the lists change, so a broadcast that is being written above them stays.
    lists = htmx.partial("#nb-all-broadcasts", pages.fragment("lists", **pages.overview()))
    return htmx.answer(lists, htmx.toast(message))


@bp.get(f"{_ONE}/delete")
@admin_required
def confirm_deletion(broadcast_id: str) -> ResponseReturnValue:
    return pages.render("delete", broadcast=store.get(broadcast_id), changed=False)


@bp.post(f"{_ONE}/delete")
@admin_required
def delete(broadcast_id: str) -> ResponseReturnValue:
    try:
        with suppress(store.NoSuchBroadcast):
            store.delete(broadcast_id, version=_number(request.form.get("version")))
    except store.Conflict as error:
        return pages.render("delete", broadcast=error.current, changed=True), 409
    return _done(_("The broadcast is deleted."))


@bp.errorhandler(store.NoSuchBroadcast)
def no_such_broadcast(_error: store.NoSuchBroadcast) -> ResponseReturnValue:
    return current_app.handle_http_exception(NotFound(_("That broadcast is no longer there.")))


def _admins_zone() -> str | None:
    admin = current_recipient()
    with runtime().database.read() as connection:
        return saved_timezone(connection, admin.id) if admin else None


def _filled_page(
    content: Mapping[str, Any], entered_in: str | None, editing: Broadcast | None = None
) -> str:
    zone = _admins_zone() or entered_in
    form = ComposerForm.filled_with(content, ZoneInfo(zone or "UTC"), editing)
    return pages.with_form(form, editing, ask_browser=not zone)


def _save(form: ComposerForm, old: Broadcast | None) -> ResponseReturnValue:
    action = request.form.get("action")
    if _edit_rows(form) or _choose_tag(form):
        return pages.with_form(form, old, adding="add_translation" in request.form)
    content, problems = form.read(draft=action == "draft")
    form.preselect_show_again(content)
    for name, problem in problems.items():
        form.inputs[name].errors = [problem]
    if problems or action not in ("publish", "draft"):
        return pages.with_form(form, old), 422 if problems else 200
    try:
        # Here and not on the view: once() writes too, and a busy database must not lose the form.
        return once(partial(_store, form, content, old))()
    except store.InvalidBroadcast as error:
        return pages.with_form(form, old, alert=form.sentence_for(error)), 422
    except DBAPIError as error:
        log.error("A broadcast was not saved: %s", reason_of(error))
        return pages.with_form(form, old, alert=_(_BUSY)), 503


def _edit_rows(form: ComposerForm) -> bool:
    """Add or remove a translation, if the button that was pressed asks for that."""
    entries = form.translations.entries
    if "add_translation" in request.form and len(entries) < MAX_TRANSLATIONS:
        form.translations.append_entry()
    removed = request.form.get("remove_translation")
    entries[:] = [entry for entry in entries if entry.form.language.name != removed]
    return "add_translation" in request.form or removed is not None


def _choose_tag(form: ComposerForm) -> bool:
    """With JavaScript off, a suggestion sends the form."""
    form.tags.data = request.form.get("suggested_tags", form.tags.data)
    return "suggested_tags" in request.form


def _store(
    form: ComposerForm, content: Mapping[str, Any], old: Broadcast | None
) -> ResponseReturnValue:
    zone = cast(ZoneInfo, form.zone)
    if old is None or form.base is None:
        return _done(_confirmation(store.create(NewBroadcast(**content), timezone=zone.key)))
    again = form.show_again.data
    patch = BroadcastPatch(**content, show_again=again, version=_number(form.version.data))
    try:
        return _done(_confirmation(store.update(old.id, patch, timezone=zone.key), again))
    except store.Conflict as error:
        current = error.current
    both, differences = conflict.merge(content_of(form.base), content, content_of(current))
    merged = ComposerForm.filled_with(both, zone, editing=current)
    merged.show_again.data, merged.show_again_offered.data = again, form.show_again_offered.data
    return pages.with_form(merged, current, differences=differences), 409


def _confirmation(broadcast: Broadcast, shown_again: bool = False) -> str:
    saved = _(_SAVED[broadcast.state], title=broadcast.title)
    will_be_seen = broadcast.state in (State.LIVE, State.SCHEDULED)
    return f"{saved} {_(_SHOWN_AGAIN)}" if shown_again and will_be_seen else saved


def _done(message: str) -> ResponseReturnValue:
    confirm(message)
    return redirect(url_for(".index"), 303)


def _number(text: str | None) -> int | None:
    if text and not re.fullmatch("[0-9]{1,18}", text):
        abort(400, _("The address or the form is not one that this page made. Reload the page."))
    return int(text) if text else None
