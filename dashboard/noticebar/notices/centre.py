"""The notification centre, and the shorter list that the bell opens."""

from flask import render_template, request
from markupsafe import Markup

from noticebar.core import clock, csrf
from noticebar.core.access import recipient_required
from noticebar.core.recipient import Recipient
from noticebar.core.rendering import render_fragment
from noticebar.core.runtime import runtime
from noticebar.core.web import pages_blueprint
from noticebar.notices import feedback, listing, unread
from noticebar.notices.days import Calendar
from noticebar.notices.models import State
from noticebar.notices.older_overrides import OlderOverrides
from noticebar.notices.rendering import actions_url, excerpt, initials, latest_events, place_after
from noticebar.notices.selection import POPOVER_SIZE, selection_in
from noticebar.notices.wording import wording_of
from noticebar.preferences import muting
from noticebar.preferences.recipient_zone import recipient_zone

bp = pages_blueprint("centre")
bp.add_app_template_global(excerpt, "nb_excerpt")
bp.add_app_template_global(initials, "nb_initials")
bp.add_app_template_global(place_after, "nb_place_after")
bp.record_once(lambda state: state.app.jinja_env.add_extension(OlderOverrides))
PAGE_SIZE = 25


@bp.get("/notifications")
@recipient_required
def index(recipient: Recipient) -> str:
    listed = _listed("list.html", recipient, PAGE_SIZE, csrf.field())
    return render_template("noticebar/notices/centre.html", listed=feedback.take() + listed)


@bp.get("/notifications/list")
@recipient_required
def refreshed(recipient: Recipient) -> str:
    return _listed("list.html", recipient, PAGE_SIZE)


@bp.get("/notifications/popover")
@recipient_required
def popover(recipient: Recipient) -> str:
    return _listed("popover.html", recipient, POPOVER_SIZE)


def _listed(template: str, recipient: Recipient, size: int, csrf_field: str = "") -> Markup:
    selection = selection_in(request.args)
    with runtime().database.snapshot() as connection:
        now = clock.now()
        summary = unread.summary(connection, recipient.id, now)
        page = listing.page(
            connection,
            recipient.id,
            now,
            states=listing.LISTED_STATES if selection.show == "all" else [State.UNREAD],
            snoozed=selection.show == "snoozed",
            category=selection.category,
            before=selection.before,
            size=selection.size or size,
        )
        zone = recipient_zone(connection, recipient.id)
        muted = muting.muted_by(connection, recipient.id)
        categories = runtime().offered_categories(connection)
    return render_fragment(
        f"noticebar/notices/{template}",
        selection=selection,
        summary=summary,
        page=page,
        zone=zone,
        calendar=Calendar(now, zone.info),
        categories=categories,
        muted=muted,
        can_mute=muting.can_mute,
        wording_of=wording_of,
        latest_events=latest_events,
        actions_url=actions_url(),
        csrf_field=csrf_field,
    )
