"""Answering an invitation, and taking one back."""

from flask.typing import ResponseReturnValue

from noticebar import Recipient
from noticebar.site.accounts.session import account_required
from noticebar.site.projects import invites
from noticebar.site.web import done, site_blueprint

# Not an error page: a double click, or another tab, may have answered it a moment ago.
_OVER = "That invitation is already answered, or was withdrawn or has expired."
bp = site_blueprint("invites")


@bp.post("/invites/<token>/accept")
@account_required
def accept(me: Recipient, token: str) -> ResponseReturnValue:
    project = invites.answer(me.id, token, joins=True)
    return done(f"You have joined {project.name}." if project else _OVER)


@bp.post("/invites/<token>/decline")
@account_required
def decline(me: Recipient, token: str) -> ResponseReturnValue:
    project = invites.answer(me.id, token, joins=False)
    return done(f"You have declined the invitation to {project.name}." if project else _OVER)


@bp.post("/projects/<noticebar_id:project_id>/invites/<noticebar_id:invite_id>/revoke")
@account_required
def revoke(me: Recipient, project_id: str, invite_id: str) -> ResponseReturnValue:
    was_pending = invites.revoke(me.id, project_id, invite_id)
    message = "The invitation is revoked." if was_pending else "That invitation had already ended."
    return done(message, "site_projects.show", project_id=project_id)
