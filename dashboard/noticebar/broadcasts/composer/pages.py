"""Drawing the composer's pages."""

from collections.abc import Mapping
from typing import Any
from zoneinfo import ZoneInfo

from flask import render_template, request

from noticebar.broadcasts import dismissing, store
from noticebar.broadcasts.composer.form import AUDIENCES, LEVELS, ComposerForm
from noticebar.broadcasts.composer.preview import preview_of
from noticebar.broadcasts.content import TIMES, content_of
from noticebar.broadcasts.models import NEVER, Broadcast, State
from noticebar.core import clock
from noticebar.core.access import current_recipient
from noticebar.core.runtime import runtime
from noticebar.preferences.store import saved_timezone
from noticebar.preferences.zones import zone_named, zones_to_offer

_ROWS_IN_OVERVIEW = 10


def admins_timezone() -> str | None:
    admin = current_recipient()
    with runtime().database.read() as connection:
        return saved_timezone(connection, admin.id) if admin else None


def form_to_edit(broadcast: Broadcast) -> ComposerForm:
    return ComposerForm.showing(content_of(broadcast), _zone_for(broadcast), editing=broadcast)


def form_for_a_copy(broadcast: Broadcast) -> ComposerForm:
    content, now = content_of(broadcast), clock.now()
    content |= {name: None for name in TIMES if content[name] and content[name] <= now}
    return ComposerForm.showing(content, _zone_for(broadcast))


def new_page(form: ComposerForm, **context: Any) -> str:
    pages = {state: store.page(state=state, size=_ROWS_IN_OVERVIEW) for state in State}
    return _with_form("index.html", form, **_lists(pages), **context)


def edit_page(form: ComposerForm, broadcast: Broadcast, **context: Any) -> str:
    return _with_form("edit.html", form, broadcast=broadcast, **context)


def state_page(state: State, before: int | None) -> str:
    pages = {state: store.page(state=state, before=before)}
    return render_template("noticebar/broadcasts/composer/state.html", **_lists(pages))


def _zone_for(broadcast: Broadcast) -> ZoneInfo:
    browsers = zone_named(request.args.get("zone"))
    return ZoneInfo(admins_timezone() or broadcast.timezone or browsers or "UTC")


def _with_form(template: str, form: ComposerForm, **context: Any) -> str:
    return render_template(
        f"noticebar/broadcasts/composer/{template}",
        form=form,
        preview=preview_of(form),
        zones=zones_to_offer(),
        levels=LEVELS,
        **{"audiences": AUDIENCES} | context,
    )


def _lists(pages: Mapping[State, store.Page]) -> dict[str, Any]:
    ids = [each.id for page in pages.values() for each in page.broadcasts]
    counts = dismissing.counts(ids)
    return {"pages": pages, "dismissals": counts, "audiences": AUDIENCES, "never": NEVER}
