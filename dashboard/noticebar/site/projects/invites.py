"""Invitations to a project. Only its owner sends them, and only the address's account answers."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa

from noticebar import notify
from noticebar.core import clock
from noticebar.core.ids import new_id
from noticebar.core.translation import _
from noticebar.site.database import db, transaction
from noticebar.site.fields import Refused, email_address, text
from noticebar.site.models import TOKEN_PREFIX, Invite, Member, Project, User
from noticebar.site.projects import access, invite_notices, open_pages

LIFETIME = timedelta(days=30)


def send(owner_id: str, project_id: str, email: str) -> Invite:
    with transaction() as session:
        project, address = access.owned_by(owner_id, project_id), email_address(email)
        if any(member.user.email == address for member in project.members):
            raise Refused(_("%(email)s is in this project already.", email=address), "email")
        session.execute(sa.delete(Invite).where(Invite.expires_at <= clock.now()))
        if _pending(Invite.project == project, Invite.email == address):
            raise Refused(_("%(email)s is invited already.", email=address), "email")
        forget(project, address)
        expiry = clock.now() + LIFETIME
        invite = Invite(id=new_id(), project=project, email=address, expires_at=expiry)
        session.add(invite)
        if invitee := session.scalar(sa.select(User).where(User.email == address)):
            invite_notices.send(invite, invitee.id)
        open_pages.refresh(project)
    return invite


def deliver_waiting(newcomer: User) -> None:
    for invite in _pending(Invite.email == newcomer.email):
        invite_notices.send(invite, newcomer.id)


def answer(user_id: str, token: str, wanted: str) -> Invite | None:
    """Give it with the answer that stands, or None if this user has no such invitation."""
    invite_id = text(token, "token").removeprefix(TOKEN_PREFIX)
    with transaction() as session:
        invite, user = session.get(Invite, invite_id), session.get(User, user_id)
        if not (invite and user and invite.email == user.email and invite.expires_at > clock.now()):
            return None
        if invite.answer is None:
            invite.answer = wanted
            invite_notices.end(invite, wanted)
            if wanted == "accepted":
                _join(invite.project, user)
            open_pages.refresh(invite.project)
    return invite


def _join(project: Project, user: User) -> None:
    project.members.append(Member(user_id=user.id, joined_at=clock.now()))
    project.updated_at = clock.now()
    news = {"project_id": project.id, "project": project.name}
    notify(
        project.owner_id,
        "project_joined",
        news,
        group_key=joined_group(project.id),
        actor=user.actor,
    )


def joined_group(project_id: str) -> str:
    return f"project-joined-{project_id}"


def revoke(owner_id: str, project_id: str, invite_id: str) -> bool:
    """Say whether it was still pending."""
    with transaction():
        project = access.owned_by(owner_id, project_id)
        open_pages.refresh(project)
        return _withdraw(Invite.project == project, Invite.id == invite_id)


def withdraw_all(project: Project) -> None:
    _withdraw(Invite.project == project)


def _withdraw(*which: sa.ColumnElement[bool]) -> bool:
    found = _pending(*which)
    for invite in found:
        invite_notices.withdraw(invite)
        db.session.delete(invite)
    return bool(found)


def forget(project: Project, address: str) -> None:
    db.session.execute(sa.delete(Invite).filter_by(project_id=project.id, email=address))


def forget_those_to(leaver: User) -> None:
    for invite in _pending(Invite.email == leaver.email):
        open_pages.refresh(invite.project)
    db.session.execute(sa.delete(Invite).where(Invite.email == leaver.email))


def pending_for(project: Project) -> Sequence[Invite]:
    return _pending(Invite.project == project)


def pending_at(now: datetime | sa.ColumnElement[datetime]) -> sa.ColumnElement[bool]:
    return Invite.answer.is_(None) & (Invite.expires_at > now)


def _pending(*which: sa.ColumnElement[bool]) -> Sequence[Invite]:
    query = sa.select(Invite).where(*which, pending_at(clock.now()))
    return db.session.scalars(query.order_by(Invite.expires_at)).all()
