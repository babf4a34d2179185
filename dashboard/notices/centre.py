"""The notification centre."""

from flask import render_template

from dashboard.core import clock, csrf
from dashboard.core.recipient import Recipient
from dashboard.core.runtime import runtime
from dashboard.core.viewer import recipient_required
from dashboard.core.web import pages_blueprint
from dashboard.notices import listing
from dashboard.notices.wording import wording_of

bp = pages_blueprint("centre")


@bp.get("/notifications")
@recipient_required
def index(recipient: Recipient) -> str:
    with runtime().database.read() as connection:
        page = listing.page(connection, recipient.id, clock.now())
    shown = [(notice, wording_of(notice)) for notice in page.notices]
    return render_template("noticebar/notices/centre.html", shown=shown, csrf_field=csrf.field())
