"""The notification centre, and the shorter list that the bell opens."""

from flask import render_template, request
from markupsafe import Markup

from dashboard.core import clock, csrf
from dashboard.core.recipient import Recipient
from dashboard.core.runtime import runtime
from dashboard.core.viewer import recipient_required
from dashboard.core.web import pages_blueprint
from dashboard.notices import listing, unread
from dashboard.notices.days import Calendar
from dashboard.notices.drawing import actions_url, draw, latest_events
from dashboard.notices.models import State
from dashboard.notices.selection import selection_in
from dashboard.notices.wording import wording_of
from dashboard.preferences import muting
from dashboard.preferences.reader_zone import reader_zone

bp = pages_blueprint("centre")
PAGE_SIZE, POPOVER_SIZE = 25, 10


@bp.get("/notifications")
@recipient_required
def index(recipient: Recipient) -> str:
    listed = _listed("list.html", recipient, PAGE_SIZE, csrf.field())
    return render_template("noticebar/notices/centre.html", listed=listed)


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
            size=size,
        )
        zone = reader_zone(connection, recipient.id)
        muted = muting.muted_by(connection, recipient.id)
    return draw(
        template,
        selection=selection,
        summary=summary,
        page=page,
        zone=zone,
        calendar=Calendar(now, zone.info),
        categories=runtime().categories(),
        muted=muted,
        can_mute=muting.can_mute,
        wording_of=wording_of,
        latest_events=latest_events,
        actions_url=actions_url(),
        csrf_field=csrf_field,
    )
