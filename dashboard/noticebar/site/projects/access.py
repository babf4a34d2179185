"""Who may see a project, and who may change it."""

from noticebar.core.translation import _
from noticebar.site.database import db
from noticebar.site.fields import Refused
from noticebar.site.models import Member, Project


def joined_by(user_id: str, project_id: str) -> Project:
    """To anybody else, the project does not exist."""
    member = db.session.get(Member, (project_id, user_id))
    project = db.session.get(Project, project_id) if member else None
    if project is None:
        raise Refused(_("That project is gone, or you are not in it."), status=404)
    return project


def owned_by(user_id: str, project_id: str) -> Project:
    project = joined_by(user_id, project_id)
    if project.owner_id != user_id:
        raise Refused(_("Only the project's owner can do that."), status=403)
    return project
