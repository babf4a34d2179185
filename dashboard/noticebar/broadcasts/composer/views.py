"""The composer's routes."""

import logging
import re
from contextlib import suppress
from typing import Any

from flask import abort, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import OperationalError
from werkzeug.exceptions import NotFound

from noticebar.broadcasts import store
from noticebar.broadcasts.composer import conflict, pages
from noticebar.broadcasts.composer.form import ComposerForm
from noticebar.broadcasts.composer.preview import preview_of
from noticebar.broadcasts.content import content_of
from noticebar.broadcasts.store import Broadcast, BroadcastPatch, NewBroadcast, State
from noticebar.core.access import admin_required
from noticebar.core.web import confirm, pages_blueprint, render_fragment
from noticebar.db.failures import reason_of

log = logging.getLogger("noticebar")
bp = pages_blueprint("composer")
_ONE = "/admin/broadcasts/<noticebar_id:broadcast_id>"
_SAVED_AS = {
    State.LIVE: "is live",
    State.SCHEDULED: "is scheduled",
    State.DRAFT: "is saved as a draft",
    State.ENDED: "has ended",
}
_BUSY = "The database did not answer, so nothing was saved. Try again."
_DELETED = "Somebody deleted that broadcast while you edited it. You can publish it as a new one."


@bp.get("/admin/broadcasts")
@admin_required
def index() -> ResponseReturnValue:
    timezone = pages.admins_timezone()
    return pages.new_page(ComposerForm(timezone=timezone or "UTC"), ask_browser=not timezone)


@bp.get("/admin/broadcasts/<any(live, scheduled, draft, ended):state>")
@admin_required
def in_state(state: str) -> ResponseReturnValue:
    return pages.state_page(State(state), _number(request.args.get("before")))


@bp.get(f"{_ONE}/duplicate")
@admin_required
def duplicate(broadcast_id: str) -> ResponseReturnValue:
    return pages.new_page(pages.form_for_a_copy(store.get(broadcast_id)))


@bp.post("/admin/broadcasts/preview")
@admin_required
def preview() -> ResponseReturnValue:
    shown = preview_of(ComposerForm(request.form))
    return render_fragment("noticebar/broadcasts/composer/preview.html", preview=shown)


@bp.post("/admin/broadcasts")
@admin_required
def create() -> ResponseReturnValue:
    form = ComposerForm(request.form)
    content, status = _submitted(form)
    if status:
        return pages.new_page(form), status
    new = NewBroadcast(**content)
    try:
        return _saved(store.create(new, broadcast_id=form.id_for(new), timezone=form.zone_name))
    except store.Conflict as sent_twice:
        return _saved(sent_twice.current)
    except (store.InvalidBroadcast, OperationalError) as error:
        alert, status = _refusal(form, error)
        return pages.new_page(form, alert=alert), status


@bp.get(_ONE)
@admin_required
def edit(broadcast_id: str) -> ResponseReturnValue:
    broadcast = store.get(broadcast_id)
    return pages.edit_page(pages.form_to_edit(broadcast), broadcast)


@bp.post(_ONE)
@admin_required
def update(broadcast_id: str) -> ResponseReturnValue:
    form = ComposerForm(request.form)
    try:
        return _update(form, store.get(broadcast_id))
    except store.NoSuchBroadcast:
        form.original.data = form.version.data = ""
        return pages.new_page(form, alert=_DELETED), 409


@bp.post(f"{_ONE}/end")
@admin_required
def end(broadcast_id: str) -> ResponseReturnValue:
    return _saved(store.end(broadcast_id))


@bp.get(f"{_ONE}/delete")
@admin_required
def confirm_deletion(broadcast_id: str) -> ResponseReturnValue:
    return _deletion_page(store.get(broadcast_id))


@bp.post(f"{_ONE}/delete")
@admin_required
def delete(broadcast_id: str) -> ResponseReturnValue:
    try:
        with suppress(store.NoSuchBroadcast):
            store.delete(broadcast_id, version=_number(request.form.get("version")))
    except store.Conflict as error:
        return _deletion_page(error.current, changed=True), 409
    return _done("The broadcast is deleted.")


@bp.errorhandler(store.NoSuchBroadcast)
def no_such_broadcast(error: store.NoSuchBroadcast) -> ResponseReturnValue:
    return current_app.handle_http_exception(NotFound(str(error)))


def _update(form: ComposerForm, old: Broadcast) -> ResponseReturnValue:
    version = _number(form.version.data)
    if version is None or form.base is None:
        abort(400, "The form does not say which version it showed. Reload the page.")
    content, status = _submitted(form)
    if status:
        return pages.edit_page(form, old), status
    patch = BroadcastPatch(**content, show_again=form.show_again.data, version=version)
    try:
        return _saved(store.update(old.id, patch, timezone=form.zone_name), form.show_again.data)
    except store.Conflict as error:
        if conflict.already_saved(content, error.current):
            return _saved(error.current)
        merged, changes = conflict.merge(form, content_of(form.base), content, error.current)
        return pages.edit_page(merged, error.current, conflict=True, changes=changes), 409
    except (store.InvalidBroadcast, OperationalError) as error:
        alert, status = _refusal(form, error)
        return pages.edit_page(form, old, alert=alert), status


def _submitted(form: ComposerForm) -> tuple[dict[str, Any], int | None]:
    """The form's content, and the status to show the form again with if it is not to be saved."""
    action = request.form.get("action")
    content, problems = form.read(draft=action == "draft")
    form.preselect_show_again(content)
    form.complain(problems)
    return content, 422 if problems else 200 if action == "preview" else None


def _refusal(form: ComposerForm, error: Exception) -> tuple[str, int]:
    if isinstance(error, store.InvalidBroadcast):
        return form.worded(error), 422
    log.error("A broadcast was not saved: %s", reason_of(error))
    return _BUSY, 503


def _deletion_page(broadcast: Broadcast, changed: bool = False) -> str:
    template = "noticebar/broadcasts/composer/delete.html"
    return render_template(template, broadcast=broadcast, changed=changed)


def _saved(broadcast: Broadcast, shown_again: bool = False) -> ResponseReturnValue:
    again = " People who dismissed it will see it again." if shown_again else ""
    return _done(f"“{broadcast.title}” {_SAVED_AS[broadcast.state]}.{again}")


def _done(message: str) -> ResponseReturnValue:
    confirm(message)
    return redirect(url_for(".index"), 303)


def _number(text: str | None) -> int | None:
    if text and not re.fullmatch("[0-9]{1,18}", text):
        abort(400, "The address or the form is not one that this page made. Reload the page.")
    return int(text) if text else None
