"""Creating, renaming, leaving and deleting projects."""

import sqlalchemy as sa

from noticebar import notify
from noticebar.core import clock
from noticebar.core.ids import new_id
from noticebar.site.database import db, transaction
from noticebar.site.fields import Refused, display_name, text
from noticebar.site.models import Member, Project, User
from noticebar.site.projects import access, invite_notices, invites


def create(owner_id: str, name: str) -> Project:
    now = clock.now()
    project = Project(id=new_id(), name=display_name(name), owner_id=owner_id, updated_at=now)
    project.members.append(Member(user_id=owner_id, joined_at=now))
    with transaction() as session:
        if session.get(User, owner_id) is None:
            raise Refused("Your account has been removed.", status=403)
        session.add(project)
    return project


def rename(user_id: str, project_id: str, name: str) -> None:
    with transaction():
        project = access.owned_by(user_id, project_id)
        project.name, project.updated_at = display_name(name), clock.now()
    for invite in invites.pending_for(project):
        invite_notices.reword(invite)


def delete(user_id: str, project_id: str) -> None:
    with transaction() as session:
        project = access.owned_by(user_id, project_id)
        invites.withdraw_all(project)
        session.delete(project)


def remove_member(user_id: str, project_id: str, member_id: str) -> None:
    """A member may leave, and the owner may remove any other."""
    with transaction():
        allowed = access.joined_by if member_id == user_id else access.owned_by
        project = allowed(user_id, project_id)
        if text(member_id, "id") == project.owner_id:
            raise Refused("The owner cannot leave a project, only delete it.", status=409)
        _drop(project, member_id)


def hand_on(leaver: User, fallback: User | None) -> None:
    """Give each of the leaver's projects to its longest-standing member, or else to `fallback`."""
    for project in db.session.scalars(sa.select(Project).where(Project.owner == leaver)).all():
        # Nobody should get in on the word of someone who has been removed.
        invites.withdraw_all(project)
        _drop(project, leaver.id)
        if not project.members:
            if fallback is None:
                raise Refused(f"Nobody can take over {project.name}. Add an admin first.")
            project.members.append(Member(user=fallback, joined_at=clock.now()))
        project.owner = project.members[0].user
        message = {
            "title": f"You now own {project.name}",
            "body": "Its owner's account was removed.",
        }
        notify(project.owner.id, "message", message)


def _drop(project: Project, member_id: str) -> None:
    project.members = [member for member in project.members if member.user_id != member_id]
    project.updated_at = clock.now()
