"""Creating, renaming, leaving and deleting projects."""

import sqlalchemy as sa

from noticebar import notify, notify_many
from noticebar.core import clock
from noticebar.core.ids import new_id
from noticebar.core.translation import _
from noticebar.site.database import db, transaction
from noticebar.site.fields import Refused, display_name, text
from noticebar.site.models import Member, Project, User
from noticebar.site.projects import access, invite_notices, invites, open_pages


def create(owner_id: str, name: str) -> Project:
    now = clock.now()
    project = Project(id=new_id(), name=display_name(name), owner_id=owner_id, updated_at=now)
    project.members.append(Member(user_id=owner_id, joined_at=now))
    with transaction() as session:
        if session.get(User, owner_id) is None:
            raise Refused(_("Your account has been removed."), status=403)
        session.add(project)
        open_pages.refresh(project)
    return project


def rename(user_id: str, project_id: str, name: str) -> None:
    with transaction():
        project = access.owned_by(user_id, project_id)
        project.name, project.updated_at = display_name(name), clock.now()
        for invite in invites.pending_for(project):
            invite_notices.refresh(invite)
        open_pages.refresh(project)


def delete(user_id: str, project_id: str) -> None:
    with transaction() as session:
        project = access.owned_by(user_id, project_id)
        open_pages.refresh(project)
        invites.withdraw_all(project)
        if others := [member.user_id for member in project.members if member.user_id != user_id]:
            notify_many(others, "project_deleted", _news(project), actor=project.owner.actor)
        session.delete(project)


def remove_member(user_id: str, project_id: str, member_id: str) -> None:
    """A member may leave, and the owner may remove any other."""
    with transaction() as session:
        allowed = access.joined_by if member_id == user_id else access.owned_by
        project = allowed(user_id, project_id)
        if text(member_id, "id") == project.owner_id:
            raise Refused(_("The owner cannot leave a project, only delete it."), status=409)
        member = session.get(Member, (project_id, member_id))
        if member is None:
            return
        if member_id == user_id:
            news = _news(project) | {"project_id": project_id}
            notify(project.owner_id, "project_left", news, actor=member.user.actor)
        else:
            notify(member_id, "project_access_removed", _news(project), actor=project.owner.actor)
        _drop(project, member.user)


def leave_all(leaver: User, fallback: User | None) -> None:
    """Each project that they own goes to its longest-standing member, or else to `fallback`."""
    joined = sa.select(Project).join(Project.members).where(Member.user_id == leaver.id)
    for project in db.session.scalars(joined).all():
        _drop(project, leaver)
        if project.owner == leaver:
            _hand_on(project, fallback)


def _hand_on(project: Project, fallback: User | None) -> None:
    # Nobody should get in on the word of someone who has been removed.
    invites.withdraw_all(project)
    if not project.members:
        if fallback is None:
            raise Refused(
                _("Nobody can take over %(project)s. Add an admin first.", project=project.name)
            )
        project.members.append(Member(user_id=fallback.id, user=fallback, joined_at=clock.now()))
        open_pages.refresh(project)
    project.owner = project.members[0].user
    news = {"project_id": project.id, "project": project.name}
    notify(project.owner.id, "project_handed_on", news)


def _drop(project: Project, leaver: User) -> None:
    open_pages.refresh(project)
    invites.forget(project, leaver.email)
    project.members = [member for member in project.members if member.user_id != leaver.id]
    project.updated_at = clock.now()


def _news(project: Project) -> dict[str, str]:
    return {"project": project.name}
