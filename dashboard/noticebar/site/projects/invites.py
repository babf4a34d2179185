"""Invitations to a project. Only its owner sends them, and only the address's account answers."""

from collections.abc import Sequence
from datetime import timedelta

import sqlalchemy as sa

from noticebar.core import clock
from noticebar.core.ids import new_id
from noticebar.site.database import db, transaction
from noticebar.site.fields import Refused, email_address, text
from noticebar.site.models import Invite, Member, Project, User
from noticebar.site.projects import access, invite_notices

LIFETIME = timedelta(days=30)


def send(owner_id: str, project_id: str, email: str) -> Invite:
    with transaction() as session:
        project, address = access.owned_by(owner_id, project_id), email_address(email)
        if any(member.user.email == address for member in project.members):
            raise Refused(f"{address} is in this project already.", "email")
        session.execute(sa.delete(Invite).where(Invite.expires_at <= clock.now()))
        if _pending(Invite.project == project, Invite.email == address):
            raise Refused(f"{address} is invited already.", "email")
        expiry = clock.now() + LIFETIME
        invite = Invite(id=new_id(), project=project, email=address, expires_at=expiry)
        session.add(invite)
        if invitee := session.scalar(sa.select(User).where(User.email == address)):
            invite_notices.send(invite, invitee.id)
    return invite


def deliver_waiting(newcomer: User) -> None:
    for invite in _pending(Invite.email == newcomer.email):
        invite_notices.send(invite, newcomer.id)


def answer(user_id: str, token: str, *, joins: bool) -> Project | None:
    """Give the project, or None if no such invitation is pending for this user."""
    invite_id = text(token, "token").removeprefix(invite_notices.TOKEN_PREFIX)
    address = sa.select(User.email).where(User.id == user_id).scalar_subquery()
    with transaction() as session:
        pending = _pending(Invite.id == invite_id, Invite.email == address)
        if not pending:
            return None
        (invite,) = pending
        project = invite.project
        invite_notices.settle(invite)
        session.delete(invite)
        if joins:
            project.members.append(Member(user_id=user_id, joined_at=clock.now()))
            project.updated_at = clock.now()
    return project


def revoke(owner_id: str, project_id: str, invite_id: str) -> bool:
    """Say whether it was still pending."""
    with transaction():
        project = access.owned_by(owner_id, project_id)
        return _withdraw(Invite.project == project, Invite.id == invite_id)


def withdraw_all(project: Project) -> None:
    _withdraw(Invite.project == project)


def _withdraw(*which: sa.ColumnElement[bool]) -> bool:
    found = _pending(*which)
    for invite in found:
        invite_notices.withdraw(invite)
        db.session.delete(invite)
    return bool(found)


def forget_those_to(leaver: User) -> None:
    db.session.execute(sa.delete(Invite).where(Invite.email == leaver.email))


def pending_for(project: Project) -> Sequence[Invite]:
    return _pending(Invite.project == project)


def _pending(*which: sa.ColumnElement[bool]) -> Sequence[Invite]:
    query = sa.select(Invite).where(*which, Invite.expires_at > clock.now())
    return db.session.scalars(query.order_by(Invite.expires_at)).all()
