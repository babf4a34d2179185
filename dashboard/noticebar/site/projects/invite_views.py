"""Answering an invitation, and taking one back."""

from flask import request
from flask.typing import ResponseReturnValue

from noticebar import Recipient
from noticebar.core import htmx
from noticebar.core.translation import _
from noticebar.db.once import once
from noticebar.site.accounts.session import account_required
from noticebar.site.projects import invites, views
from noticebar.site.web import done, site_blueprint

bp = site_blueprint("invites")


@bp.post("/invites/<token>/accept")
@account_required
def accept(me: Recipient, token: str) -> ResponseReturnValue:
    return _answer(me, token, "accepted")


@bp.post("/invites/<token>/decline")
@account_required
def decline(me: Recipient, token: str) -> ResponseReturnValue:
    return _answer(me, token, "declined")


def _answer(me: Recipient, token: str, wanted: str) -> ResponseReturnValue:
    """The first answer stands, and every click is told of that one."""
    invite = invites.answer(me.id, token, wanted)
    if invite is None:
        message = _("That invitation was withdrawn or has expired.")
    elif invite.answer == "accepted":
        message = _("You have joined %(project)s.", project=invite.project.name)
    else:
        message = _("You have declined the invitation to %(project)s.", project=invite.project.name)
    # The dashboard's list says which of its pages is open. A notice's button may be anywhere.
    if htmx.is_htmx() and "page" in request.values:
        toast = htmx.toast(message, "success" if invite else "info")
        return htmx.answer(htmx.partial("#projects", views.render_overview(me)), toast)
    return done(message)


@bp.post("/projects/<noticebar_id:project_id>/invites/<noticebar_id:invite_id>/revoke")
@once
@account_required
def revoke(me: Recipient, project_id: str, invite_id: str) -> ResponseReturnValue:
    was_pending = invites.revoke(me.id, project_id, invite_id)
    message = (
        _("The invitation is revoked.") if was_pending else _("That invitation had already ended.")
    )
    return views.done_in_project(me, project_id, message)
