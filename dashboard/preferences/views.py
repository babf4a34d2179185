"""The preferences page."""

from flask import render_template

from dashboard.core.recipient import Recipient
from dashboard.core.viewer import recipient_required
from dashboard.core.web import pages_blueprint

bp = pages_blueprint("preferences")


@bp.get("/notifications/preferences")
@recipient_required
def index(recipient: Recipient) -> str:
    return render_template("noticebar/preferences/index.html")
